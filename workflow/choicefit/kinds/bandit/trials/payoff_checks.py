"""Refuse stated payoffs under which agents would play another task than the people did."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from choicefit.arrays import Floats, Mask
from choicefit.errors import DataError
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.kinds.bandit.trials.lotteries import REWARD, STATE, Indices


@dataclass(frozen=True)
class _Draws:
    """What some choices gave, beside what the payoffs expect of each."""

    arm: Indices
    found: Floats
    expected: Floats
    sd: float

    def misfits(self) -> Iterator[tuple[float, float]]:
        """The expected and the actual mean, wherever an arm's are too far apart."""
        # The slack is for chance, for rounding, and for outcomes that were drawn once for everyone.
        groups = 2 * self.arm + (self.expected > self.expected.mean())
        spread = self.found.std()
        for group in np.unique(groups):
            own = groups == group
            ours, theirs = self.expected[own].mean(), self.found[own].mean()
            if abs(ours - theirs) > 0.3 * spread + 5 * self.sd / np.sqrt(own.sum()):
                yield ours, theirs


def check_against_trials(dataset: Dataset, payoffs: Payoffs, reward_unit: float) -> None:
    if finding := next(_findings(dataset, payoffs, reward_unit), None):
        raise DataError(
            f"task.payoffs does not fit the {finding}. Give means and noise in the data's own "
            "units, with the arms in the order of task.arms."
        )


def _findings(dataset: Dataset, payoffs: Payoffs, reward_unit: float) -> Iterator[str]:
    layout, people, world = dataset.layout, dataset.participants, dataset.world
    assert world, "with_payoffs comes first"
    lotteries, rows = world.lotteries, np.concatenate(list(map(layout.played, people)))
    paid, choice, cue = (
        np.concatenate([getattr(trials, name) for trials in people.values()])
        for name in ("reward", "choice", "cue")
    )
    arm, met = choice - 1, world.met(rows, cue)
    is_last = layout.rows["stage"][rows] == layout.rows["stage"].max()
    shown = is_last & ~np.isnan(paid)

    def draws(steps: Mask, found: Floats, prizes: Floats | Mask, sd: float) -> _Draws:
        return _Draws(arm[steps], found, lotteries.expected(prizes)[met, arm][steps], sd)

    noise = np.sqrt(lotteries.variances[met, arm][shown].mean())
    rewards = draws(shown, reward_unit * paid[shown], lotteries.prizes[REWARD], noise)
    yield from (f"rewards: {finding}" for finding in _of_rewards(rewards, payoffs))
    for name in sorted(lotteries.prizes.keys() - {REWARD, STATE}):
        own = np.concatenate([trials.columns[f"outcome {name}"] for trials in people.values()])
        found = reward_unit * own[shown]
        for ours, theirs in draws(shown, found, lotteries.prizes[name], found.std()).misfits():
            yield f"column {name}: an arm that should average {ours:.3g} gave {theirs:.3g}"
    for state, label in enumerate(dataset.labels["cue"][1:] if not is_last.all() else (), 2):
        found = (cue[is_last] == state).astype(float)
        transitions = draws(~is_last, found, lotteries.prizes[STATE] == state, found.std())
        for ours, theirs in transitions.misfits():
            yield f"states: an arm's chance of {label} should be {ours:.0%}, but was {theirs:.0%}"


def _of_rewards(rewards: _Draws, payoffs: Payoffs) -> Iterator[str]:
    paid, expected, (low, high) = rewards.found, rewards.expected, payoffs.outcomes
    could_be_chances = -1e-9 <= expected.min() <= expected.max() <= 1 + 1e-9
    if payoffs.sd is None and (low, high) != (0, 1) and could_be_chances:
        as_chances = low + (high - low) * expected
        if np.sum((paid - as_chances) ** 2) < np.sum((paid - expected) ** 2):
            yield f"the means look like chances. A chance p is a mean of {low:g} + {high - low:g} p"
    for ours, theirs in rewards.misfits():
        yield f"choices of an arm that should average {ours:.3g} paid {theirs:.3g}"
    stated, found = rewards.sd, np.sqrt(np.mean((paid - expected) ** 2))
    if abs(found - stated) > 0.1 * paid.std() + stated * (0.2 + 5 / np.sqrt(len(paid))):
        yield f"they lie {found:.3g} from the means (RMS), where the noise implies {stated:.3g}"
