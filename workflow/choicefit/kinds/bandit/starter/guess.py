"""Find a file's columns, arms and scale of reward. What the data leave open is left to the user."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from choicefit.errors import DataError
from choicefit.kinds.bandit.trials.questions import FOR_MISSED
from choicefit.kinds.bandit.trials.unused_columns import ID, name_key
from choicefit.limits import MAX_ARMS
from choicefit.reading.cells import Cells
from choicefit.reading.header import Wanted
from choicefit.reading.plain_table import read_plain_table
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.values import CellError, number_parser
from choicefit.study.labels import BLANKS, label_key, naturally_sorted, plain_text
from choicefit.words import listed

_OTHER_CHOICES = "action|arm|response|option|deck|(resp)?keys?|keypress"
_NAMES = {
    "participant": f"(?=.){ID}",
    "trial": r"^(trials?(number|num|nr|no|n|index|id|thisn)?)$",
    "block": r"^(block|blk|round|run|game)(number|num|nr|no|n|id|index|idx)?$",
    "choice": f"^(choice|chose|pick|select)|^({_OTHER_CHOICES})$",
    "reward": r"^(reward|outcome|points|pay|feedback)",
    "forced": r"^(is)?(forced|instructed)(choice)?$",
}
_SURE = {
    "choice": r"(choices?|chosen|pick(ed)?|select(ed|ion))(arm|action|option|deck|bandit|key|made)?"
    f"|{_OTHER_CHOICES}",
    "reward": r"(rewards?|outcomes?|points|pay(off|out)?|feedback)"
    r"(won|earned|received|amount|points|pts)?",
}
"""A name that only starts alike, such as reward_prob or chose_best, is offered and not taken."""
NEEDED = ("choice", "reward")
_WORDS_FOR_MISSED = {"none", "miss", "missed", "timeout"}
_PART_OF_A_PERSON = r"(run|ses|session|block|visit|day)[\W_]?\d+"
_FEW = 6
_RARE = 0.1


@dataclass
class Guess:
    columns: dict[str, str | None] = field(default_factory=dict)
    open: dict[str, str] = field(default_factory=dict)
    """By column: why it is left to fill in."""
    arms: list[str] = field(default_factory=lambda: ["1", "2"])
    missed: list[str] = field(default_factory=list)
    outcomes: Counter[float] = field(default_factory=Counter)
    """With how often each was paid. Their ends do not depend on that, as people seek the good."""

    @cached_property
    def _ends(self) -> list[float]:
        return list(
            map(float, np.quantile([*self.outcomes] or [0, 1], [0.01, 0.99], method="nearest"))
        )

    @property
    def reward_unit(self) -> float:
        lowest, highest = self._ends
        size = max(-lowest, highest)
        return float(f"{min(size, highest - lowest or size) or 1:.2g}")

    @property
    def middle(self) -> float:
        """In model units, as is the next. A rare large loss would drag the ends' midpoint."""
        (lowest, highest), amounts = self._ends, np.array([*self.outcomes])
        middle = (lowest + highest) / 2
        if len(amounts) > 2 and lowest < highest:
            gap = amounts[amounts >= middle].min() - amounts[amounts < middle].max()
            share = np.average(amounts < middle, weights=[*self.outcomes.values()])
            if gap > (highest - lowest) / 2 and min(share, 1 - share) < _RARE:
                middle = float(np.median(amounts))
        return round(middle / self.reward_unit, 2) + 0

    @property
    def reach(self) -> float:
        lowest, highest = self._ends
        return round((highest - lowest) / 2 / self.reward_unit, 2) or 0.5

    @property
    def has_few_arms(self) -> bool:
        return len(self.arms) <= _FEW


@dataclass(frozen=True)
class _EveryColumn(Wanted):
    """Under the row that has the likeliest names."""

    def missing_from(self, row: Sequence[str]) -> list[str]:
        return [ours for ours in NEEDED if not _named(ours, row)]

    def positions(self, header: Sequence[str], path: Path, line: int) -> dict[str, int]:
        if layout := self.other_layout(header, self.missing_from(header)):
            raise DataError(f"{path}, line {line}: {layout}")
        return {"": 0} | {plain_text(name): at for at, name in enumerate(header) if name.strip()}


def _named(ours: str, header: Sequence[str]) -> list[str]:
    keys = {name: name_key(name) for name in header}
    is_time = {name for name, key in keys.items() if re.search("(rt|time|onset|duration)$", key)}
    return [
        name for name, key in keys.items() if re.search(_NAMES[ours], key) and name not in is_time
    ]


def guess(paths: Sequence[Path], encoding: str) -> Guess:
    """The columns come from the largest file, as a session that was ended early lacks some."""
    largest, wanted = max(paths, key=lambda path: path.stat().st_size), _EveryColumn({}, set(), "")
    cells, found = read_plain_table(largest, wanted, Problems(), encoding), Guess()
    for ours in _NAMES:
        named = _named(ours, list(cells.columns))
        fitting = [name for name in named if _could_be(ours, cells, name)]
        exact = [name for name in fitting if name_key(name) == ours]
        if len(fitting) > 1 and not exact and ours != "trial":
            found.open[ours] = " or ".join(_described(cells, name) for name in fitting)
        elif ours in NEEDED and not any(re.fullmatch(_SURE[ours], name_key(n)) for n in fitting):
            others = list(dict.fromkeys([*named, *filter(None, cells.columns)]))
            found.open[ours] = (
                f"none is clear among {listed([_described(cells, n) for n in others], 12)}"
            )
        found.columns[ours] = None if ours in found.open else next(iter(exact or fitting), None)
    if not found.columns["participant"] and not _are_ids(paths):
        found.open.setdefault(
            "participant",
            "no column is clearly an id, and a person seems to have several files. Name the "
            "column, or remove this line and give a pattern of their names in "
            'data.participant_from_file_name, such as "sub-{id}_run-{block}"',
        )
    if found.columns["choice"] and found.columns["reward"]:
        _add_outcomes(found, paths, encoding)
    return found


def _are_ids(paths: Sequence[Path]) -> bool:
    """Whether the files' names differ in more than the number of a run or a visit."""
    stems = {re.sub(_PART_OF_A_PERSON, "", path.stem.casefold()) for path in paths}
    return len(stems) == len(paths)


def _could_be(ours: str, cells: Cells, name: str) -> bool:
    labels = set(map(label_key, cells.columns[name].texts)) - BLANKS
    if ours == "choice":
        return 2 <= len(labels) <= MAX_ARMS
    if ours == "participant":
        return 0 < len(labels) <= max(len(cells.lines) / 2, 1)
    return bool(labels)


def _described(cells: Cells, name: str) -> str:
    return (
        f"{quoted(name)} ({listed([quoted(text[:12]) for text in cells.columns[name].texts], 3)})"
    )


def _add_outcomes(found: Guess, paths: Sequence[Path], encoding: str) -> None:
    wanted = Wanted({ours: str(found.columns[ours]) for ours in NEEDED}, set())
    labels, paid = dict[str, str](), defaultdict[str, Counter[float]](Counter)
    for path in paths:
        with suppress(DataError):  # `check` will say what is wrong with it
            cells = read_plain_table(path, wanted, Problems(), encoding)
            choices, rewards = (cells.columns[ours] for ours in NEEDED)
            texts = choices.texts
            amounts = rewards.texts
            parse = number_parser(cells, "reward", None)
            pairs, counts = np.unique([choices.codes, rewards.codes], axis=1, return_counts=True)
            for (choice, reward), count in zip(pairs.T.tolist(), counts.tolist(), strict=True):
                labels.setdefault(key := label_key(texts[choice]), plain_text(texts[choice]))
                with suppress(CellError):
                    paid[key][parse(amounts[reward])] += count
    missed = {
        key
        for key in labels
        if not paid[key] or (key in _WORDS_FOR_MISSED and set(paid[key]) == {0})
    }
    if len(arms := labels.keys() - missed - BLANKS) < 2:  # as where rewards are words
        arms, missed = labels.keys() - BLANKS, set()
    found.arms = _in_order({key: labels[key] for key in arms})
    found.missed = [labels[key] for key in sorted(missed - BLANKS)]
    # A likely code for a missed trial will be asked about, and its reward is then no outcome.
    sure = {key for key in arms if len(paid[key]) > 1 or not FOR_MISSED.fullmatch(key)}
    for key in sure if len(sure) > 1 else arms:
        found.outcomes.update(paid[key])


def _in_order(arms: dict[str, str]) -> list[str]:
    if not arms or not all(re.fullmatch(r"-?\d+", key) for key in arms):
        return list(naturally_sorted(arms).values())
    numbers = sorted(map(int, arms))
    # Among many arms, some may never be chosen.
    has_few_gaps = len(numbers) > _FEW and numbers[0] in (0, 1) and numbers[-1] < 1.5 * len(numbers)
    return list(map(str, range(numbers[0], numbers[-1] + 1) if has_few_gaps else numbers))
