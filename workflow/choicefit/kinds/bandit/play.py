"""Let a learner go through a participant's trials: see stan/bandit/play.stan."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from choicefit.arrays import Floats, Ints
from choicefit.fitting.density import program_data
from choicefit.kinds.bandit.programs import program_of
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.stan.run import FIXED_PARAMETERS, Output, Variables, run_stan

_TRIALS_PER_RUN = 200_000  # bounds memory


class Plays(NamedTuple):
    """By agent and trial, in model units. An outcome is NaN where the design shows none."""

    choice: Ints
    reward: Floats
    forgone: Floats


def replay(model: SubModel, values: Mapping[str, float], trials: Trials) -> Floats:
    """By trial: the choice's log-likelihood, its value, the prediction error and its bonus."""
    return _run(model, [values], trials, {"replay": 1}, seed=1)["v"].reshape(4, -1).T


def play(
    model: SubModel,
    agents: Sequence[Mapping[str, float]],
    design: Trials,
    means: Floats,
    payoffs: Payoffs,
    reward_unit: float,
    seed: int,
) -> Plays:
    """`means` is by trial and arm, in the data's units."""
    distinct, row = np.unique(np.nan_to_num(means), axis=0, return_inverse=True)
    outcomes = payoffs.outcomes if payoffs.noise == "bernoulli" else ()
    data = {
        "choice": np.maximum(design.choice, 1),  # a free choice may have 0 as its placeholder
        "n_means": len(distinct),
        "means": distinct / reward_unit,
        "means_row": row + 1,
        "reward_sd": (payoffs.sd or 0) / reward_unit,
        "n_outcomes": len(outcomes),
        "outcomes": np.array(outcomes) / reward_unit,
    }
    size = max(_TRIALS_PER_RUN // len(means), 1)
    runs = (
        _run(model, agents[start : start + size], design, data, (seed + start) % 2**31)
        for start in range(0, len(agents), size)
    )
    names = "cr" if np.isnan(design.forgone).all() else "crf"
    drawn = np.hstack([[output[name][0, 0] for name in names] for output in runs])
    choice, reward, *forgone = drawn.reshape(len(names), len(agents), -1)
    return Plays(choice.astype(np.int32), reward, forgone[0] if forgone else reward * np.nan)


def _run(
    model: SubModel,
    agents: Sequence[Mapping[str, float]],
    trials: Trials,
    data: Variables,
    seed: int,
) -> Output:
    playing = {"sampled": 0, "n_agents": len(agents), "agents": model.theta(agents)}
    everything = {**program_data(trials, model), **playing, **data}
    return run_stan(program_of(model).compiled(), FIXED_PARAMETERS, everything, seed=seed)
