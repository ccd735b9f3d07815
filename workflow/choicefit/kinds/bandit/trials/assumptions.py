"""Ask where the trials are not coded as a model assumes.

Such a fit converges as well as any, but its parameters mean something else.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from choicefit.arrays import Floats
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.questions import Question
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.reading.problems import quoted
from choicefit.study.labels import label_key
from choicefit.words import counted, listed

_NO_GO = re.compile(r"^(0$|no)|[\W_]no|withh")
_GO = re.compile(r"1|go|yes|press.*|respon.*")
Doubt = tuple[str, str] | None
"""What the model assumes and the trials show, and then the remedy."""


@dataclass(frozen=True)
class Coding:
    people: Mapping[str, Trials]
    arms: Sequence[str]

    @cached_property
    def rewards(self) -> Floats:
        """The distinct ones, in order."""
        rewards = np.concatenate([trials.reward for trials in self.people.values()])
        return np.unique(rewards[~np.isnan(rewards)])


def doubted_assumptions(models: Mapping[str, SubModel], coding: Coding) -> Iterator[Question]:
    """Each question is asked once, of the first model that raises it."""
    for question, doubt_of in _QUESTIONS.items():
        for name, model in models.items():
            applies = question in _OF_ANY_LEARNER or question in model.learner.asks
            if applies and (doubt := doubt_of(model, coding)):
                yield Question(question, f'Model "{name}" {doubt[0]}', doubt[1])
                break


def _start(model: SubModel, coding: Coding) -> Doubt:
    """A start of 0 is a common convention, wherever the rewards are."""
    low, high = coding.rewards[[0, -1]]
    prior, fixed = model.priors.get("q_init"), model.fixed.get("q_init")
    ends = prior.support if prior else (fixed, fixed) if fixed else (low, high)
    if prior and ends[0] == 0 and high + low < 0:
        ends = (math.inf, math.inf)  # a positive prior, where most outcomes are losses
    margin = 0.01 * (high - low)
    if high == low or (ends[0] <= high + margin and ends[1] >= low - margin):
        return None
    return (
        f"starts every arm at {prior or f'{fixed:g}'}, but rewards run from {low:.3g} to "
        f"{high:.3g} in units of task.reward_unit. That biases the learning rate.",
        f"Centre parameters.q_init on the outcomes' middle, {(low + high) / 2:.3g}.",
    )


def _noise(model: SubModel, coding: Coding) -> Doubt:
    if (noise := model.fixed.get("sd_noise", 0)) <= (span := np.ptp(coding.rewards)):
        return None
    return (
        f"expects noise of {noise:.3g}, but the rewards span only {span:.3g} in units of "
        "task.reward_unit, so it would hardly learn.",
        "Give the model a fixed sd_noise that suits them.",
    )


def _transitions(model: SubModel, coding: Coding) -> Doubt:
    """Labs counterbalance the states and shuffle the sides, and w would then go to 0."""
    expected = model.fixed.get("p_common", 0)
    if expected <= 0.5 or model.fixed.get("w") == 0:
        return None
    matches = {
        who: trials.choice[::2] == trials.cue[1::2] - 1 for who, trials in coding.people.items()
    }
    # The margins are two standard errors for a person, and three for everyone.
    crossed = [who for who, own in matches.items() if own.mean() < 0.5 - 1 / math.sqrt(len(own))]
    is_crossed = set(crossed)
    common = np.concatenate([own != (who in is_crossed) for who, own in matches.items()])
    if abs(common.mean() - expected) > 0.05 + 1.5 / math.sqrt(len(common)):
        return (
            f"expects {expected:.0%} of transitions to be common, but {common.mean():.0%} are.",
            "If the choice is the side pressed, make it the symbol there with data.derive. "
            "Otherwise fix p_common at the task's value.",
        )
    if crossed and model.fixed.get("learns_map") != 1:
        return (
            "expects the first arm to lead commonly to the first state, but it leads to the "
            f"second for {counted(len(crossed), 'participant')}: {listed(crossed)}.",
            "Exchange their states' labels, as data.derive can, or give the model "
            "fixed: {learns_map: 1}.",
        )
    return None


def _go(_: SubModel, coding: Coding) -> Doubt:
    first, second = map(label_key, coding.arms)
    if not _NO_GO.search(second) and (_NO_GO.search(first) or _GO.fullmatch(second)):
        return None
    return (
        f"takes the second arm, {quoted(coding.arms[1])}, for the go response. If it is not, "
        "every bias has the wrong sign.",
        "List the no-go response first in task.arms.",
    )


def _losses(model: SubModel, coding: Coding) -> Doubt:
    """Somebody may never lose by luck, but is then paid only what the others are."""
    if "q_init" in model.priors:
        return None
    neutral = model.fixed.get("q_init", 0)
    paid = {who: set(own.reward[~np.isnan(own.reward)]) for who, own in coding.people.items()}
    losers = {who for who, own in paid.items() if min(own, default=neutral) < neutral}
    usual = {reward for who in losers for reward in paid[who]}
    if not (odd := [who for who, own in paid.items() if who not in losers and own - usual]):
        return None
    return (
        f"takes a loss to be negative, but no reward is for {counted(len(odd), 'participant')}: "
        f"{listed(odd)}.",
        "Make the losses negative with data.derive.",
    )


def _net_reward(_: SubModel, coding: Coding) -> Doubt:
    for who, trials in coding.people.items():
        net = trials.columns["outcome gain"] - np.abs(trials.columns["outcome loss"])
        if (np.abs(trials.reward - net) > 1e-6).any():
            return (
                f"learns from the gain and the loss, but the reward of {quoted(who)} is not the "
                "one less the other. Models that learn from the reward would see another task.",
                "Derive it as sum: [gain, loss], or as [gain, -loss] if losses are positive.",
            )
    return None


def _set_size(_: SubModel, coding: Coding) -> Doubt:
    agree = []
    for trials in coding.people.values():
        starts = np.flatnonzero(trials.step == 1)[1:]
        sizes = np.split(trials.columns["number set_size"], starts)
        for size, cues in zip(sizes, np.split(trials.cue, starts), strict=True):
            agree.append((size == len(np.unique(cues))).all())
    if np.mean(agree) >= 0.5:
        return None
    return (
        "takes set_size for the number of cues that are learnt together, but it is not.",
        "Check that column, data.columns.cue, data.columns.block and task.reset_between_blocks.",
    )


def _errors(_: SubModel, coding: Coding) -> Doubt:
    if coding.rewards[0] <= 0:
        return None
    return (
        "takes every reward above 0 for a correct choice, and all of them are.",
        "Make an error's reward 0 with data.derive.",
    )


_QUESTIONS: dict[str, Callable[[SubModel, Coding], Doubt]] = {
    "q_init": _start,
    "sd_noise": _noise,
    "transitions": _transitions,
    "go": _go,
    "losses": _losses,
    "net reward": _net_reward,
    "set_size": _set_size,
    "errors": _errors,
}
_OF_ANY_LEARNER = ("q_init", "sd_noise", "transitions")
"""These follow from a model's parameters, and the others from its learner's `asks`."""
