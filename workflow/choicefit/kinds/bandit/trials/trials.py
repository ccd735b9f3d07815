"""One participant's trials, as the learner sees them."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Floats, Ints
from choicefit.kinds.bandit.study.learner import Learner
from choicefit.kinds.bandit.study.submodel import SubModel

CUE, FORGONE = "label cue", "outcome forgone"
FIRST = "first"
"""The cue of a first choice, where there is a second."""
_NO_AGENTS = {
    **dict.fromkeys(
        ("n_agents", "replay", "n_situations", "n_prizes", "n_outcomes", "reward_sd"), 0
    ),
    **dict.fromkeys(("agents", "situation", "first_prize", "last_prize"), ()),
    **dict.fromkeys(("prize_chance", "prize_reward", "prize_state", "prize_outcome"), ()),
}


@dataclass(frozen=True)
class Trials:
    """In order of play, less the missed ones. stan/bandit/trials.stan receives them."""

    arms: int
    count_offset: float
    step: Ints
    """Counts from 1 wherever learning starts afresh."""
    choice: Ints
    """From 1 to `arms`."""
    reward: Floats
    """In model units. NaN on a trial without feedback."""
    scored: Ints
    """0 on a forced trial, otherwise 1."""
    offered: Ints = field(default_factory=lambda: np.empty((0, 0), np.int32))
    """A row a trial: the arms on offer from the highest down, then zeros. Empty if all are."""
    columns: dict[str, Floats] = field(default_factory=dict)
    """Each under its role and its name: a "number", an "outcome", or a "label" counted from 1."""
    cues: int = 1
    """In the whole study."""
    stages: int = 1
    """With 2, each trial is two steps: cue 1 with a reward of 0, and then the state's cue."""

    @property
    def n_scored(self) -> int:
        return int(self.scored.sum())

    @property
    def chance(self) -> float:
        """Minus the log-likelihood of choosing at random."""
        n_offered = np.count_nonzero(self.offered, axis=1) if self.offered.size else self.arms
        return float((self.scored * np.log(n_offered)).sum())

    @property
    def cue(self) -> Ints:
        return self.columns.get(CUE, np.ones(len(self.step))).astype(np.int32)

    @property
    def forgone(self) -> Floats:
        return self.columns.get(FORGONE, np.full(len(self.step), np.nan))

    @property
    def is_plain(self) -> bool:
        """Whether every trial poses the same choice, and shows its reward alone."""
        return not (self.offered.size or self.columns or np.isnan(self.reward).any())

    def at(self, places: Ints | NDArray[np.intp], step: Ints) -> Self:
        return replace(
            self,
            step=step,
            choice=self.choice[places],
            reward=self.reward[places],
            scored=self.scored[places],
            offered=self.offered[places] if self.offered.size else self.offered,
            columns={key: values[places] for key, values in self.columns.items()},
        )

    def renumbered(self, key: str, kept: Floats) -> Self:
        """With these of a column's labels, counted from 1 again."""
        columns = self.columns | {key: np.searchsorted(kept, self.columns[key]) + 1.0}
        return replace(self, columns=columns, cues=len(kept) if key == CUE else self.cues)

    def with_second_choices(self, choice: Ints) -> Self:
        """From trials whose cue is the state, counted from 1."""
        doubled = np.arange(len(choice)).repeat(2)
        is_second = np.arange(len(doubled), dtype=np.int32) % 2
        steps = self.at(doubled, 2 * self.step[doubled] - 1 + is_second)
        columns = {
            key: np.where(is_second, values, 0) if key.startswith("outcome ") else values
            for key, values in steps.columns.items()
        }
        return replace(
            steps,
            choice=np.column_stack([self.choice, choice]).ravel(),
            reward=np.where(is_second, steps.reward, 0),
            columns=columns | {CUE: is_second * steps.columns[CUE] + 1},
            cues=self.cues + 1,
            stages=2,
        )

    def learners_values(self, model: SubModel) -> list[Floats]:
        """A column that only an unused parameter needs is all ones."""
        seen, unread = columns_seen(model), np.ones(len(self.step))
        return [
            self.columns[key] if key in seen else unread for key in learners_columns(model.learner)
        ]

    def stan_data(self, model: SubModel) -> dict[str, object]:
        own = self.learners_values(model)
        varying = list(dict.fromkeys(model.vary.values()))
        labels = np.array([self.columns[f"label {name}"] for name in varying], int)
        settings, setting = np.unique(
            labels.reshape(-1, len(self.step)), axis=1, return_inverse=True
        )
        slots = [model.slots(dict(zip(varying, each, strict=True))) for each in settings.T]
        return vars(self) | {
            "N": len(self.step),
            "cue": self.cue,
            "forgone": self.forgone,
            "W": self.offered.shape[1],
            "offered": self.offered.ravel(),
            "n_columns": len(own),
            "columns": own,
            "n_settings": len(slots),
            "n_parameters": len(slots[0]),
            "slots": slots,
            "setting": setting + 1,
            **_NO_AGENTS,
        }


def learners_columns(learner: Learner) -> list[str]:
    numbers = [f"number {name}" for name in learner.columns]
    return [*numbers, *(f"outcome {name}" for name in learner.outcomes)]


def columns_seen(model: SubModel) -> list[str]:
    """Beside the cue and the forgone outcome, which every model sees."""
    parameters = model.learner.by_name
    optional = {each.needs for each in parameters.values()}
    needed = {parameters[name].needs for name in model.in_use}
    idle = {f"number {name}" for name in model.learner.columns if name in optional - needed}
    own = [key for key in learners_columns(model.learner) if key not in idle]
    return [*own, *(f"label {name}" for name in model.vary.values())]
