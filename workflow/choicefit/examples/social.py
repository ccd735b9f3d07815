"""A simulated experiment. Every number is our own assumption: see docs/social-learning.md."""

from pathlib import Path

import numpy as np
import pandas as pd

from choicefit.examples.bandit import simulated_play
from choicefit.tables import write_table

_LEAD, _EARLIEST_SWITCH, _TRIALS = 15, 16, 100
_DEMONSTRATOR = {"alpha": 0.65, "beta": 16, "q_init": 1.1, "tau": 0.13, "alpha_f": 0.94}
_CONDITIONS = {
    "choice_only": (62, 0.09),
    "reward_only": (62, 0.14),
    "choice_and_reward": (61, 0.05),
}
"""Each with its participants, and their typical uncertainty bonus."""


def write_social_example(folder: Path) -> None:
    rng = np.random.default_rng(1)
    conditions = [name for name, (size, _) in _CONDITIONS.items() for _ in range(size)]
    ids = [f"simulated_agent{n + 1:03}" for n in range(len(conditions))]
    choices, rewards = simulated_play(
        [_DEMONSTRATOR] * len(ids), np.zeros(_TRIALS, np.int32), seed=1
    )
    shown = {
        "participant": np.repeat(ids, _TRIALS),
        "trial": np.tile(np.arange(_TRIALS) + 1, len(ids)),
    }
    write_table(
        folder / "simulated_demonstrators.csv",
        pd.DataFrame(shown | {"choice": choices.ravel(), "reward": rewards.ravel().round()}),
    )
    parts, trial = [], np.arange(1, _TRIALS - _LEAD + 1)
    for number, (pair, condition) in enumerate(zip(ids, conditions, strict=True)):
        waits, delay = rng.random() > 0.6, rng.geometric(0.045)
        is_alone = trial >= _EARLIEST_SWITCH + (delay if waits else 0)
        own = _DEMONSTRATOR | {
            "q_init": 1.0,
            "tau": _CONDITIONS[condition][1] * rng.lognormal(0, 0.5),
        }
        (choice,), (reward,) = simulated_play(
            [own], np.where(is_alone, 0, choices[number, _LEAD:]), seed=2 + number
        )
        table = pd.DataFrame(
            {
                "participant": f"simulated{number + 1:03}",
                "pair": pair,
                "condition": condition,
                "trial": trial,
            }
        )
        table["phase"] = np.where(is_alone, "alone", "watching")
        parts.append(
            table.join(pd.DataFrame({"choice": choice, "reward": reward.round()})[is_alone])
        )
    write_table(folder / "simulated_followers.csv", pd.concat(parts))
    print(f"Wrote {len(ids)} simulated pairs to {folder}/.")
