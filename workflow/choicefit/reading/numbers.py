"""Rewards as people write them: with a decimal point or comma, or as TRUE and FALSE."""

import math
import re
from collections.abc import Callable, Iterable
from functools import partial

from choicefit.study.labels import folded, label_key

MARKS = {"point": ".", "comma": ",", None: None}
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?", re.ASCII)


class AmbiguousNumberError(ValueError):
    """Its one mark could be the decimal one, or separate thousands."""


class WrongMarkError(ValueError):
    """Its decimal mark is not the one that the study file states."""


def _bare(text: str) -> str:
    """Less a sign of currency, as in -$0.25 and 0,25 €."""
    return re.sub(r"^([+-]?)[$€£¥] ?(?=.*\d)|(?<=\d) ?[$€£¥]$", r"\1", folded(text))


def decimal_mark(texts: Iterable[str], separators: set[str]) -> str | None:
    """The mark that the unambiguous numbers use, or None if that leaves it open."""
    plain = [text for text in map(_bare, texts) if not _MAYBE_THOUSANDS.fullmatch(text)]
    marks = {mark for mark in ".," if any(mark in t and _NUMBER.fullmatch(t) for t in plain)}
    # 750 beside 1.250 looks like thousands, except in a comma-separated file.
    in_doubt = ";" in separators or (
        separators & {"\t", "|"} and any(map(_NUMBER.fullmatch, plain))
    )
    if not marks and not in_doubt:
        return "."
    return marks.pop() if len(marks) == 1 else None


def parse_number(text: str, mark: str | None, mark_is_stated: bool) -> float:
    """Only the study file's word makes the mark in 1,250 a separator of thousands."""
    text = _bare(text)
    if doubtful := _MAYBE_THOUSANDS.fullmatch(text):
        if doubtful[1] != mark:
            if not mark_is_stated:
                raise AmbiguousNumberError
            text = text.replace(doubtful[1], "")
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    elif not _NUMBER.fullmatch(text) and (text := label_key(text)) not in ("0", "1"):
        raise ValueError
    elif mark_is_stated and "e" not in text and set(text) & {".", ","} - {mark}:
        raise WrongMarkError
    if not math.isfinite(number := float(text.replace(",", "."))):
        raise ValueError
    return number


def cell_parser(decimal: str | None, separator: str) -> Callable[[str], float]:
    """For one cell at a time, where the rest of its column is not known yet."""
    stated = MARKS[decimal]
    mark = stated or (None if separator in (";", "\t", "|") else ".")
    return partial(parse_number, mark=mark, mark_is_stated=bool(stated))
