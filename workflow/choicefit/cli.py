"""The command line, for ./run and for the installed `choicefit` alike.

It starts Snakemake, after catching the slips that Snakemake would meet with a traceback.
"""

import argparse
import codecs
import os
import signal
import sys
from pathlib import Path

from choicefit.errors import StudyError, plain_errors
from choicefit.files import IS_INSTALLED, PROJECT, STUDY_FILE, STUDY_VARIABLE, only_study_file
from choicefit.release import __version__
from choicefit.start_up import short_lived
from choicefit.words import show


@short_lived()
def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # as in the Snakefile
    run_command(sys.argv[1:])


def run_command(arguments: list[str]) -> None:
    with plain_errors():
        match arguments:
            case ["init", *rest]:
                _init(rest)
            case ["models"]:
                from choicefit.kinds.bandit.catalogue import listing

                show(listing())
            case ["--version"]:
                print(__version__)
            case _ if {"-h", "--help"} & set(arguments) or (IS_INSTALLED and not arguments):
                tool, run = ("choicefit", "choicefit run") if IS_INSTALLED else ("./run", "./run")
                default = STUDY_FILE if IS_INSTALLED else "config/config.yaml"
                print(_usage(tool, run, str(default)))
            case _ if "prune" in arguments:
                _prune(arguments)
            case ["run", *rest] | [*rest]:
                if not _is_answered_at_once(rest):
                    _snakemake(rest)


def _usage(tool: str, run: str, default: str) -> str:
    lines = {
        f"{tool} init [files]": "write a study file to start from, for these trials",
        "  --task two_step": "for a well-known task; without files, its simulated example",
        f"{tool} models": "list the learners and the named models",
        f"{tool} check": "show what was read, and fit nothing",
        run: "fit the study on all cores, and write its report",
        f"{run} pooled": "only the pooled fits, for a first look",
        f"{run} sensitivity": "also refit under narrower and wider priors",
        f"{run} recovery": "also simulate people, and see what is recovered",
        f"{run} power": "also plant an effect, and see how often it is found",
        f"{run} prune": "drop the stored fits that no study uses",
        "  --dry-run": "say what would be done, and write nothing",
        "  --configfile my.yaml": f"the study, last on the line (default: {default})",
        "  --profile slurm": "run the fits on a Slurm cluster",
    }
    table = "\n".join(f"{command:30}{meaning}" for command, meaning in lines.items())
    return f"{table}\n\nAny other argument, such as --cores 4, goes to Snakemake."


def _init(arguments: list[str]) -> None:
    from choicefit.kinds.bandit.starter.study_file import write_study_file, write_task
    from choicefit.kinds.bandit.starter.task import task_names

    def encoding(name: str) -> str:
        try:
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError from None

    parser = argparse.ArgumentParser(prog="init", description="Write a study file to start from.")
    parser.add_argument("data", nargs="*", help="files of trials, or patterns, to fill it in from")
    parser.add_argument("--configfile", type=Path, default=STUDY_FILE, help="default: %(default)s")
    parser.add_argument(
        "--reset-between-blocks", choices=["true", "false"], help="whether each block has new arms"
    )
    parser.add_argument(
        "--encoding", type=encoding, default="utf-8", help="of the trials (default: %(default)s)"
    )
    parser.add_argument("--task", choices=task_names(), help="without files, its simulated example")
    options = parser.parse_args(arguments)
    if options.task:
        show(write_task(options.configfile, options.task, options.data, options.encoding))
        return
    words = write_study_file(
        options.configfile, options.data, options.reset_between_blocks, options.encoding
    )
    show(words)


def _prune(arguments: list[str]) -> None:
    """It needs no study. An argument that it does not know might have meant "delete nothing"."""
    parser = argparse.ArgumentParser(prog="prune")
    parser.add_argument("targets", nargs="+", choices=["run", "prune"])
    parser.add_argument("--dry-run", "--dryrun", "-n", action="store_true")
    for without_effect in (["--configfile"], ["--profile"], ["--cores", "-c"]):
        parser.add_argument(*without_effect)
    is_dry_run = parser.parse_args(arguments).dry_run

    from choicefit.pipeline.prune import prune

    print(prune(is_dry_run))


def _is_answered_at_once(arguments: list[str]) -> bool:
    """Only for a command with nothing in it that Snakemake alone understands."""
    from choicefit.jobs.job import Machine
    from choicefit.jobs.kind import every_target

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--configfile", nargs="+", type=Path, default=[])
    parser.add_argument("--cores", "-c", type=int, default=os.cpu_count() or 1)
    try:
        known, targets = parser.parse_known_args(arguments)
    except argparse.ArgumentError:
        return False
    usual = {"all", "check", *every_target()}
    if known.cores < 1 or not set(targets) <= usual:
        return False

    from choicefit.pipeline.opening import answered_without_jobs

    study_file = only_study_file(known.configfile)
    return answered_without_jobs(study_file, targets or ["all"], Machine(known.cores))


def _snakemake(arguments: list[str]) -> None:
    from snakemake.cli import main as snakemake

    study_file, others = snakemake_arguments(arguments)
    # Snakemake's own reading of --configfile ends in a traceback on some faults.
    os.environ[STUDY_VARIABLE] = str(study_file.absolute())
    snakemake(others)


def snakemake_arguments(arguments: list[str]) -> tuple[Path, list[str]]:
    """The study file, and the rest with our defaults."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    parser.add_argument("--profile", action="append", default=[])
    parser.add_argument("--executor", "-e")
    known, others = parser.parse_known_args(arguments)
    for other in others:
        if other.endswith((".yaml", ".yml")) and "=" not in other and not known.configfile:
            raise StudyError(f"give the study file as: --configfile {other}")
    ours = [f"--snakefile={PROJECT}/Snakefile", "--scheduler=greedy"]
    for profile in known.profile:
        path = PROJECT / "workflow/profiles/slurm" if profile == "slurm" else profile
        ours.append(f"--profile={path}")
    if known.executor:
        ours.append(f"--executor={known.executor}")
    if not known.profile and known.executor in (None, "local"):
        ours.append("--cores=all")
    return only_study_file(known.configfile), [*ours, *others]


if __name__ == "__main__":
    main()
