"""./run benchmark: see docs/benchmarks.md."""

import argparse
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import features
from benchmarks.peers import compare_with_peers
from benchmarks.scaling import gradients, scaling
from choicefit.kinds.bandit.programs import program

_PEOPLE = {(30, 100): (10, 1), (2, 200): (30, 0), (4, 1000): (3, 0), (100, 100): (3, 0)}
"""By arms and trials: how many people are fitted, and how many of them by Stan by hand."""


def shape(text: str) -> tuple[int, int]:
    arms, trials = text.split("x")
    return int(arms), int(trials)


def results(options: argparse.Namespace, scratch: Path) -> Iterator[str]:
    if options.part in ("all", "peers"):
        for arms, trials in options.shapes:
            people, stan_people = _PEOPLE.get((arms, trials), (3, 0))
            sizes = (
                options.people or people,
                stan_people if options.stan_people is None else options.stan_people,
            )
            table = compare_with_peers(
                options.scripts, scratch / f"{arms}x{trials}", (arms, trials), *sizes, options.seed
            )
            yield f"\n{arms} arms x {trials} trials\n{table.round(3).to_string()}"
    if options.part in ("all", "scaling"):
        yield from gradients()
        yield from scaling(scratch, options.seed)
    if options.part in ("all", "features"):
        yield features.by_size(scratch, options.seed).to_string()
        yield features.by_way_in(scratch / "ways", options.seed).to_string()
        yield from features.others(scratch, options.seed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run benchmark")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: fresh")
    parts = parser.add_subparsers(dest="part", required=True)
    for name, words in {
        "all": "the three below",
        "peers": "choicefit, NumPyro and Stan on the same people",
    }.items():
        part = parts.add_parser(name, help=words)
        part.add_argument(
            "scripts", type=Path, help="the folder of numpyro_peer.py and textbook.py"
        )
        part.add_argument(
            "--shapes", type=shape, nargs="+", default=list(_PEOPLE), metavar="ARMSxTRIALS"
        )
        part.add_argument("--people", type=int)
        part.add_argument("--stan-people", type=int, help="how many Stan by hand fits")
    parts.add_parser("scaling", help="fitting, by people, trials, cores and mechanism")
    parts.add_parser("features", help="everything else, by size and by way in")
    options = parser.parse_args()

    program().compiled()
    print(f"Simulated people, from seed {options.seed}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for text in results(options, Path(scratch)):
            print(text, flush=True)


main()
