"""What choicefit wrote in a results folder, and for which study file. The rest is the user's."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import orjson

from choicefit.files import checksum

MANIFEST = ".manifest.json"
FIT_KEYS = ".fit-keys"
"""A line for each stored fit that the results rest on."""


@dataclass(frozen=True)
class Manifest:
    study_file: str
    """From the working directory."""
    parts: list[str]
    failure: str
    """Why the run counts as failed, if it does."""
    files: dict[str, str]
    """Each one's SHA-256, by its path within the folder."""

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if it is absent or damaged."""
        try:
            return cls(**orjson.loads((folder / MANIFEST).read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return None

    def unchanged(self, folder: Path) -> list[str]:
        """The files that are still as they were written."""
        return [
            name
            for name, expected in self.files.items()
            if (folder / name).is_file() and checksum(folder / name) == expected
        ]
