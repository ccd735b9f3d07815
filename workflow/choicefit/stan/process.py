"""Wait for a program that may loop for ever.

Stan's line search can, at a kink in the likelihood: it halves an interval until that is under
1e-16, which two neighbouring numbers above 0.5 never are. See WolfLSZoom in its source.
"""

import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread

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
        subprocess.Popen(command, cwd=folder, stdout=printed, stderr=subprocess.STDOUT) as process,
    ):
        try:
            if patience:
                _watch(process, log, patience)
            return subprocess.CompletedProcess(command, process.wait(), log.read_bytes())
        except BaseException:
            process.kill()
            raise


def _watch(process: subprocess.Popen[bytes], log: Path, patience: float) -> None:
    """Until it ends. A wait with a timeout would poll, and oversleep a short run by a third."""
    waiting = Thread(target=process.wait, daemon=True)
    waiting.start()
    printed, cpu_when_printed = 0, 0.0
    with suppress(psutil.NoSuchProcess):
        while True:
            waiting.join(patience / 4)
            if not waiting.is_alive():
                return
            cpu = sum(psutil.Process(process.pid).cpu_times()[:2])
            if (size := log.stat().st_size) > printed:
                printed, cpu_when_printed = size, cpu
            elif cpu - cpu_when_printed > patience:
                raise StuckError
