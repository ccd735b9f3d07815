"""Plain text for the terminal."""

import textwrap
from collections.abc import Iterable, Mapping

from choicefit.files import RESULTS
from choicefit.study.common import NamedStudy


def title(study: NamedStudy) -> str:
    return f"Study {study.name} (SIMULATED data)" if study.is_simulated else f"Study {study.name}"


def aligned(grid: Mapping[str, list[str]]) -> str:
    """The first column to the left, and the others to the right."""
    lines = [tuple(grid), *zip(*grid.values(), strict=True)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip()
        for line in lines
    )


def wrapped(paragraph: str) -> str:
    return textwrap.fill(paragraph, 100)


def where_files_are(study: NamedStudy) -> str:
    return f"The tables are in {RESULTS / study.name}/, and report.html there shows them."


def bullets(sentences: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(sentence, 100, initial_indent="- ", subsequent_indent="  ")
        for sentence in sentences
    )


def page(sections: Iterable[str]) -> str:
    """Control characters in an id or a name are shown as ?, not passed to the terminal."""
    text = "\n\n".join(filter(None, sections))
    return "".join(c if c == "\n" or c.isprintable() else "?" for c in text)
