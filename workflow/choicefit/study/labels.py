"""When two spellings of a label, such as an arm's, mean the same, and how labels are ordered."""

import re
import unicodedata
from collections.abc import Iterable

BLANKS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})
_MARK_OF_TEXT = re.compile(r"^'+(?=[=+\-@'])")
"""What keeps a spreadsheet from running a cell. Our own tables have it."""
_TRUTH = {"true": "1", "false": "0"}
_WHOLE_NUMBER = re.compile(r"\+?(-?)0*(\d+)(?:[.,]0{1,2}|\.0*)?")
_EXACT_NUMBER = re.compile(r"-?\d\.\d{14,17}e[+-]\d+")
"""How a derived or typed fraction is written, so that its decimal mark is never in doubt."""


def plain_text(cell: str) -> str:
    """Without stray spaces, and with one encoding for each accented letter."""
    return _MARK_OF_TEXT.sub("", unicodedata.normalize("NFC", cell.strip()))


def folded(cell: str) -> str:
    """In lower case, and with full-width digits and the like as plain ones."""
    return plain_text(unicodedata.normalize("NFKC", cell)).casefold().replace("\N{MINUS SIGN}", "-")


def label_key(cell: str) -> str:
    """One key for "3" and "3.0", for "Left" and "left", and for "TRUE" and "1"."""
    text = folded(cell)
    if number := _WHOLE_NUMBER.fullmatch(text):
        return "".join(number.groups())
    if _EXACT_NUMBER.fullmatch(text):
        return repr(float(text))
    return _TRUTH.get(text, text)


def spellings(texts: Iterable[str]) -> dict[str, str]:
    """By label_key: one name for "Drug" and "drug", whatever the order of the rows."""
    spelling: dict[str, str] = {}
    for text in sorted(map(plain_text, texts), key=lambda text: (len(text), text)):
        spelling.setdefault(label_key(text), text)
    return spelling


def in_natural_order(spelling: dict[str, str]) -> dict[str, str]:
    """Numbers sort by size, and text as ids do."""
    try:
        order = sorted(naturally_sorted(spelling), key=lambda key: float(key.replace(",", ".")))
    except ValueError:
        return naturally_sorted(spelling)
    return {key: spelling[key] for key in order}


def in_order_of_conditions(names: Iterable[str]) -> list[str]:
    """As a covariate's labels are, so that the first is the reference."""
    return list(in_natural_order({label_key(name): name for name in names}).values())


def naturally_sorted[Value](named: dict[str, Value]) -> dict[str, Value]:
    """With p2 before p10."""

    def natural(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(40), name), name

    return {name: named[name] for name in sorted(named, key=natural)}
