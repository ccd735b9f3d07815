"""Where a study's files are, under the working directory."""

from dataclasses import dataclass
from pathlib import Path

import orjson

from choicefit.fitting.store import Store

RESULTS = Path("results")
STORE = Store(RESULTS / ".store")

COMPARISON_TABLES = ("model_comparison", "fits", "families", "participants", "excluded")
ESTIMATE_TABLES = ("estimates", "demonstrator")


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    def tables(self, *names: str) -> list[Path]:
        return [self.path / f"{name}.csv" for name in names]

    @property
    def record(self) -> Path:
        return self.path / "record.json"

    @property
    def summary(self) -> Path:
        return self.path / "summary.txt"

    @property
    def outputs(self) -> list[Path]:
        tables = self.tables(*COMPARISON_TABLES, *ESTIMATE_TABLES, "draws")
        return [self.record, *tables, self.summary]

    @property
    def previous(self) -> Path:
        """The outputs of the finished run before this one."""
        return self.path / ".previous"

    @property
    def lock(self) -> Path:
        return self.path / ".lock"

    @property
    def work(self) -> Path:
        """What the jobs of one run pass to each other. Made afresh whenever there is work."""
        return self.path / ".work"

    @property
    def plan(self) -> Path:
        return self.work / "plan.json"

    @property
    def trials(self) -> Path:
        return self.work / "trials.npy"

    @property
    def posterior_models(self) -> Path:
        return self.work / "posterior_models.json"

    def read_posterior_models(self) -> list[str]:
        return list(orjson.loads(self.posterior_models.read_bytes()))

    @property
    def progress(self) -> Path:
        """Grows by a byte with each fit."""
        return self.work / "progress"

    def batch(self, stage: str, number: str) -> Path:
        return self.work / f"{stage}-{number}.json"
