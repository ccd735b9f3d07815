"""The steps that Snakemake's rules call. Each imports only what it needs, to start quickly."""

import os
import signal
import sys
import tempfile
from pathlib import Path

from choicefit.errors import plain_errors
from choicefit.jobs.job import Job
from choicefit.jobs.work import Work
from choicefit.start_up import short_lived


def run_step(arguments: list[str]) -> None:
    match arguments:
        case ["job", done]:
            work = Work(Path(done).parents[1], Path(done).stem)
            Job.read(work).run(work)
        case ["prune"]:
            from choicefit.pipeline.prune import prune

            print(prune())
        case ["example", path]:
            from choicefit.examples.bandit import write_example
            from choicefit.examples.social import write_social_example

            write_example(Path(path, "simulated_example.csv"))
            write_social_example(Path(path))
        case ["reference", path]:
            from choicefit.reference import write_reference

            write_reference(Path(path))
        case _:
            sys.exit("This is the workflow's own entry point. Use ./run or snakemake.")


def _stop(number: int, _frame: object) -> None:
    """Unwinding ends the Stan child and removes temporary files. A second signal must wait."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    raise SystemExit(128 + number)


@short_lived()
def main() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _stop)
    sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)  # type: ignore[union-attr]
    with plain_errors(), tempfile.TemporaryDirectory(prefix="choicefit-") as scratch:
        os.environ["TMPDIR"] = tempfile.tempdir = scratch  # for the compiler's files too
        run_step(sys.argv[1:])


if __name__ == "__main__":
    main()
