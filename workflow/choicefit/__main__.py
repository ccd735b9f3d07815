"""The steps that Snakemake's rules call. Each imports only what it needs, to start quickly."""

import gc
import importlib
import os
import signal
import sys
import tempfile
from pathlib import Path

from choicefit.errors import plain_errors

_ON_A_FOLDER = {
    **dict.fromkeys(
        ("compare_models", "estimate_parameters", "compare_priors"), "pipeline.table_jobs"
    ),
    **dict.fromkeys(("play_demonstrator", "check_predictions"), "pipeline.play_jobs"),
    "tabulate_recovery": "pipeline.recovery_jobs",
    "report_study": "pipeline.report_job",
    **dict.fromkeys(
        ("compare_by_wbic", "score_held_out", "report_cooperation"), "cooperation.jobs"
    ),
    **dict.fromkeys(("analyse_pairs", "report_pairs"), "social.jobs"),
}
"""Each function's module."""


def run_step(arguments: list[str]) -> None:
    from choicefit.pipeline.folders import StudyFolder

    match arguments:
        case ["compile", folder, number]:
            from choicefit.pipeline.compile_job import compile_program

            compile_program(StudyFolder(Path(folder)), int(number))
        case [
            "fit",
            folder,
            "tempered" | "posterior" | "sensitivity" | "recovery" as stage,
            number,
        ]:
            from choicefit.pipeline.fit_jobs import fit_batch

            # arviz would spend half a second on xarray, which only saved draws need.
            sys.modules["xarray"] = None  # type: ignore[assignment]
            import arviz_stats  # noqa: F401

            del sys.modules["xarray"]
            fit_batch(StudyFolder(Path(folder)), stage, number)
        case [step, folder] if step in _ON_A_FOLDER:
            module = importlib.import_module(f"choicefit.{_ON_A_FOLDER[step]}")
            getattr(module, step)(StudyFolder(Path(folder)))
        case ["prune"]:
            from choicefit.pipeline.prune import prune

            print(prune())
        case ["example", path]:
            from choicefit.simulation.example import write_example
            from choicefit.social.example import write_social_example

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


def main() -> None:
    gc.set_threshold(50_000)  # the default spends a tenth of the imports on collecting
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _stop)
    with plain_errors(), tempfile.TemporaryDirectory(prefix="choicefit-") as scratch:
        os.environ["TMPDIR"] = tempfile.tempdir = scratch  # for the compiler's files too
        run_step(sys.argv[1:])


if __name__ == "__main__":
    main()
