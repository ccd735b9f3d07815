"""The rows that were kept from every file, as compact columns of text."""

from array import array
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from choicefit.arrays import Ints, Mask
from choicefit.study.labels import BLANKS, label_key, plain_text


class Column:
    """Each distinct text is held, and later parsed, only once."""

    def __init__(self) -> None:
        self._code_of: dict[str, int] = defaultdict(count().__next__)
        self._codes = array("i")

    def append(self, text: str) -> None:
        self._codes.append(self._code_of[text])

    @property
    def texts(self) -> list[str]:
        return list(self._code_of)

    @property
    def codes(self) -> Ints:
        return np.frombuffer(self._codes, np.int32)


@dataclass
class Cells:
    """Every kept row of every file."""

    files: list[Path] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    """Each file, or each of its sheets, as a message names it."""
    file_of_row: "array[int]" = field(default_factory=lambda: array("i"))
    """In `places`."""
    lines: "array[int]" = field(default_factory=lambda: array("i"))
    columns: dict[str, Column] = field(default_factory=dict)
    separators: set[str] = field(default_factory=set)
    ignored_columns: dict[str, None] = field(default_factory=dict)
    excluded: dict[str, str] = field(default_factory=dict)
    """Participants with no kept row, and why."""
    sample: list[tuple[list[str], list[str]]] = field(default_factory=list)
    """The first rows whole, each with its file's header."""

    def blanks(self, name: str) -> Mask:
        column = self.columns[name]
        return np.array([label_key(text) in BLANKS for text in column.texts])[column.codes]

    def plain_texts(self, name: str) -> NDArray[np.object_]:
        """By row."""
        column = self.columns[name]
        texts = np.array(list(map(plain_text, column.texts)), object)
        return np.asarray(texts[column.codes])

    def place(self, row: int) -> str:
        return f"{self.places[self.file_of_row[row]]}, line {self.lines[row]}"
