"""The folder in which one run's jobs build its results, out of the user's sight.

Each run has a new one, so nothing in it is stale, and a job that outlives its run harms no other.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from choicefit.files import RESULTS

WORK = RESULTS / ".work"
Need = Literal["fit", "with-draws", "cache"]
"""How much of a stored entry the results need. A cache only saves later runs some time."""


@dataclass(frozen=True)
class Work:
    path: Path
    job: str = "planning"
    """Whose view of the folder this is."""

    def of_job(self, name: str) -> Self:
        return replace(self, job=name)

    @property
    def results(self) -> Path:
        """Published whole, once every job has ended."""
        return self.path / "results"

    @property
    def record(self) -> Path:
        return self.results / "record.json"

    @property
    def summary(self) -> Path:
        return self.results / "summary.txt"

    @property
    def failure(self) -> Path:
        """A job writes why the run counts as failed, though it has results to show."""
        return self.path / "failure.txt"

    def input(self, name: str) -> Path:
        """A file that planning or an earlier job leaves for later ones."""
        return self.path / "inputs" / name

    @property
    def instructions(self) -> Path:
        return self.path / "jobs" / f"{self.job}.json"

    def done(self, rule: str) -> Path:
        return self.path / rule / f"{self.job}.done"

    @property
    def log(self) -> Path:
        return self.path / "logs" / f"{self.job}.log"

    @property
    def progress(self) -> Path:
        """Grows by a byte with each fit."""
        return self.path / "progress"

    def count_fits(self, count: int) -> None:
        with self.progress.open("ab") as file:
            file.write(b"." * count)

    def note_stored(self, keys: list[str], need: Need) -> None:
        """The results rest on these fits: prune spares them, and their loss calls for a run."""
        (self.path / "keys").mkdir(exist_ok=True)
        with (self.path / "keys" / self.job).open("a") as file:
            file.writelines(f"{key} {need}\n" for key in keys)

    def noted(self) -> list[str]:
        lists = self.path.glob("keys/*")
        return sorted({line for path in lists for line in path.read_text().splitlines()})
