"""Which rows are fitted together: a participant's, or those of one of their conditions."""

import re
from collections.abc import Iterable

import numpy as np

from choicefit.errors import DataError
from choicefit.limits import MAX_CONDITIONS
from choicefit.reading.cells import Cells
from choicefit.reading.order import Rows
from choicefit.study.labels import BLANKS, label_key, plain_text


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
    return by_id(groups), by_id(identities)


def spellings(texts: Iterable[str]) -> dict[str, str]:
    """By label_key: one name for "Drug" and "drug", whatever the order of the rows."""
    spelling: dict[str, str] = {}
    for text in sorted(map(plain_text, texts), key=lambda text: (len(text), text)):
        spelling.setdefault(label_key(text), text)
    return spelling


def in_natural_order(spelling: dict[str, str]) -> dict[str, str]:
    """Numbers sort by size, and text as ids do."""
    try:
        order = sorted(by_id(spelling), key=lambda key: float(key.replace(",", ".")))
    except ValueError:
        return by_id(spelling)
    return {key: spelling[key] for key in order}


def in_order_of_conditions(names: Iterable[str]) -> list[str]:
    """As a covariate's labels are, so that the first is the reference."""
    return list(in_natural_order({label_key(name): name for name in names}).values())


def condition_names(texts: list[str]) -> tuple[list[str], list[int]]:
    spelling = spellings(texts)
    if len(spelling) > MAX_CONDITIONS:
        raise DataError(
            f"data.columns.condition: has {len(spelling):,} values, and the limit is "
            f"{MAX_CONDITIONS}. Check that it names the right column."
        )
    return list(spelling.values()), [list(spelling).index(label_key(text)) for text in texts]


def by_id[Value](people: dict[str, Value]) -> dict[str, Value]:
    """With p2 before p10."""

    def natural(who: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(40), who), who

    return {who: people[who] for who in sorted(people, key=natural)}
