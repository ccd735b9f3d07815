"""Let a learner go through a participant's trials: see stan/play.stan."""

from collections.abc import Mapping, Sequence

import numpy as np

from choicefit.arrays import Floats, Ints
from choicefit.kinds.bandit.programs import program
from choicefit.kinds.bandit.study.simulating import Payoffs
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.stan.run import FIXED_PARAMETERS, Output, Variables, run_stan

_TRIALS_PER_RUN = 200_000  # bounds memory


def replay(model: SubModel, values: Mapping[str, float], trials: Trials) -> Floats:
    """By trial: the choice's log-likelihood, its value, the prediction error and its bonus."""
    no_payoffs = {"n_means": 0, "means": [], "means_row": [], "n_outcomes": 0, "outcomes": []}
    output = _run(model, [values], trials, no_payoffs | {"replay": 1, "reward_sd": 0}, seed=1)
    return output["v"].reshape(4, -1).T


def play(
    model: SubModel,
    agents: Sequence[Mapping[str, float]],
    design: Trials,
    means: Floats,
    payoffs: Payoffs,
    reward_unit: float,
    seed: int,
) -> tuple[Ints, Floats]:
    """Choices and rewards, by agent and trial. `means` is by trial and arm, in the data's units."""
    distinct, row = np.unique(np.nan_to_num(means), axis=0, return_inverse=True)
    outcomes = payoffs.outcomes if payoffs.noise == "bernoulli" else ()
    data = {
        **{"replay": 0, "n_means": len(distinct), "means": distinct / reward_unit},
        **{"means_row": row + 1, "reward_sd": (payoffs.sd or 0) / reward_unit},
        **{"n_outcomes": len(outcomes), "outcomes": np.array(outcomes) / reward_unit},
    }
    size = max(_TRIALS_PER_RUN // len(means), 1)
    runs = (
        _run(model, agents[start : start + size], design, data, (seed + start) % 2**31)
        for start in range(0, len(agents), size)
    )
    choice, reward = np.hstack([[output["c"][0, 0], output["r"][0, 0]] for output in runs])
    return choice.astype(np.int32).reshape(len(agents), -1), reward.reshape(len(agents), -1)


def _run(
    model: SubModel,
    agents: Sequence[Mapping[str, float]],
    trials: Trials,
    data: Variables,
    seed: int,
) -> Output:
    theta = model.theta(agents)
    sizes = {"P": len(theta[0]), "n_agents": len(theta), "theta": theta}
    executable = program("play", model.learner).compiled()
    return run_stan(
        executable, FIXED_PARAMETERS, {**trials.as_stan_data, **sizes, **data}, seed=seed
    )
