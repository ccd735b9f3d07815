"""Finished fits, each in a file named by the digest of everything that decides it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from choicefit.files import RESULTS, checksum, digest, sha256, to_json, write_whole
from choicefit.fitting.records import Record

FORMAT_VERSION = 4
"""Of the files. Every earlier one must still open: so far, each has only added keys."""

METHOD_REVISION = 7
"""Raise it with any change to Python code that can alter a fit's numbers."""

SEPARATE_REVISION = 6
"""The last one that could alter more than pooled fits. Raising it refits everything."""


@dataclass(frozen=True)
class Store:
    folder: Path

    def read[Kind: Record](self, key: str, kind: type[Kind]) -> Kind | None:
        """None for a fit that is absent or damaged."""
        stored = self._entry(key)
        return kind.model_validate(stored["fit"]) if stored else None

    def write(
        self, key: str, fit: Record, draws: Iterable[bytes] | None = None, *, is_final: bool = True
    ) -> None:
        """`draws`, if kept, has a NetCDF file for each peak, or for a group and each person."""
        content = fit.model_dump()
        stored = {"format": FORMAT_VERSION, "checksum": digest([key, content]), "fit": content}
        stored["is_final"] = is_final
        if draws is not None:
            stored["draws_sha256"] = checksums = []
            for at, file in enumerate(draws):
                write_whole(self.draws_path(key, at), file)
                checksums.append(sha256(file))
        write_whole(self._path(key), to_json(stored))

    def is_finished(self, key: str, with_draws: bool = False) -> bool:
        """Whether there is nothing to gain from making it again."""
        stored = self._entry(key)
        if not stored or not stored.get("is_final"):
            return False
        if not with_draws:
            return True
        return "draws_sha256" in stored and all(
            (path := self.draws_path(key, at)).is_file() and checksum(path) == expected
            for at, expected in enumerate(stored["draws_sha256"])
        )

    def draws_path(self, key: str, at: int) -> Path:
        return self._path(key).with_suffix(f".{at + 1}.nc")

    def files(self) -> Iterator[tuple[str, Path]]:
        """Every file, with the key that it belongs to. Left-over parts have none."""
        for path in self.folder.glob("??/*"):
            yield path.name.partition(".")[0], path

    def _entry(self, key: str) -> Any:
        try:
            stored = orjson.loads(self._path(key).read_bytes())
            return stored if stored["checksum"] == digest([key, stored["fit"]]) else None
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"


STORE = Store(RESULTS / ".store")
