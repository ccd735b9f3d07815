"""Finished fits, each in a file named by the digest of everything that decides it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import orjson

from choicefit.files import digest, to_json, write_whole
from choicefit.fitting.records import Fit, Record

FORMAT_VERSION = 2
"""Of the files. Every earlier one must still open: so far, each has only added keys."""

METHOD_REVISION = 2
"""Part of every key. Raise it with any change to Python code that can alter a fit's numbers."""


@dataclass(frozen=True)
class Store:
    folder: Path

    def read[Kind: Record](self, key: str, kind: type[Kind]) -> Kind | None:
        """None for a fit that is absent or damaged."""
        try:
            stored = orjson.loads(self._path(key).read_bytes())
            is_whole = stored["checksum"] == digest([key, stored["fit"]])
            return kind.model_validate(stored["fit"]) if is_whole else None
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None

    def write(self, key: str, fit: Fit) -> None:
        content = fit.model_dump()
        stored = {"format": FORMAT_VERSION, "checksum": digest([key, content]), "fit": content}
        write_whole(self._path(key), to_json(stored))

    def is_finished(self, key: str, kind: type[Fit], with_draws: bool) -> bool:
        """A fit that an error ended is tried again, as the machine may have been at fault."""
        fit = self.read(key, kind)
        peaks = range(len(fit.checks.peak_masses) if fit else 0)
        return bool(peaks) and not (
            with_draws and not all(self.draws_path(key, peak).exists() for peak in peaks)
        )

    def draws_path(self, key: str, peak: int) -> Path:
        return self._path(key).with_suffix(f".{peak + 1}.nc")

    def files(self) -> Iterator[tuple[str, Path]]:
        """Every file, with the key that it belongs to. Left-over parts have none."""
        for path in self.folder.glob("??/*"):
            yield path.name.partition(".")[0], path

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"
