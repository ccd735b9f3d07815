"""Wait for a program that may loop for ever.

Stan's line search can, at a kink in the likelihood: it halves an interval until that is under
1e-16, which two neighbouring numbers above 0.5 never are. See WolfLSZoom in its source.
"""

import math
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil


class StuckError(Exception):
    pass


def finished(
    command: Sequence[str], folder: Path, patience: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    """It is stuck once it has used `patience` seconds of CPU and printed nothing.

    Time on the clock would not do, as a busy or suspended machine must give the same results.
    """
    log = folder / "printed.txt"  # a pipe would wake this process for every line
    with (
        log.open("wb") as printed,
        psutil.Popen(command, cwd=folder, stdout=printed, stderr=subprocess.STDOUT) as process,
    ):
        try:
            return subprocess.CompletedProcess(
                command, _exit_code(process, log, patience), log.read_bytes()
            )
        except BaseException:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            raise


def _exit_code(process: psutil.Popen, log: Path, patience: float | None) -> int:
    printed, cpu_when_printed = 0, 0.0
    while True:
        try:
            process.wait(timeout=patience and patience / 4)
            return int(process.returncode)
        except psutil.TimeoutExpired:
            cpu = sum(process.cpu_times()[:2])
            if (size := log.stat().st_size) > printed:
                printed, cpu_when_printed = size, cpu
            elif cpu - cpu_when_printed > (patience or math.inf):
                raise StuckError from None
