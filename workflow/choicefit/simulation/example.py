"""Simulated people in the paper's shape.

The supplement gives neither its payoffs nor its estimates, so every number here is our own
assumption. docs/method.md states them.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from choicefit.report.tables import write_table
from choicefit.stan.build import compiled
from choicefit.stan.run import FIXED_PARAMETERS, Floats, run_stan

REWARD_UNIT = 100
MEAN_REWARDS = np.repeat([75.0, 90, 105, 120, 135, 150], [11, 8, 5, 3, 2, 1])
REWARD_SD = 20


def write_example(path: Path) -> None:
    write_table(path, simulated_people(91, MEAN_REWARDS, n_trials=100, seed=1))
    print(f"Wrote 91 simulated people to {path}.")


def simulated_people(n_people: int, mean_rewards: Floats, n_trials: int, seed: int) -> pd.DataFrame:
    """All five parameters vary, so the model that makes the data is m8."""
    noise = np.random.default_rng(seed).normal(size=(n_people, 5)).T
    theta = np.column_stack(
        [
            special.expit(special.logit(0.65) + 0.5 * noise[0]),
            16 * np.exp(0.3 * noise[1]),
            1.1 * np.exp(0.1 * noise[2]),
            0.13 * np.exp(0.4 * noise[3]),
            special.expit(special.logit(0.94) + 0.5 * noise[4]),
        ]
    )
    data = {
        "arms": len(mean_rewards),
        "count_offset": 1,
        "n_trials": n_trials,
        "mean_reward": mean_rewards / REWARD_UNIT,
        "reward_sd": REWARD_SD / REWARD_UNIT,
        "P": theta.shape[1],
        "n_agents": n_people,
        "theta": theta,
    }
    played = run_stan(compiled("simulate"), FIXED_PARAMETERS, data, seed=seed)
    choice, reward = (played[name].reshape(n_trials, n_people).T for name in ("choice", "reward"))
    return pd.DataFrame(
        {
            "participant": np.repeat([f"simulated{n + 1:02}" for n in range(n_people)], n_trials),
            "trial": np.tile(np.arange(1, n_trials + 1), n_people),
            "choice": choice.ravel().astype(int),
            "reward": (reward.ravel() * REWARD_UNIT).round(1),
        }
    )
