"""When two spellings of a label, such as an arm's, mean the same."""

import re
import unicodedata

BLANKS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})
_MARK_OF_TEXT = re.compile(r"^'+(?=[=+\-@'])")
"""What keeps a spreadsheet from running a cell. Our own tables have it."""
_TRUTH = {"true": "1", "false": "0"}
_WHOLE_NUMBER = re.compile(r"\+?(-?)0*(\d+)(?:[.,]0{1,2}|\.0*)?")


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
    return _TRUTH.get(text, text)
