"""One line of progress for the whole run, with the time left."""

import os
import sys
import threading
import time
from pathlib import Path

from tqdm import tqdm

from choicefit.errors import CALLER_VARIABLE

_FORMAT = (
    "Fitting {percentage:3.0f}% |{bar:20}| {n}/{total} fits, {elapsed} so far, {remaining} left"
)
_SECONDS_BETWEEN_LOG_LINES = 30


def show_progress(counter: Path, total: int) -> None:
    """`counter` grows by a byte with each fit."""
    threading.Thread(target=_follow, args=(counter, total), daemon=True).start()


def _follow(counter: Path, total: int) -> None:
    on_terminal = sys.stderr.isatty() or CALLER_VARIABLE in os.environ
    while not counter.exists():  # compiling is not part of the pace
        time.sleep(0.1)
    started = shown = time.monotonic()
    while True:
        done, now = min(counter.stat().st_size, total), time.monotonic()
        line = tqdm.format_meter(done, total, now - started, bar_format=_FORMAT, ascii=True)
        if on_terminal:
            print(f"\r{line}\033[K", end="\n" if done == total else "", file=sys.stderr, flush=True)
        elif now - shown > _SECONDS_BETWEEN_LOG_LINES:
            print(line, file=sys.stderr)
            shown = now
        if done == total:
            return
        time.sleep(0.2)
