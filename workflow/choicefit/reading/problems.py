"""Gather everything that is wrong with the trial files, to report it at once."""

from collections import Counter, defaultdict

from choicefit.errors import DataError

_SHOWN_PER_KIND = 10


class Problems:
    def __init__(self) -> None:
        self._messages: dict[str, list[str]] = defaultdict(list)
        self._counts = Counter[str]()

    def add(self, kind: str, message: str) -> None:
        """`kind` is a plural, to follow "and 12 more"."""
        self._counts[kind] += 1
        if self._counts[kind] <= _SHOWN_PER_KIND:
            self._messages[kind].append(message)

    def __bool__(self) -> bool:
        return bool(self._counts)

    def raise_if_any(self, what: str = "the trials") -> None:
        lines = []
        for kind, messages in self._messages.items():
            lines += messages
            if hidden := self._counts[kind] - len(messages):
                lines.append(f"... and {hidden:,} more {kind}.")
        if lines:
            raise DataError(f"{what} cannot be used as they are.\n" + "\n".join(lines))


def quoted(cell: str) -> str:
    """Short, and with nothing that a terminal would act on."""
    return f'"{repr(cell[:60])[1:-1]}"'
