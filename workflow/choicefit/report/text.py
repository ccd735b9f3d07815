"""Plain text for the terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from choicefit.study.schema import StudyFile


def title(study: StudyFile) -> str:
    return f"Study {study.name}" + " (SIMULATED data)" * study.data.simulated


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column to the left, and the others to the right."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]).rstrip()
        for line in lines
    )


def bullets(sentences: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(sentence, 100, initial_indent="- ", subsequent_indent="  ")
        for sentence in sentences
    )


def page(sections: Iterable[str]) -> str:
    """Control characters in an id or a name are shown as ?, not passed to the terminal."""
    text = "\n\n".join(filter(None, sections))
    return "".join(c if c == "\n" or c.isprintable() else "?" for c in text)
