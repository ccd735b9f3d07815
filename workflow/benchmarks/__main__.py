"""./run benchmark: see docs/benchmarks.md."""

import argparse
import secrets
import tempfile
from pathlib import Path

from benchmarks.peers import compare_with_peers
from benchmarks.scaling import gradients, scaling
from choicefit.stan.build import program


def shape(text: str) -> tuple[int, int]:
    arms, trials = text.split("x")
    return int(arms), int(trials)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run benchmark")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: fresh")
    commands = parser.add_subparsers(dest="command", required=True)
    peers = commands.add_parser("peers", help="choicefit, NumPyro and Stan on the same people")
    peers.add_argument("scripts", type=Path, help="the folder of numpyro_peer.py and textbook.py")
    peers.add_argument(
        "--shapes", type=shape, nargs="+", default=[(30, 100)], metavar="ARMSxTRIALS"
    )
    peers.add_argument("--people", type=int, default=10)
    peers.add_argument("--stan-people", type=int, default=2, help="how many Stan by hand fits")
    commands.add_parser("scaling", help="growth with people, trials and cores")
    options = parser.parse_args()

    program("fit").compiled()
    program("play").compiled()
    print(f"Simulated people, from seed {options.seed}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        if options.command == "scaling":
            for lines in (gradients(), scaling(Path(scratch), options.seed)):
                for line in lines:
                    print(line, flush=True)
            return
        for arms, trials in options.shapes:
            folder, sizes = Path(scratch, f"{arms}x{trials}"), (options.people, options.stan_people)
            table = compare_with_peers(
                options.scripts, folder, (arms, trials), *sizes, options.seed
            )
            print(f"\n{arms} arms x {trials} trials\n{table.round(3).to_string()}", flush=True)


main()
