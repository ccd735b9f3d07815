"""Ask about a column that the study ignores, where it looks as if it matters."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Floats
from choicefit.kinds.bandit.trials.questions import Question, Reading, is_confirmed
from choicefit.reading.numbers import parse_number
from choicefit.reading.order import Rows, blocks_of
from choicefit.reading.problems import quoted
from choicefit.study.labels import BLANKS, label_key
from choicefit.words import listed

_MOST_LABELS = 60
ID = (
    r"^(sub|subj|subject|participant|ppt|pp|person|worker|prolific|p|s)?(private|public)?(id|pid|nr|no|num|number|"
    r"code)?$"
)
_SHOWN = r"cue|stim|pair|picture|image|symbol"
_IN_RUNS = rf"^({_SHOWN}|stimulus)(s|id|pair|set|name|file|number|nr)?$"
_CUE = rf"{_SHOWN}|context|state|condition|^(left|right)"
_KIND_OF_TRIAL = r"(win|gain).*loss|loss.*(win|gain)|choiceset"
"""These may be known before the choice, though they match the next."""
_AFTER_CHOICE = (
    r"correct|acc|best|optimal|rt$|time|reward|outcome|feedback|total|score|forgone|chosen|resp|"
    r"key|choice|win|loss|gain"
)


def name_key(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


@dataclass(frozen=True)
class _Column:
    """Over the sampled rows."""

    header: str
    labels: NDArray[np.str_]
    codes: NDArray[np.intp]

    def is_called(self, pattern: str) -> bool:
        return bool(re.search(pattern, name_key(self.header)))

    @cached_property
    def numbers(self) -> Floats:
        numbers = np.full(len(self.labels), np.nan)
        for at, label in enumerate(self.labels.tolist()):
            with suppress(ValueError):
                numbers[at] = parse_number(label, ".", mark_is_stated=False)
        return np.asarray(numbers[self.codes])

    def asked(self, evidence: str, remedy: str) -> Question:
        return Question(f"unused {self.header}", f"{quoted(self.header)} {evidence}.", f"{remedy}.")


class UnusedColumns:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.values, cells = reading, reading.values, reading.cells
        sampled = (rows[rows < len(cells.sample)] for rows in reading.played.values())
        self.people = [rows for rows in sampled if len(rows) > 2]
        self.rows = np.concatenate([np.empty(0, int), *self.people])
        self.blocks = [block for rows in self.people for block in blocks_of(rows, self.values)]
        by_header = [dict(zip(header, row, strict=False)) for header, row in cells.sample]
        key, self.columns = cache(lambda cell: label_key(cell[:60])), []
        for header in cells.ignored_columns if self.people else ():
            texts = [key(row.get(header, "")) for row in by_header]
            column = _Column(header, *np.unique(texts, return_inverse=True))
            present = set(column.labels[np.unique(column.codes[self.rows])].tolist())
            if len(present) > 1 and present - BLANKS:
                self.columns.append(column)

    def questions(self) -> Iterator[Question]:
        """At most one for each column."""
        found = {each.name: each for each in [*self._net_rewards(), *self._sides()]}
        tests: list[Callable[[_Column], Question | None]] = [self._id, self._trial, self._forced]
        # Until those are answered, the choice or the reward may be the wrong thing to test.
        is_settled = all(is_confirmed(each, self.reading.data) for each in found.values())
        evidence = " ".join(each.evidence for each in found.values())
        for column in self.columns:
            could_be_cue = is_settled and quoted(column.header) not in evidence
            for test in [*tests, self._cue] if could_be_cue else tests:
                if question := test(column):
                    yield found.pop(question.name, question)
                    break
        yield from found.values()

    def _id(self, column: _Column) -> Question | None:
        """Trials with numbers would repeat, and be refused, unless the numbers run on."""
        cells = self.reading.cells
        is_by_file = "participant" in self.reading.data.in_file_name
        if not (column.is_called(ID) or (is_by_file and "trial" not in cells.columns)):
            return None
        for rows in self.people:
            own = column.codes[np.sort(rows)]
            count = len(np.unique(own))
            is_in_runs = np.count_nonzero(np.diff(own)) + 1 == count
            is_in_turn = column.is_called(ID) and np.isnan(column.numbers[rows]).all()
            if 1 < count <= len(rows) / 3 and (is_in_runs or is_in_turn):
                return column.asked(
                    f"has {count} values within what counts as one person, as an id would",
                    "If it is one, name it in data.columns.participant",
                )
        return None

    def _trial(self, column: _Column) -> Question | None:
        has_trial = "trial" in self.reading.cells.columns
        if has_trial and not column.is_called(r"trial|thisn|onset|time|start"):
            return None
        parts = [column.numbers[block] for block in self.blocks]
        if has_trial:
            in_files_order = (column.numbers[np.sort(block)] for block in self.blocks)
            shows_order = all((np.diff(own) > 0).all() for own in in_files_order)
        else:
            shows_order = all(
                (own == own.round()).all() and len(np.unique(own)) == len(own) > np.ptp(own) / 3
                for own in parts
            )
        if shows_order and any((np.diff(own) < 0).any() for own in parts):
            return column.asked(
                "puts each person's trials in another order than they were read in",
                "If it is the order of play, name it in data.columns.trial, or set that to null "
                "where the rows are in that order",
            )
        return None

    def _forced(self, column: _Column) -> Question | None:
        if "forced" in self.reading.cells.columns or len(np.unique(column.codes[self.rows])) != 2:
            return None
        blocks = [column.codes[block] for block in self.blocks]
        leads = len(blocks) > 2 and all(
            own[0] == blocks[0][0]
            and np.count_nonzero(np.diff(own)) == 1
            and np.mean(own == own[0]) < 0.3
            for own in blocks[:-1]  # the sample may cut the last one short
        )
        if leads or column.is_called(r"forced|free|instruct"):
            return column.asked(
                "marks some trials apart, as a flag for forced or practice trials would",
                "If they are forced, name it in data.columns.forced; where 0 marks them, use "
                f"data.derive: {{forced: {{column: {column.header}, values: {{0: 1, 1: 0}}}}}}. "
                "For practice, see data.exclude_rows",
            )
        return None

    def _cue(self, column: _Column) -> Question | None:
        if "cue" in self.reading.cells.columns or self.values.offered.size:
            return None
        counts = [len(np.unique(column.codes[rows])) for rows in self.people]
        has_few = np.median(counts) <= min(len(self.rows) / len(self.people) / 3, _MOST_LABELS)
        is_after = column.is_called(_AFTER_CHOICE)
        is_kind = column.is_called(_KIND_OF_TRIAL) and not self._follows_the_reward(column)
        if not has_few or (is_after and not is_kind):
            return None
        # A column that comes in runs may only mark reversals, which people were not told of.
        is_interleaved = self._is_interleaved(column)
        if not (is_interleaved or column.is_called(_IN_RUNS)) or self._follows_the_choice(column):
            return None
        is_named = is_interleaved and not is_after and column.is_called(_CUE)
        if is_named or self._changes_what_arms_pay(column):
            labels = listed([quoted(each) for each in column.labels.tolist()], 4)
            return column.asked(
                f"changes between trials ({labels}), as a cue does, yet they count as one bandit",
                "If each has its own values to learn, name it in data.columns.cue",
            )
        return None

    def _is_interleaved(self, column: _Column) -> bool:
        changes = [np.mean(np.diff(column.codes[rows]) != 0) for rows in self.people]
        return bool(np.mean(changes) >= 0.25)

    def _follows_the_choice(self, column: _Column) -> bool:
        pairs = np.unique([column.codes[self.rows], self.values.choice[self.rows]], axis=1)
        return bool(len(np.unique(pairs[0])) == pairs.shape[1])

    def _follows_the_reward(self, column: _Column) -> bool:
        pairs = np.unique([self.values.reward[self.rows], column.codes[self.rows]], axis=1)
        rewards = pairs[0][~np.isnan(pairs[0])]
        return len(np.unique(rewards)) == len(rewards)

    def _changes_what_arms_pay(self, column: _Column) -> bool:
        """An F test of its interaction with the choice, within people."""
        gained, left = np.zeros(2), np.zeros(2)  # a sum of squares, and its degrees of freedom
        for rows in (block for own in self.people for block in self._bandits(own)):
            rows = rows[~np.isnan(self.values.reward[rows])]
            reward = self.values.reward[rows]
            arm, label = (
                np.unique(each[rows], return_inverse=True)[1]
                for each in (self.values.choice, column.codes)
            )
            if len(rows) < 8 or arm.max() > _MOST_LABELS:
                continue
            terms = np.hstack([np.eye(arm.max() + 1)[arm], np.eye(label.max() + 1)[label]])
            fit, _, rank, _ = np.linalg.lstsq(terms, reward)
            cell = np.unique(arm * (label.max() + 1) + label, return_inverse=True)[1]
            means = (np.bincount(cell, reward) / np.bincount(cell))[cell]
            gained += [((means - terms @ fit) ** 2).sum(), cell.max() + 1 - rank]
            left += [((reward - means) ** 2).sum(), len(rows) - cell.max() - 1]
        if min(gained[1], left[1]) < 1 or gained[0] < 1e-9 * (left[0] + 1):
            return False
        ratio = (gained[0] / gained[1]) / max(left[0] / left[1], 1e-300)
        from scipy.special import fdtrc  # slow to import, and most studies never come here

        return bool(ratio > 1.5 and fdtrc(gained[1], left[1], ratio) < 1e-4)

    def _sides(self) -> Iterator[Question]:
        """Two columns that swap the same labels between them show what stood on each side."""
        if self.values.offered.size:
            return
        arms = set(map(label_key, self.reading.task.arms))
        few = [
            each for each in self.columns if len(each.labels) <= max(_MOST_LABELS, len(arms) + 1)
        ]
        for a, b in combinations(few, 2):
            left, right = (each.labels[each.codes[self.rows]] for each in (a, b))
            labels = set(left.tolist())
            swap = len(labels & set(right.tolist())) >= 0.5 * len(labels) and (left != right).all()
            if not swap or a.is_called(_AFTER_CHOICE) or b.is_called(_AFTER_CHOICE):
                continue
            if (
                self._follows_the_choice(a)
                or not self._is_interleaved(a)
                or len(labels) > len(self.rows) / 3
            ):
                continue
            are_the_arms = labels <= arms and not all(label.isdigit() for label in arms)
            if not (are_the_arms and len(arms) == 2):
                yield a.asked(
                    f"and {quoted(b.header)} seem to hold the symbols on each side",
                    "If the choice is the side pressed, make it the symbol there with data.derive: "
                    f"{{choice: {{column: {self.reading.data.columns.choice}, "
                    f"columns: {{SIDE: {a.header}, "
                    f"OTHER_SIDE: {b.header}}}}}}}. Either way, name both in data.columns.offered",
                )
                return

    def _net_rewards(self) -> Iterator[Question]:
        reward = self.values.reward[self.rows]
        numeric = [each for each in self.columns if not np.isnan(each.numbers[self.rows]).all()]
        for net in numeric if "reward" not in self.reading.data.derive else ():
            gap = np.nan_to_num(reward - net.numbers[self.rows])
            is_part = (
                gap.any()
                and (gap >= 0).all()
                and any(
                    np.allclose(gap, np.abs(np.nan_to_num(each.numbers[self.rows])))
                    for each in numeric
                    if each is not net
                )
            )
            is_rest_of_one = np.allclose(
                np.nan_to_num(reward + net.numbers[self.rows]), np.nanmax(reward)
            )
            if (is_part or (net.is_called("^net|net$") and gap.any())) and not is_rest_of_one:
                yield net.asked(
                    "looks like the reward less a loss",
                    "If people learnt from it, name it in data.columns.reward",
                )
                return
        for loss in numeric if "reward" not in self.reading.data.derive else ():
            size = np.abs(np.nan_to_num(loss.numbers[self.rows]))
            is_left_out = size.any() and np.nanmin(reward) >= 0 and (reward[size > 0] > 0).any()
            if loss.is_called("^(loss|losses|penalty|punishment|cost)$") and is_left_out:
                yield loss.asked(
                    "looks like a loss that the reward leaves out",
                    "If people learnt from both, make the reward their sum with data.derive",
                )

    def _bandits(self, rows: Rows) -> list[Rows]:
        return blocks_of(rows, self.values) if self.reading.task.reset_between_blocks else [rows]
