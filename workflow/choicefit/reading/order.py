"""Put one participant's rows in the order of play, or say why that order is not known."""

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Ints
from choicefit.reading.cells import Cells
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.values import Values

Rows = NDArray[np.intp]


def in_order_of_play(
    who: str, rows: Rows, cells: Cells, values: Values, resets: bool, problems: Problems
) -> Rows:
    """`rows` are in the order of the files. With resets, the order of blocks is immaterial."""
    block, trial = values.block[rows], values.trial[rows]
    _note_repeats(who, rows, cells, values, problems)
    several_files = cells.file_of_row[rows[0]] != cells.file_of_row[rows[-1]]

    def unknown(reason: str, remedy: str) -> None:
        where = f"{cells.place(rows[0])}: participant {quoted(who)}"
        problems.add("people whose order of play is unclear", f"{where} {reason}. {remedy}.")

    if several_files and "trial" not in cells.columns:
        unknown("is in several files, with no trial numbers", "Number the trials")
    if len(np.unique(trial)) == len(trial):  # numbers run on across blocks
        rows = rows[trial.argsort()]
        if resets and not _are_together(values.block[rows]):
            unknown(
                "returns to an earlier block, so it is unclear where learning starts afresh",
                "Give each block its own label",
            )
        return rows

    _, first_rows, inverse = np.unique(block, return_index=True, return_inverse=True)
    as_filed = np.lexsort((trial, first_rows[inverse]))
    file_shows_order = not several_files and bool((np.diff(as_filed) == 1).all())
    number = values.block_number[rows]
    if resets:
        return rows[as_filed]
    if np.isnan(number).any():
        if not file_shows_order:
            unknown(
                "has blocks with text labels, and the rows do not show which came first",
                "Number the blocks, or put the rows in one file in the order of play",
            )
        return rows[as_filed]
    if file_shows_order and (np.diff(number) < 0).any():
        unknown(
            "has blocks whose order in the file is not that of their numbers",
            "Sort the rows by block, or renumber the blocks in the order of play",
        )
    return rows[np.lexsort((trial, number))]


def blocks_of(rows: Rows, values: Values) -> list[Rows]:
    """`rows` are in the order of play."""
    return np.split(rows, np.flatnonzero(np.diff(values.block[rows])) + 1)


def _are_together(labels: Ints) -> bool:
    return int(np.count_nonzero(np.diff(labels))) + 1 == len(np.unique(labels))


def _note_repeats(who: str, rows: Rows, cells: Cells, values: Values, problems: Problems) -> None:
    rows = rows[np.lexsort((values.trial[rows], values.block[rows]))]
    repeats = np.flatnonzero(
        (np.diff(values.trial[rows]) == 0) & (np.diff(values.block[rows]) == 0)
    )
    if len(repeats):
        first, second = rows[repeats[0]], rows[repeats[0] + 1]
        also = f", and {len(repeats) - 1:,} more" if len(repeats) > 1 else ""
        problems.add(
            "people with repeated trials",
            f"{cells.place(second)}: participant {quoted(who)} repeats trial "
            f"{values.trial[first]:.0f} of {cells.place(first)}{also}. Remove the repeats or, if "
            "the numbers restart in each block, name that column in data.columns.block, or in "
            "data.columns.condition for visits that are to be fitted separately.",
        )
