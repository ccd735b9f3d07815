"""A study's trials: read, checked and split by participant."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from choicefit.kinds.bandit.study.schema import BanditData, Task
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.columns import (
    FurtherColumns,
    column_keys,
    name_of,
    parse_further,
)
from choicefit.kinds.bandit.trials.layout import ROW, Layout
from choicefit.kinds.bandit.trials.preview import preview
from choicefit.kinds.bandit.trials.questions import Question, Reading, of_the_values
from choicefit.kinds.bandit.trials.trials import CUE, FIRST, Trials
from choicefit.kinds.bandit.trials.unused_columns import UnusedColumns
from choicefit.kinds.bandit.trials.world import World
from choicefit.pooling.design import Covariate
from choicefit.reading.cells import Cells
from choicefit.reading.groups import grouped_rows
from choicefit.reading.order import Rows, blocks_of, in_order_of_play
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.reader import read_cells
from choicefit.reading.sources import trial_files
from choicefit.reading.values import Values, choice_parser, parse_column, parse_values
from choicefit.study.labels import naturally_sorted, plain_text
from choicefit.study.trial_files import FEWEST_TRIALS

_SCALE_RANGE = (0.05, 20)  # of the largest reward, over the scale that the priors expect


@dataclass(frozen=True)
class Dataset:
    participants: dict[str, Trials]
    """Sorted by id, whatever the order of the rows."""
    excluded: dict[str, str]
    """Each with the reason."""
    files: list[Path]
    ignored_columns: list[str]
    layout: Layout
    identities: dict[str, tuple[str, str]] = field(default_factory=dict)
    """With conditions, a key of `participants` stands for this id and this condition."""
    labels: dict[str, list[str]] = field(default_factory=dict)
    """Of the cue, and of each column by which a parameter varies."""
    other_files: list[Path] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    preview: dict[str, list[str]] = field(default_factory=dict)
    world: World | None = None
    about_world: str = ""
    """Without stated payoffs: how they were estimated, or why they were not."""
    covariates: list[Covariate] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)
    """The ids in the table of covariates that are no participant's."""

    def identity(self, key: str) -> tuple[str, str]:
        """The id and the condition, which may be empty."""
        return self.identities.get(key, (key, ""))

    def without_unused_labels(self) -> Self:
        """A label that only people who were left out had would be a parameter without data."""
        people, labels = self.participants, dict(self.labels)
        for name, every in self.labels.items():
            key = f"label {name}"
            used = np.unique(np.concatenate([trials.columns[key] for trials in people.values()]))
            if len(used) < len(every):
                labels[name] = [every[int(number) - 1] for number in used]
                people = {who: trials.renumbered(key, used) for who, trials in people.items()}
        return replace(self, participants=people, labels=labels)

    @property
    def missed_trials(self) -> int:
        rows = self.layout.rows
        people = np.flatnonzero(np.isin(self.layout.people, list(self.participants)))
        return int(
            (np.isin(rows["who"], people) & (rows["place"] < 0) & (rows["stage"] == 1)).sum()
        )


def read_dataset(
    data: BanditData, task: Task, models: Collection[SubModel] = (), grouping: Collection[str] = ()
) -> Dataset:
    """With the further columns that these models see, and the labels of those in `grouping`."""
    problems, keys = Problems(), column_keys(data, models, grouping)
    headers = {name: data.columns.header_of(name) for name in map(name_of, keys)}
    cells = read_cells(trial_files(data), data, problems, headers)
    if not cells.lines:
        problems.add("empty studies", f"{cells.files[0]}: there are no trials. Check data.path.")
        problems.raise_if_any()
    second = None
    if data.columns.second:
        second = parse_column(
            cells, "second choice", choice_parser(cells, data, task), True, problems
        )
    values = parse_values(
        cells, data, task, problems, is_own=True if second is None else second != 0
    )
    further = parse_further(keys, cells, values, data, task, problems)
    _check_blocks(cells, task, problems)
    groups, identities = grouped_rows(cells)
    layout = _blank_layout(cells, values, groups)
    participants, excluded, rewarded = {}, dict(cells.excluded), {}
    for who, rows in groups.items():
        played = values.choice[rows] != 0
        n_scored = int((played & ~values.forced[rows]).sum())
        if n_scored < (data.min_trials or FEWEST_TRIALS):
            excluded[who] = f"{n_scored} scored trials, fewer than data.min_trials"
            if data.min_trials is None:
                problems.add("people with too few trials", _too_few(who, n_scored, cells, rows))
            continue
        resets = bool(task.reset_between_blocks)
        # A missed trial still shows a repeat, but only where it has a number.
        rows = rows[played | ~np.isnan(values.trial[rows])]
        rows = in_order_of_play(who, rows, cells, values, resets, problems)
        layout.rows["order"][rows] = np.arange(len(rows))
        rewarded[who] = rows = rows[values.choice[rows] != 0]
        if not problems:
            participants[who], rows = _trials(rows, values, further, task)
            layout.rows["place"][rows] = np.arange(len(rows))
            if second is not None:
                participants[who] = participants[who].with_second_choices(
                    second[rows].astype(np.int32)
                )
    if rewarded:
        _check_scale(np.concatenate([*rewarded.values()]), cells, values, task, problems)
    elif not problems:
        problems.add("empty studies", "data.min_trials leaves nobody in. Lower it.")
    problems.raise_if_any()
    ignored, reading = list(cells.ignored_columns), Reading(cells, values, rewarded, data, task)
    return Dataset(
        participants,
        naturally_sorted(excluded),
        cells.files,
        ignored,
        layout if second is None else layout.with_second_choices(),
        identities,
        further.labels
        if second is None
        else further.labels | {"cue": [FIRST, *further.labels["cue"]]},
        questions=[*of_the_values(reading), *UnusedColumns(reading).questions()],
        preview=preview(reading, further),
    )


def _blank_layout(cells: Cells, values: Values, groups: dict[str, Rows]) -> Layout:
    table = np.full(len(values.choice), -1, ROW)
    table["block"], table["trial"], table["stage"] = values.block, values.trial, 1
    for number, rows in enumerate(groups.values()):
        table["who"][rows] = number
        if "trial" not in cells.columns:
            for block in np.unique(values.block[rows]):
                within = rows[values.block[rows] == block]
                table["trial"][within] = np.arange(1, len(within) + 1)
    blocks = cells.columns["block"].texts if "block" in cells.columns else []
    labels = np.array(list(map(plain_text, blocks)), str)
    return Layout(table, np.array(list(groups), str), labels)


def _trials(rows: Rows, values: Values, further: FurtherColumns, task: Task) -> tuple[Trials, Rows]:
    """With the rows in the order that they have there."""
    blocks = [rows]
    if task.reset_between_blocks:
        blocks = blocks_of(rows, values)
        # Independent blocks go in an order of their content, so that neither their labels
        # nor their place in the file can change a fit's key, and with it the draws.
        content = (
            values.choice,
            values.reward,
            values.forced,
            values.offered,
            *further.values.values(),
        )
        blocks.sort(
            key=lambda block: [np.nan_to_num(each[block], nan=np.inf).tolist() for each in content]
        )
        rows = np.concatenate(blocks)
    trials = Trials(
        arms=len(task.arms),
        count_offset=float(task.count_offset),
        step=np.concatenate([np.arange(1, len(block) + 1, dtype=np.int32) for block in blocks]),
        choice=values.choice[rows].astype(np.int32),
        reward=values.reward[rows] / task.reward_unit + 0.0,  # adding 0 makes -0 plain 0
        scored=(~values.forced[rows]).astype(np.int32),
        offered=values.offered[rows if values.offered.size else []],
        columns={key: column[rows] for key, column in further.values.items()},
        cues=len(further.labels["cue"]) if CUE in further.values else 1,
    )
    return trials, rows


def _too_few(who: str, n_scored: int, cells: Cells, rows: Rows) -> str:
    return (
        f"{cells.place(rows[0])}: participant {quoted(who)} has {n_scored} scored trials, and "
        f"WBIC needs {FEWEST_TRIALS}. Set data.min_trials to {FEWEST_TRIALS} or more to leave "
        "such people out."
    )


def _check_blocks(cells: Cells, task: Task, problems: Problems) -> None:
    if "block" in cells.columns and task.reset_between_blocks is None:
        problems.add(
            "missing settings",
            f"task.reset_between_blocks: is required, as {cells.files[0]} has blocks. Set it to "
            "true if each block has new arms to learn, and to false if learning carries on.",
        )
    if "block" not in cells.columns and task.reset_between_blocks:
        problems.add(
            "missing settings",
            f"task.reset_between_blocks: is true, but {cells.files[0]} has no block column. Name "
            "it in data.columns.block, or remove the setting.",
        )


def _check_scale(rows: Rows, cells: Cells, values: Values, task: Task, problems: Problems) -> None:
    sizes = np.abs(values.reward[rows])
    if np.isnan(sizes).all():
        if not problems:
            problems.add(
                "scales", f"{cells.files[0]}: every reward is blank. Check data.columns.reward."
            )
        return
    row = rows[np.nanargmax(sizes)]
    largest = abs(values.reward[row])
    ratio = largest / task.reward_unit / task.prior_reward_scale
    if not largest:
        problems.add("scales", f"{cells.place(row)}: every reward is 0. Check data.columns.reward.")
    elif not _SCALE_RANGE[0] <= ratio <= _SCALE_RANGE[1]:
        unit = float(f"{largest / task.prior_reward_scale:.0e}")
        stands_alone = largest > _SCALE_RANGE[1] * sizes[sizes < largest].max(initial=0) > 0
        advice = "If it is a code for a missing reward, blank that choice. Otherwise set"
        problems.add(
            "scales",
            f"{cells.place(row)}: the largest reward, {values.reward[row]:g}, is {ratio:.3g} times "
            f"the size that the priors expect. {advice if stands_alone else 'Set'} "
            f"task.reward_unit to about {unit:g} or, if your priors are meant for this scale, "
            "state it in task.prior_reward_scale.",
        )
