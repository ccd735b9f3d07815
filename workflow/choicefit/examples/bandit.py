"""Simulated people in the paper's shape.

The supplement gives neither its payoffs nor its estimates, so every number here is our own
assumption. docs/method.md states them.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from choicefit.arrays import Floats, Ints
from choicefit.kinds.bandit.play import play
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.lotteries import Lotteries
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.tables import write_table

REWARD_UNIT = 100
MEAN_REWARDS = np.repeat([75.0, 90, 105, 120, 135, 150], [11, 8, 5, 3, 2, 1])
REWARD_SD = 20
_NAMES = ["alpha", "beta", "q_init", "tau", "alpha_f"]


def write_example(path: Path) -> None:
    write_table(path, simulated_people(91, MEAN_REWARDS, n_trials=100, seed=1))
    print(f"Wrote 91 simulated people to {path}.")


def simulated_people(n_people: int, mean_rewards: Floats, n_trials: int, seed: int) -> pd.DataFrame:
    return trials_table(example_agents(n_people, seed), mean_rewards, n_trials, seed)


def example_agents(n_people: int, seed: int) -> list[dict[str, float]]:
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
    return [dict(zip(_NAMES, row, strict=True)) for row in theta.tolist()]


def trials_table(
    agents: list[dict[str, float]], mean_rewards: Floats, n_trials: int, seed: int
) -> pd.DataFrame:
    n_people = len(agents)
    choice, reward = simulated_play(agents, np.zeros(n_trials, np.int32), seed, mean_rewards)
    return pd.DataFrame(
        {
            "participant": np.repeat([f"simulated{n + 1:02}" for n in range(n_people)], n_trials),
            "trial": np.tile(np.arange(1, n_trials + 1), n_people),
            "choice": choice.ravel(),
            "reward": reward.ravel().round(1),
        }
    )


def simulated_play(
    agents: list[dict[str, float]], forced: Ints, seed: int, mean_rewards: Floats = MEAN_REWARDS
) -> tuple[Ints, Floats]:
    """Choices and points under m8. `forced` has each trial's arm, or 0 for a free choice."""
    flat = {"dist": "uniform", "lower": 0, "upper": 1}  # playing uses no prior
    model = SubModel.model_validate({"priors": dict.fromkeys(_NAMES, flat), "fixed": {}})
    step = np.arange(1, len(forced) + 1, dtype=np.int32)
    design = Trials(
        len(mean_rewards), 1, step, forced, np.zeros(len(step)), (forced == 0).astype(np.int32)
    )
    payoffs = Payoffs(means=list(mean_rewards), sd=REWARD_SD)
    means = np.tile(mean_rewards, (len(step), 1))
    choice, reward, _ = play(
        model, agents, design, Lotteries.certain(means).with_noise(payoffs), REWARD_UNIT, seed
    )
    return choice, reward * REWARD_UNIT
