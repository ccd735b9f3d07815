"""./run benchmark: see docs/benchmarks.md."""

import argparse
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks import features, pooled
from benchmarks.peers import compare_with_peers
from benchmarks.scaling import gradients, scaling
from benchmarks.shapes import Shape
from choicefit.kinds.bandit.programs import program

_PEOPLE = {
    "30x100": (16, 1),
    "4x150": (30, 0),
    "2x200": (30, 0),
    "2x200own": (30, 0),
    "2x200cues": (30, 0),
}
"""By shape: how many people are fitted, and how many of them by Stan by hand."""


def results(options: argparse.Namespace, scratch: Path) -> Iterator[str]:
    if options.part in ("all", "peers"):
        for shape in options.shapes:
            people, stan_people = _PEOPLE.get(str(shape), (3, 0))
            sizes = (
                options.people or people,
                stan_people if options.stan_people is None else options.stan_people,
            )
            table = compare_with_peers(
                options.scripts, scratch / str(shape), shape, *sizes, options.seed
            )
            yield f"\n{shape}\n{table.round(3).to_string()}"
    if options.part in ("all", "pooled"):
        trials = (
            pd.read_csv(options.trials)
            if options.trials
            else pooled.simulated(100, 90, options.seed)
        )
        yield pooled.against_numpyro(options.scripts, scratch / "pooled", trials)
    if options.part in ("all", "scaling"):
        yield from gradients()
        yield from scaling(scratch, options.seed)
        yield from pooled.by_people(scratch, options.seed)
    if options.part in ("all", "features"):
        yield features.by_size(scratch, options.seed).to_string()
        yield features.by_way_in(scratch / "ways", options.seed).to_string()
        yield from features.others(scratch, options.seed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run benchmark")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: fresh")
    parts = parser.add_subparsers(dest="part", required=True)
    everything = parts.add_parser("all", help="the four below")
    peers = parts.add_parser("peers", help="choicefit, NumPyro and Stan on the same people")
    pooling = parts.add_parser("pooled", help="a pooled fit, in choicefit and in NumPyro")
    for part in (everything, peers, pooling):
        part.add_argument("scripts", type=Path, help="the folder of the peers' scripts")
    for part in (everything, peers):
        part.add_argument(
            "--shapes",
            type=Shape.named,
            nargs="+",
            default=list(map(Shape.named, _PEOPLE)),
            metavar="ARMSxTRIALS[own|cues]",
            help="own has a learner that a user wrote, and cues has four cues",
        )
        part.add_argument("--people", type=int)
        part.add_argument("--stan-people", type=int, help="how many Stan by hand fits")
    for part in (everything, pooling):
        part.add_argument("--trials", type=Path, help="to pool, in place of simulated ones")
    parts.add_parser("scaling", help="fitting, by people, trials, cores and mechanism")
    parts.add_parser("features", help="everything else, by size and by way in")
    options = parser.parse_args()

    program().compiled()
    print(f"Any simulated people are from seed {options.seed}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for text in results(options, Path(scratch)):
            print(text, flush=True)


main()
