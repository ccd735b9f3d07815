"""The input's own columns, row by row, to go beside the regressors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from choicefit.errors import DataError
from choicefit.kinds.bandit.study.schema import BanditData, Events
from choicefit.reading.cells import Cells, read_cells
from choicefit.reading.header import header_key
from choicefit.reading.numbers import MARKS, decimal_mark, parse_number
from choicefit.reading.problems import Problems
from choicefit.reading.sources import trial_files
from choicefit.study.labels import BLANKS, label_key
from choicefit.words import listed

if TYPE_CHECKING:
    import pandas as pd


def own_columns(data: BanditData, events: Events | None) -> "pd.DataFrame":
    """A column of numbers becomes numbers, whatever its decimal mark."""
    import pandas as pd  # slow to import

    cells = read_cells(trial_files(data), data, Problems(), every_cell=True)
    rows = [dict(zip(header, row, strict=False)) for header, row in cells.sample]
    table = pd.DataFrame(rows, dtype="str").fillna("").drop(columns="", errors="ignore")
    table = table.apply(lambda texts: texts.map(_values(texts.unique().tolist(), cells, data)))
    for key, name in dict(events or {}).items():
        found = [
            own for own in table if isinstance(name, str) and header_key(own) == header_key(name)
        ]
        if isinstance(name, str) and not found:
            raise DataError(
                f'regressors.events.{key}: there is no column "{name}", only '
                f"{listed(list(table), 40)}."
            )
        if found and key != "run" and not pd.api.types.is_numeric_dtype(table[found[0]]):
            raise DataError(
                f'regressors.events.{key}: the column "{name}" must hold numbers of seconds.'
            )
    return table


def _values(texts: Sequence[str], cells: Cells, data: BanditData) -> dict[str, object]:
    mark = MARKS[data.decimal] or decimal_mark(texts, cells.separators)
    filled = [text for text in texts if label_key(text) not in BLANKS]
    try:
        if any(text.strip()[:1] == "0" and text.strip()[1:2].isdigit() for text in filled):
            raise ValueError  # a code such as 007
        return {text: parse_number(text, mark, bool(data.decimal)) for text in filled}
    except ValueError:
        return {text: text for text in filled}
