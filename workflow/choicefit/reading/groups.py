"""Which rows are fitted together: a participant's, or those of one of their conditions."""

import numpy as np

from choicefit.errors import DataError
from choicefit.limits import MAX_CONDITIONS
from choicefit.reading.cells import Cells
from choicefit.reading.order import Rows
from choicefit.study.labels import BLANKS, label_key, naturally_sorted, spellings


def grouped_rows(cells: Cells) -> tuple[dict[str, Rows], dict[str, tuple[str, str]]]:
    """By key, and then each key's id and condition. Without conditions, the key is the id."""
    ids, conditions = cells.columns["participant"], cells.columns.get("condition")
    names, codes = [""], ids.codes.astype(np.int64)
    if conditions:
        names, name_of_code = condition_names(conditions.texts)
        codes = codes * len(names) + np.array(name_of_code)[conditions.codes]
    distinct, counts = np.unique(codes, return_counts=True)
    parts = np.split(codes.argsort(kind="stable"), counts.cumsum()[:-1])
    groups, identities, people = {}, {}, ids.texts
    for code, rows in zip(distinct.tolist(), parts, strict=True):
        who, condition = people[code // len(names)], names[code % len(names)]
        if who and not conditions:
            groups[who] = rows
        elif who and label_key(condition) not in BLANKS:
            key = f"{who} in {condition!r}"
            groups[key], identities[key] = rows, (who, condition)
    return naturally_sorted(groups), naturally_sorted(identities)


def condition_names(texts: list[str]) -> tuple[list[str], list[int]]:
    spelling = spellings(texts)
    if len(spelling) > MAX_CONDITIONS:
        raise DataError(
            f"data.columns.condition: has {len(spelling):,} values, and the limit is "
            f"{MAX_CONDITIONS}. Check that it names the right column."
        )
    return list(spelling.values()), [list(spelling).index(label_key(text)) for text in texts]
