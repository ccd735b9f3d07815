"""The input's own columns, row by row, to go beside the regressors."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from choicefit.kinds.bandit.study.schema import BanditData
from choicefit.reading.cells import Cells
from choicefit.reading.header import header_key
from choicefit.reading.numbers import MARKS, decimal_mark, parse_number
from choicefit.reading.problems import Problems
from choicefit.reading.reader import read_cells
from choicefit.reading.sources import trial_files
from choicefit.study.labels import BLANKS, label_key

if TYPE_CHECKING:
    import pandas as pd


def own_columns(data: BanditData) -> "pd.DataFrame":
    """With those from file names and data.derive. Numbers are read whatever their decimal mark."""
    import pandas as pd  # slow to import

    cells = read_cells(trial_files(data), data, Problems(), every_cell=True)
    spelling: dict[str, str] = {}  # files may differ in a header's letter case
    derived = set(map(header_key, data.derive))

    @cache
    def names(header: tuple[str, ...]) -> list[str]:
        """A derived column comes last, and may have the name of one of the file's."""
        spelt = [spelling.setdefault(header_key(name), name) for name in header]
        n_own = len(header) - len(data.derive)
        return [
            f"underived_{name}" if at < n_own and header_key(name) in derived else name
            for at, name in enumerate(spelt)
        ]

    rows = [dict(zip(names(tuple(header)), row, strict=True)) for header, row in cells.sample]
    table = pd.DataFrame(rows, dtype="str").fillna("").drop(columns="", errors="ignore")
    return table.apply(lambda texts: texts.map(_values(texts.unique().tolist(), cells, data)))


def _values(texts: Sequence[str], cells: Cells, data: BanditData) -> dict[str, object]:
    mark = MARKS[data.decimal] or decimal_mark(texts, cells.separators)
    filled = [text for text in texts if label_key(text) not in BLANKS]
    try:
        if any(text.strip()[:1] == "0" and text.strip()[1:2].isdigit() for text in filled):
            raise ValueError  # a code such as 007
        return {text: parse_number(text, mark, bool(data.decimal)) for text in filled}
    except ValueError:
        return {text: text for text in filled}
