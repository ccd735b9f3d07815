"""The steps that Snakemake's rules call. Each imports only what it needs, to start quickly."""

import gc
import os
import signal
import sys
import tempfile
from pathlib import Path

from choicefit.errors import plain_errors


def run_step(arguments: list[str]) -> None:
    from choicefit.pipeline.folders import StudyFolder

    match arguments:
        case ["compile"]:
            from choicefit.stan.build import compiled

            compiled("fit")
        case ["fit", folder, "tempered" | "posterior" as stage, number]:
            from choicefit.pipeline.fit_jobs import fit_batch

            # arviz would spend half a second on xarray, which only saved draws need.
            sys.modules["xarray"] = None  # type: ignore[assignment]
            import arviz_stats  # noqa: F401

            del sys.modules["xarray"]
            fit_batch(StudyFolder(Path(folder)), stage, number)
        case ["compare", folder]:
            from choicefit.pipeline.table_jobs import compare_models

            compare_models(StudyFolder(Path(folder)))
        case ["estimate", folder]:
            from choicefit.pipeline.table_jobs import estimate_parameters

            estimate_parameters(StudyFolder(Path(folder)))
        case ["prune"]:
            from choicefit.pipeline.prune import prune

            print(prune())
        case ["example", path]:
            from choicefit.simulation.example import write_example

            write_example(Path(path))
        case ["reference", path]:
            from choicefit.study.reference import write_reference

            write_reference(Path(path))
        case _:
            sys.exit("This is the workflow's own entry point. Use ./run or snakemake.")


def _stop(number: int, _frame: object) -> None:
    """Unwinding ends the Stan child and removes temporary files. A second signal must wait."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    raise SystemExit(128 + number)


def main() -> None:
    gc.set_threshold(50_000)  # the default spends a tenth of the imports on collecting
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _stop)
    with plain_errors(), tempfile.TemporaryDirectory(prefix="choicefit-") as scratch:
        os.environ["TMPDIR"] = tempfile.tempdir = scratch  # for the compiler's files too
        run_step(sys.argv[1:])


if __name__ == "__main__":
    main()
