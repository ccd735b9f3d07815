"""Counts, lists and suggestions inside a sentence."""

import difflib
import sys
from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 6) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def named_people(ids: Sequence[str]) -> str:
    """An id that is a number would otherwise read as a count."""
    return f"participant{'' if len(ids) == 1 else 's'} {listed(ids)}"


def suggestion(word: str, options: Iterable[str]) -> str:
    options = list(options)
    if close := difflib.get_close_matches(word.casefold(), options, n=1, cutoff=0.72):
        return f'Did you mean "{close[0]}"?'
    return f"Use one of: {', '.join(options)}."


def show(text: str) -> None:
    """Print in UTF-8, whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.flush()
