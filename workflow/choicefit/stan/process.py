"""Wait for a program that may loop for ever.

Stan's line search can, at a kink in the likelihood: it halves an interval until that is under
1e-16, which two neighbouring numbers above 0.5 never are. See WolfLSZoom in its source.
"""

import math
import subprocess
from collections.abc import Sequence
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
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        try:
            return subprocess.CompletedProcess(command, *_ending(process, patience))
        finally:
            process.kill()


def _ending(process: subprocess.Popen[bytes], patience: float | None) -> tuple[int, bytes]:
    printed, cpu_when_printed = 0, 0.0
    while True:
        try:
            output, _ = process.communicate(timeout=patience and patience / 4)
            return process.returncode, output
        except subprocess.TimeoutExpired as waiting:
            cpu = sum(psutil.Process(process.pid).cpu_times()[:2])
            if len(waiting.output or b"") > printed:
                printed, cpu_when_printed = len(waiting.output), cpu
            elif cpu - cpu_when_printed > (patience or math.inf):
                raise StuckError from None
