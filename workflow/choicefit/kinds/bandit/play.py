"""Let a learner go through a participant's trials: see stan/bandit/play.stan."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from choicefit.arrays import Floats, Ints
from choicefit.fitting.density import program_data
from choicefit.kinds.bandit.programs import program_of
from choicefit.kinds.bandit.study.learner_text import LearnerText
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.lotteries import REWARD, STATE, Indices, Lotteries
from choicefit.kinds.bandit.trials.trials import CUE, FORGONE, Trials
from choicefit.stan.run import FIXED_PARAMETERS, Output, Variables, run_stan

_TRIALS_PER_RUN = 200_000  # bounds memory


class Plays(NamedTuple):
    """By agent and step, in model units. An outcome is NaN where the design shows none."""

    choice: Ints
    reward: Floats
    columns: dict[str, Floats]
    """Those of Trials.columns that the agents' choices decide."""


def log_liks(model: SubModel, agents: Sequence[Mapping[str, float]], trials: Trials) -> Floats:
    """Of the participant's scored choices, by agent and choice."""
    runs = [
        _run(model, some, trials, {"replay": 1}, 1)["v"] for _, some in _batches(agents, trials)
    ]
    return np.concatenate(runs, axis=None).reshape(len(agents), -1)[:, trials.scored == 1]


def replay(
    model: SubModel, values: Mapping[str, float], trials: Trials, arms: Sequence[str] = ()
) -> dict[str, Floats]:
    """By step: the choice's log-likelihood, the learner's named values and, given the arms' labels,
    what it holds of each arm before the choice."""
    text = LearnerText.of(model.learner)
    by_arm = [f"{name}[{arm}]" for name in ("probability", "utility", *text.states) for arm in arms]
    names = ["log_lik", *text.named_values, *by_arm]
    output = _run(model, [values], trials, {"replay": 3 if arms else 2}, seed=1)["v"]
    return dict(zip(names, output.reshape(len(names), -1), strict=True))


def play(
    model: SubModel,
    agents: Sequence[Mapping[str, float]],
    design: Trials,
    lotteries: Lotteries,
    reward_unit: float,
    seed: int,
    situations: Indices | None = None,
) -> Plays:
    """Without `situations`, each step has one of its own."""
    prizes, learner = lotteries.prizes, model.learner
    # Every outcome is drawn, as another model may be fitted to these trials.
    outcomes = [
        name for name in dict.fromkeys([*learner.outcomes, *prizes]) if name not in (REWARD, STATE)
    ]
    own = design.learners_values(model)[: len(learner.columns)]
    data = {
        "choice": np.maximum(design.choice, 1),  # a free choice may have 0 as its placeholder
        "n_situations": len(lotteries.start),
        "situation": 1
        + (np.arange(len(design.step))[:, None] if situations is None else situations),
        "first_prize": lotteries.start + 1,
        "last_prize": lotteries.stop,
        "n_prizes": len(lotteries.chance),
        "prize_chance": lotteries.chance,
        "prize_reward": prizes[REWARD] / reward_unit,
        "prize_state": prizes.get(STATE, np.zeros_like(lotteries.chance)).astype(int),
        "n_columns": len(own) + len(outcomes),
        "columns": [*own, *(design.columns[f"outcome {name}"] for name in outcomes)],
        "n_outcomes": len(outcomes),
        "prize_outcome": [prizes[name] / reward_unit for name in outcomes],
        "reward_sd": lotteries.sd / reward_unit,
    }
    runs = [
        _run(model, some, design, data, (seed + at) % 2**31)
        for at, some in _batches(agents, design)
    ]

    def drawn(name: str, count: int = 1) -> Floats:
        return np.hstack([run[name].reshape(count, -1) for run in runs]).reshape(
            count, len(agents), -1
        )

    columns = (
        {
            f"outcome {name}": own
            for name, own in zip(outcomes, drawn("o", len(outcomes)), strict=True)
        }
        if outcomes
        else {}
    )
    if design.stages == 2:
        columns[CUE] = drawn("s")[0]
    if not np.isnan(design.forgone).all():
        columns[FORGONE] = drawn("f")[0]
    return Plays(drawn("c")[0].astype(np.int32), drawn("r")[0], columns)


def _batches[Agent](agents: Sequence[Agent], trials: Trials) -> list[tuple[int, Sequence[Agent]]]:
    size = max(_TRIALS_PER_RUN // len(trials.step), 1)
    return [(start, agents[start : start + size]) for start in range(0, len(agents), size)]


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
