"""Where a study's files are, under the working directory."""

from dataclasses import dataclass
from pathlib import Path

import orjson

from choicefit.fitting.store import Store

RESULTS = Path("results")
STORE = Store(RESULTS / ".store")

TABLES = {
    "comparison": ("model_comparison", "fits", "families", "participants", "excluded", "caveats"),
    "condition_models": ("condition_models", "condition_frequencies"),
    "estimates": ("estimates", "demonstrator", "posterior_checks", "trial_values"),
    "condition_parameters": ("condition_parameters",),
    "demonstrator": ("agents", "learning_curves", "performance", "demonstrator_test"),
    "predictive": ("predictive_checks", "predictive_people", "predictive_curve"),
    "sensitivity": ("prior_sensitivity",),
    "recovery": (
        *("recovery_people", "recovery_fits"),
        *("recovery_parameters", "recovery_tradeoffs", "recovery_models"),
    ),
    "bayesian": ("bayesian",),
    "held_out": (
        *("held_out_scores", "held_out_variants", "held_out_series", "held_out_tests"),
        *("structures", "periods", "coefficients", "sensitivity", "new_games", "interval_coverage"),
    ),
    "social": (
        "pairs",
        "independence",
        "exploration",
        "exploration_tests",
        "pair_curves",
        "choice_maps",
    ),
    "draws": ("draws", "traces"),
}
"""By the step that writes them."""
TYPESET = ("model_comparison", "held_out_scores")
"""Also saved as LaTeX and Markdown."""


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    def table(self, name: str) -> Path:
        return self.path / f"{name}.csv"

    def tables(self, *steps: str) -> list[Path]:
        return [self.table(name) for step in steps for name in TABLES[step]]

    def typeset(self, name: str) -> list[Path]:
        return [self.table(name).with_suffix(suffix) for suffix in (".tex", ".md")]

    @property
    def record(self) -> Path:
        return self.path / "record.json"

    @property
    def summary(self) -> Path:
        return self.path / "summary.txt"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def figures(self) -> Path:
        return self.path / "figures"

    @property
    def demonstrator(self) -> Path:
        return self.path / "demonstrator.json"

    @property
    def outputs(self) -> list[Path]:
        typeset = [path for name in TYPESET for path in self.typeset(name)]
        others = [self.summary, self.report, self.figures, self.demonstrator, *typeset]
        return [self.record, *self.tables(*TABLES), *others]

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
    def old_work(self) -> Path:
        """Kept until the new run has really started."""
        return self.path / ".old-work"

    def side_keys(self, errand: str) -> Path:
        """Holds lists of the fits that the last sensitivity or recovery used."""
        return self.path / ".keys" / errand

    @property
    def plan(self) -> Path:
        return self.work / "plan.json"

    @property
    def trials(self) -> Path:
        return self.work / "trials.npy"

    def frame(self, name: str) -> Path:
        """The checked input of a study that is not a bandit study."""
        return self.work / f"{name}.parquet"

    @property
    def layout(self) -> Path:
        return self.work / "layout.npz"

    @property
    def posterior_models(self) -> Path:
        return self.work / "posterior_models.json"

    def read_posterior_models(self) -> list[str]:
        return list(orjson.loads(self.posterior_models.read_bytes()))

    @property
    def progress(self) -> Path:
        """Grows by a byte with each fit."""
        return self.work / "progress"

    def compiled(self, number: object) -> Path:
        return self.work / f"program-{number}.done"

    def batch(self, stage: str, number: object, suffix: str = ".json") -> Path:
        """The suffix `.done` marks it as finished."""
        return self.work / f"{stage}-{number}{suffix}"
