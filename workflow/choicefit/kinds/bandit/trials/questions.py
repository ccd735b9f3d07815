"""Where the trials leave a doubt that they were read rightly, the run stops and asks."""

import difflib
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import BanditData, Task
from choicefit.reading.cells import Cells
from choicefit.reading.order import Rows, blocks_of
from choicefit.reading.problems import quoted
from choicefit.reading.values import Values
from choicefit.study.labels import folded, label_key
from choicefit.words import counted, listed

_FAR = 5
"""Times the range, or the size, of the other rewards."""
_CODES = (-99, -999, -9999, 999, 9999)
FOR_MISSED = re.compile(r"\W*|.*(miss|none|time|late|slow|^no\b|^no[_r]| .* ).*|99+|-\d+|0")


@dataclass(frozen=True)
class Question:
    name: str
    """As data.confirmed lists it."""
    evidence: str
    remedy: str


@dataclass(frozen=True)
class Reading:
    """The trials as they were read."""

    cells: Cells
    values: Values
    played: Mapping[str, Rows]
    """Each person's rows that have a choice, in the order of play."""
    data: BanditData
    task: Task

    @property
    def rows(self) -> Rows:
        return np.concatenate(list(self.played.values()))


def is_confirmed(question: Question, data: BanditData) -> bool:
    return folded(question.name) in map(folded, data.confirmed)


def raise_unanswered(questions: Iterable[Question], data: BanditData) -> None:
    if asked := [each for each in questions if not is_confirmed(each, data)]:
        names = json.dumps([*data.confirmed, *(each.name for each in asked)], ensure_ascii=False)
        lines = [f"- {each.name}: {each.evidence} {each.remedy}" for each in asked]
        raise DataError(
            "\n".join(
                [
                    "the trials could be misread, so nothing was fitted.",
                    *lines,
                    "Where the study is right as it is, list the question under data:",
                    f"  confirmed: {names}",
                ]
            )
        )


def of_the_values(reading: Reading) -> Iterator[Question]:
    for ask in (
        _arms_that_never_pay,
        _far_rewards,
        _other_scales,
        _identical_people,
        _arms_by_block,
        _mistyped_cues,
        _one_arm_only,
        _running_totals,
    ):
        yield from ask(reading)


def _arms_that_never_pay(reading: Reading) -> Iterator[Question]:
    """A code for a missed trial is rare, and always has the same reward of nothing."""
    rows, arms = reading.rows, reading.task.arms
    choice, reward = reading.values.choice[rows].astype(int), reading.values.reward[rows]
    counts = np.bincount(choice, minlength=len(arms) + 1)
    for number in np.flatnonzero(counts < min(0.25, 1 / np.count_nonzero(counts)) * len(rows)):
        own, label = np.nan_to_num(reward[choice == number]), label_key(arms[number - 1])
        others = reward[choice != number]
        if not len(own) or np.ptp(own) or own[0] > max(np.nanmin(others), 0):
            continue
        is_odd = (
            FOR_MISSED.fullmatch(label) or len(label) > 2 * np.median([len(a) for a in arms]) + 1
        )
        is_nine = label == "9" and len(arms) < 9
        is_unheard_of = own[0] not in others and own[0] <= 0 and len(np.unique(others)) > 2
        if (
            is_odd
            or is_nine
            or (len(own) >= 3 and is_unheard_of)
            or (len(own) >= 60 and len(own) < 0.1 * len(rows))
        ):
            yield Question(
                f"arm {arms[number - 1]}",
                f"{quoted(arms[number - 1])} is chosen on {len(own):,} of {len(rows):,} trials, "
                "and "
                f"always pays {own[0]:g} ({reading.cells.place(rows[choice == number][0])}).",
                "If it marks a missed trial, move it from task.arms to data.missed.",
            )


def _far_rewards(reading: Reading) -> Iterator[Question]:
    rows = reading.rows[~np.isnan(reading.values.reward[reading.rows])]
    distinct, firsts, counts = np.unique(reading.values.reward[rows], True, return_counts=True)
    for at in (0, -1) if len(distinct) > 2 else ():
        value, others = distinct[at], np.delete(distinct, at)
        reach = 0.5 if value in _CODES else _FAR if counts[at] < 0.1 * len(rows) else math.inf
        if np.abs(others - value).min() > reach * np.ptp(others):
            yield Question(
                f"reward {value:g}",
                f"It is paid on {counted(int(counts[at]), 'trial')} "
                f"({reading.cells.place(rows[firsts[at]])}), "
                f"and all other rewards lie from {others[0]:g} to {others[-1]:g}.",
                "If it is a code, leave those rows out with data.exclude_rows: "
                f"{{reward: {value:g}}}.",
            )


def _other_scales(reading: Reading) -> Iterator[Question]:
    sizes = {}
    for who, rows in reading.played.items():
        own = np.abs(reading.values.reward[rows])
        if len(own := own[own > 0]):
            sizes[who] = (own.max(), np.median(own))
    people = sorted(sizes, key=sizes.__getitem__)
    largest, usual = np.reshape([sizes[who] for who in people], (-1, 2)).T
    for at in np.flatnonzero(largest[1:] >= _FAR * largest[:-1]) + 1:
        if usual[at:].min() >= _FAR * usual[:at].max():
            yield Question(
                "scales",
                f"Rewards reach {largest[at - 1]:g} for {listed(people[:at])}, and {largest[at]:g} "
                f"or more for {listed(people[at:])}.",
                "If these are different units, make them one, as with a product in data.derive.",
            )
            return


def _identical_people(reading: Reading) -> Iterator[Question]:
    """Among many people, a short or dull run of trials can repeat by chance."""
    alike = defaultdict(list)
    for who, rows in reading.played.items():
        choice, reward = reading.values.choice[rows], reading.values.reward[rows]
        changes = np.count_nonzero(np.diff(choice)) + np.count_nonzero(np.diff(reward))
        if np.ptp(choice) and changes >= 2 + 2 * math.log2(len(reading.played)):
            alike[choice.tobytes(), reward.tobytes()].append(who)
    if twins := [" and ".join(people) for people in alike.values() if len(people) > 1]:
        yield Question(
            "identical people",
            f"These have the same choices and rewards throughout: {listed(twins)}.",
            "If a file was copied, remove it, or add its id to data.exclude_participants.",
        )


def _arms_by_block(reading: Reading) -> Iterator[Question]:
    values = reading.values
    arms = reading.task.arms
    chosen_in = defaultdict[str, set[int]](set)
    is_apart = []
    if values.offered.size or "block" not in reading.cells.columns:
        return
    for rows in reading.played.values():
        blocks = blocks_of(rows, values)
        chosen = [set(values.choice[block].astype(int)) for block in blocks]
        for block, own in zip(blocks, chosen, strict=True):
            chosen_in[reading.cells.columns["block"].texts[values.block[block[0]]]] |= own
        is_apart += [not a & b for a, b in pairwise(chosen) if min(len(a), len(b)) > 1]
    # With many arms and short blocks, people's own blocks can differ by chance.
    is_sparse = len(reading.rows) < 2 * sum(map(len, chosen_in.values())) and len(arms) > 12
    if is_apart and np.mean(is_apart) >= 0.9 and not is_sparse:
        sets = [
            f"{block}: {listed([arms[at - 1] for at in sorted(own)])}"
            for block, own in chosen_in.items()
        ]
        yield Question(
            "arms by block",
            f"A person's blocks share no arm ({'; '.join(sets[:3])}), yet all {len(arms)} count as "
            "on offer throughout.",
            "Name the columns that have the arms on offer in data.columns.offered, or make them "
            "from the block with data.derive.",
        )


def _mistyped_cues(reading: Reading) -> Iterator[Question]:
    if not (column := reading.cells.columns.get("cue")):
        return
    counts = Counter[str]()
    for text, count in zip(
        column.texts, np.bincount(column.codes[reading.rows]).tolist(), strict=False
    ):
        counts[label_key(text)] += count
    usual = [label for label, count in counts.items() if count >= 10]
    for label in [
        label for label, count in counts.items() if count == 1 and len(usual) > len(counts) / 2
    ]:
        alike = difflib.get_close_matches(label, usual, n=1)
        yield Question(
            f"cue {label}",
            f"{quoted(label)} is on one trial only, and would be a cue of its own.",
            f"Correct it if it means {quoted(alike[0]) if alike else 'another'}.",
        )


def _one_arm_only(reading: Reading) -> Iterator[Question]:
    """Where a response is withheld, the cell is often blank."""
    chosen = np.unique(reading.values.choice[reading.rows]).astype(int)
    if len(chosen) == 1 and (missed := np.count_nonzero(reading.values.choice == 0)):
        yield Question(
            "one arm",
            f"Nobody chooses anything but {quoted(reading.task.arms[chosen[0] - 1])}, and "
            f"{counted(int(missed), 'trial')} would be skipped as missed.",
            'If a blank is a choice, give it a label with data.derive, as in values: {"": 0}.',
        )


def _running_totals(reading: Reading) -> Iterator[Question]:
    rewards = (reading.values.reward[rows] for rows in reading.played.values())
    changes = np.concatenate([np.diff(own[~np.isnan(own)]) for own in rewards])
    rises, falls = np.count_nonzero(changes > 0), np.count_nonzero(changes < 0)
    if rises >= 20 + 8 * falls and rises >= 5 * len(reading.played):
        yield Question(
            "running total",
            f"From one trial to the next, the reward rises {rises:,} times and falls {falls:,}.",
            "If it is the total so far, name each trial's own outcome in data.columns.reward.",
        )
