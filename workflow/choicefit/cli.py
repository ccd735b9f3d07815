"""What ./run starts: Snakemake, after catching the slips that it would meet with a traceback."""

import argparse
import sys
from pathlib import Path

from choicefit.errors import StudyError, plain_errors
from choicefit.files import PROJECT
from choicefit.study.load import only_study_file, read_keys

_USAGE = """\
./run                             fit config/config.yaml on all cores
./run --configfile my.yaml        fit your study
./run check --configfile my.yaml  show what was read, and fit nothing
./run prune                       drop the stored fits that no study uses
./run test                        run the tests

Any other argument, such as --cores 4, goes to Snakemake. See docs/running.md."""


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="./run", add_help=False, allow_abbrev=False)
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    known, others = parser.parse_known_args(arguments)
    if known.help:
        print(_USAGE)
        return
    with plain_errors():
        for other in others:
            if other.endswith((".yaml", ".yml")) and "=" not in other and not known.configfile:
                raise StudyError(f"give the study file as: --configfile {other}")
        read_keys(only_study_file(known.configfile))  # Snakemake would not say which line is wrong

    from snakemake.cli import main as snakemake

    defaults = ["--snakefile", f"{PROJECT}/Snakefile", "--cores", "all", "--scheduler", "greedy"]
    snakemake(defaults + arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
