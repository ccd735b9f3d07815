"""What people and agents did, in the same few measures. Only free choices count."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from choicefit.arrays import Floats, Mask
from choicefit.kinds.bandit.simulation.design import Played
from choicefit.kinds.bandit.trials.lotteries import REWARD
from choicefit.kinds.bandit.trials.trials import CUE, Trials

MEASURES = {
    "mean_reward": "mean reward",
    "switch_rate": "rate of switching",
    "stay_after_high": "staying after a high reward",
    "stay_after_low": "staying after a low reward",
    "arms_tried": "number of arms tried",
}


def measures(played: Played, high_above: float) -> pd.DataFrame:
    """A row for each individual. NaN where they had no occasion for a measure."""
    played = played.by_trial
    trials, choice = played.design.trials, played.choice
    is_free, bandit, (before, could_stay) = trials.scored == 1, bandits(trials), staying(played)
    stayed, last_reward = choice == choice[:, before], played.reward[:, before]
    tried = np.sort(bandit[is_free] * (trials.arms + 1) + choice[:, is_free], axis=1)
    n_bandits = len(np.unique(bandit[is_free]))
    return pd.DataFrame(
        {
            "mean_reward": _mean(played.reward, is_free & ~np.isnan(played.reward)),
            "switch_rate": _mean(~stayed, could_stay),
            "stay_after_high": _mean(stayed, could_stay & (last_reward > high_above)),
            "stay_after_low": _mean(stayed, could_stay & (last_reward <= high_above)),
            "arms_tried": (np.count_nonzero(np.diff(tried), axis=1) + 1) / n_bandits,
        }
    )


def bandits(trials: Trials) -> NDArray[np.integer]:
    """Each cue of each block is one."""
    return np.asarray((trials.step == 1).cumsum() * (trials.cues + 1) + trials.cue)


def staying(played: Played) -> tuple[NDArray[np.intp], Mask]:
    """The last trial on the same bandit, and whether its choice could be made again."""
    trials, choice = played.design.trials, played.choice
    before = _trial_before(bandits(trials))
    could_stay = np.broadcast_to((trials.scored == 1) & (before >= 0), choice.shape)
    if trials.offered.size:
        could_stay = could_stay & (choice[:, before, None] == trials.offered).any(axis=2)
    return before, could_stay


def mean_reward(played: Played) -> float:
    """Over every trial with feedback, to tell a high reward from a low one."""
    return float(pd.Series(played.by_trial.reward.ravel()).mean())


def mean_quality(played: Played, categories: list[float]) -> Floats:
    """From 1, for the worst category of arms."""
    design, world = played.design, played.design.world
    met = world.met(
        np.arange(len(design.rows)), played.columns.get(CUE, design.trials.cue).astype(int)
    )
    chosen_means = world.lotteries.means[met, played.choice - 1]
    rounding = 1e-9 * np.abs(world.lotteries.prizes[REWARD]).max()  # a mean is a sum over prizes
    quality = np.searchsorted(categories, chosen_means + rounding, side="right")
    return np.asarray(
        quality[
            :, (design.trials.scored == 1) & (design.rows["stage"] == design.trials.stages)
        ].mean(axis=1)
    )


def learning_curves(played: Played) -> pd.DataFrame:
    """The mean reward by individual (rows) and by place in a block (columns)."""
    played = played.by_trial
    is_free = (played.design.trials.scored == 1) & ~np.isnan(played.design.trials.reward)
    by_trial = pd.DataFrame(played.reward[:, is_free].T, played.design.position[is_free])
    return by_trial.groupby(level=0).mean().T


def _trial_before(bandit: NDArray[np.integer]) -> NDArray[np.intp]:
    """The last trial on the same bandit, or -1."""
    order, before = bandit.argsort(kind="stable"), np.full(len(bandit), -1)
    before[order[1:]] = np.where(np.diff(bandit[order]) == 0, order[:-1], -1)
    return before


def _mean(values: Floats | Mask, occasions: Mask) -> Floats:
    counts = occasions.sum(axis=1)
    return np.asarray(np.where(occasions, values, 0).sum(axis=1) / np.where(counts, counts, np.nan))
