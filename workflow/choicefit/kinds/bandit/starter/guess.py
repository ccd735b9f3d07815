"""Guess a file's columns, arms and scale of reward. The user is asked to confirm each."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from choicefit.arrays import Floats
from choicefit.errors import DataError
from choicefit.reading.cells import Cells
from choicefit.reading.groups import by_id
from choicefit.reading.header import Wanted, header_key
from choicefit.reading.plain_table import read_plain_table
from choicefit.reading.problems import Problems
from choicefit.reading.values import CellError, number_parser
from choicefit.study.labels import BLANKS, label_key, plain_text

_USUAL_NAMES = {
    "participant": "participant participantid subject subjectid subjid subj sub pid id",
    "trial": "trial trialnumber trialnum trialnr trialno trialindex trialsthisn",
    "block": "block blocknumber blocknum blocknr blockno round run game",
    "choice": "choice chosen chosenarm action arm response option deck respkeys key",
    "reward": "reward outcome points payoff feedback",
    "forced": "forced isforced forcedchoice instructed",
}
"""The likeliest first."""
NEEDED = ("choice", "reward")
_WORDS_FOR_MISSED = {"none", "miss", "missed", "timeout"}


@dataclass(frozen=True)
class Guess:
    columns: dict[str, str | None] = field(default_factory=dict)
    other_columns: list[str] = field(default_factory=list)
    arms: list[str] = field(default_factory=lambda: ["1", "2"])
    missed: list[str] = field(default_factory=list)
    reward_unit: float = 1
    mean_reward: float = 0.5
    """In model units, as is the next."""
    reward_sd: float = 0.5


@dataclass(frozen=True)
class _ByUsualNames(Wanted):
    """Notes the header that it settles on."""

    header: list[str] = field(default_factory=list)

    def missing_from(self, row: Sequence[str]) -> list[str]:
        return [ours for ours in NEEDED if ours not in _matches(row)]

    def positions(self, header: Sequence[str], path: Path, line: int) -> dict[str, int]:
        self.header[:] = map(plain_text, header)
        if self.missing_from(header):
            raise LookupError
        return _matches(header)

    def as_guess(self) -> Guess:
        found = {ours: self.header[at] for ours, at in _matches(self.header).items()}
        others = [name for name in self.header if name and name not in found.values()]
        return Guess({ours: found.get(ours) for ours in _USUAL_NAMES}, others)


def _matches(header: Sequence[str]) -> dict[str, int]:
    """A usual name, or else a header that starts with one, as Outcome_pts does."""
    keys = [re.sub(r"[\W_]", "", header_key(cell)) for cell in header]
    found = {}
    for ours, names in _USUAL_NAMES.items():
        exact = [keys.index(name) for name in names.split() if name in keys]
        starts = tuple(names.split()[:3]) if ours in ("participant", *NEEDED) else ()
        alike = [
            at
            for at, key in enumerate(keys)
            if key.startswith(starts) and not key.endswith(("rt", "time"))
        ]
        if exact or len(alike) == 1:
            found[ours] = (exact or alike)[0]
    return found


def guess(path: Path, encoding: str) -> Guess:
    """Only of the columns, if that of the choices or of the rewards is not recognised."""
    wanted, problems = _ByUsualNames({}, set()), Problems()
    try:
        cells = read_plain_table(path, wanted, problems, encoding)
    except LookupError:
        return wanted.as_guess()
    problems.raise_if_any()
    reward, choices = _rewards(cells), cells.columns["choice"]
    is_paid = np.bincount(choices.codes, ~np.isnan(reward)) > 0
    labels = {label_key(text): plain_text(text) for text in choices.texts}
    paid = {label_key(text) for text, was in zip(choices.texts, is_paid, strict=True) if was}
    arms = paid - BLANKS - _WORDS_FOR_MISSED
    reward = reward[np.isin([label_key(text) for text in choices.texts], list(arms))[choices.codes]]
    if len(arms) < 2 or not np.nansum(np.abs(reward)):
        raise DataError(f"{path}: found no two arms with rewards. Run init without the file.")
    unit = 1 if 0.2 < np.nanmax(np.abs(reward)) <= 2 else _round(np.nanmean(np.abs(reward)), 1)
    return replace(
        wanted.as_guess(),
        arms=_in_order({key: labels[key] for key in arms}),
        missed=[labels[key] for key in sorted(labels.keys() - arms - BLANKS)],
        reward_unit=unit,
        mean_reward=round(float(np.nanmean(reward)) / unit, 2),
        reward_sd=_round(np.nanstd(reward) / unit, 1) or 0.5,
    )


def _rewards(cells: Cells) -> Floats:
    column, parse = cells.columns["reward"], number_parser(cells, "reward", None)
    values = np.full(len(column.texts), np.nan)
    for code, text in enumerate(column.texts):
        with suppress(CellError):  # `check` will say what is wrong with it
            values[code] = parse(text)
    return np.asarray(values[column.codes])


def _in_order(arms: dict[str, str]) -> list[str]:
    if not all(re.fullmatch(r"-?\d+", key) for key in arms):
        return list(by_id(arms).values())
    numbers = sorted(map(int, arms))
    has_few_gaps = numbers[0] in (0, 1) and numbers[-1] < 1.5 * len(numbers)  # arms never chosen
    return list(map(str, range(numbers[0], numbers[-1] + 1) if has_few_gaps else numbers))


def _round(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
