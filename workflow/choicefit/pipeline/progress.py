"""One line of progress for the whole run, with the time left."""

import sys
import threading
import time
from collections.abc import Callable

from tqdm import tqdm

from choicefit.pipeline.batches import Workload, posterior_models
from choicefit.pipeline.folders import StudyFolder

_FORMAT = (
    "Fitting {percentage:3.0f}% |{bar:20}| {n}/{total} fits, {elapsed} so far, {remaining} left"
)
_SECONDS_BETWEEN_LOG_LINES = 30


def count_fits(folder: StudyFolder, count: int = 1) -> None:
    with folder.progress.open("ab") as file:
        file.write(b"." * count)


def show_progress(folder: StudyFolder, workload: Workload | None, further_fits: int) -> None:
    """Without a workload, the study's own fits are done already."""

    def total() -> int:
        if not workload:
            return further_fits
        plan = workload.plan
        if folder.posterior_models.exists():
            models = len(folder.read_posterior_models())
        else:
            models = max(len(posterior_models(plan, winner)) for winner in plan.models)
        return further_fits + len(workload.tempered) + models * len(workload.posterior)

    threading.Thread(target=_follow, args=(folder, total), daemon=True).start()


def _follow(folder: StudyFolder, fits_in_all: Callable[[], int]) -> None:
    on_terminal = sys.stderr.isatty()
    while not folder.progress.exists():  # compiling is not part of the pace
        time.sleep(0.1)
    started = shown = time.monotonic()
    while True:
        total = fits_in_all()
        done, now = folder.progress.stat().st_size, time.monotonic()
        line = tqdm.format_meter(
            min(done, total), total, now - started, bar_format=_FORMAT, ascii=True
        )
        if on_terminal:
            print(f"\r{line}\033[K", end="\n" if done >= total else "", file=sys.stderr, flush=True)
        elif now - shown > _SECONDS_BETWEEN_LOG_LINES:
            print(line, file=sys.stderr)
            shown = now
        if done >= total:
            return
        time.sleep(0.2)
