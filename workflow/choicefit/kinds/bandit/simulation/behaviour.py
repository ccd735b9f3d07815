"""What people and agents did, in the same few measures. Only free choices count."""

import numpy as np
import pandas as pd

from choicefit.arrays import Floats, Mask
from choicefit.kinds.bandit.simulation.design import Played

MEASURES = {
    "mean_reward": "mean reward",
    "switch_rate": "rate of switching",
    "stay_after_high": "staying after a high reward",
    "stay_after_low": "staying after a low reward",
    "arms_tried": "number of arms tried",
}


def measures(played: Played, high_above: float) -> pd.DataFrame:
    """A row for each individual. NaN where they had no occasion for a measure."""
    trials, choice = played.design.trials, played.choice
    is_free = trials.scored == 1
    could_stay = np.broadcast_to(is_free[1:] & (trials.step[1:] > 1), choice[:, 1:].shape)
    if trials.offered.size:
        could_stay = could_stay & (choice[:, :-1, None] == trials.offered[1:]).any(axis=2)
    stayed, was_high = choice[:, 1:] == choice[:, :-1], played.reward[:, :-1] > high_above
    block = (trials.step == 1).cumsum()[is_free]
    tried = np.sort(block * (trials.arms + 1) + choice[:, is_free], axis=1)
    return pd.DataFrame(
        {
            "mean_reward": played.reward[:, is_free].mean(axis=1),
            "switch_rate": _share(~stayed, could_stay),
            "stay_after_high": _share(stayed, could_stay & was_high),
            "stay_after_low": _share(stayed, could_stay & ~was_high),
            "arms_tried": (np.count_nonzero(np.diff(tried), axis=1) + 1) / len(np.unique(block)),
        }
    )


def mean_quality(played: Played, categories: list[float]) -> Floats:
    """From 1, for the worst category of arms."""
    design = played.design
    chosen_means = design.means[np.arange(len(design.means)), played.choice - 1]
    quality = np.searchsorted(categories, chosen_means, side="right")
    return np.asarray(quality[:, design.trials.scored == 1].mean(axis=1))


def learning_curves(played: Played) -> pd.DataFrame:
    """The mean reward by individual (rows) and by place in a block (columns)."""
    is_free = played.design.trials.scored == 1
    by_trial = pd.DataFrame(played.reward[:, is_free].T, played.design.position[is_free])
    return by_trial.groupby(level=0).mean().T


def _share(events: Mask, occasions: Mask) -> Floats:
    counts = occasions.sum(axis=1)
    return np.asarray((events & occasions).sum(axis=1) / np.where(counts, counts, np.nan))
