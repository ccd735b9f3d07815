"""Put a finished run in its results folder. Only files that are provably ours are ever deleted."""

import itertools
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from choicefit.files import to_json, write_whole
from choicefit.manifest import MANIFEST, Manifest
from choicefit.pipeline import early_formats
from choicefit.pipeline.swapping import changed_aside
from choicefit.words import listed

PREVIOUS = ".previous"
_REPORT = "report.html"


def publish(built: Path, manifest: Manifest, folder: Path) -> list[str]:
    """Returns a sentence for each thing that had to make way."""
    old = Manifest.read(folder)
    ours = old.unchanged(folder) if old else early_formats.files_of_run(folder)
    names_needed = sorted({*manifest.files, *(old.files if old else ())})
    with changed_aside(folder) as aside:
        if old and (_only_adds(old, manifest) or _matters_less(old, aside / PREVIOUS)):
            _delete(aside, ours)
        elif ours:
            _clear_previous(aside / PREVIOUS)
            _move([*ours, MANIFEST] if old else ours, aside, aside / PREVIOUS)
        renamed = list(_make_way(aside, names_needed))
        _move(manifest.files, built, aside)
        write_whole(aside / MANIFEST, to_json(manifest))
    remarks = [
        f"{folder / name} was not as choicefit wrote it, so it is kept as {folder / kept}."
        for name, kept in renamed
    ]
    if _REPORT in ours and _REPORT not in manifest.files:
        remarks.append(f"The last whole run, with its report, has moved to {folder / PREVIOUS}/.")
    elif old and _REPORT in ours and (dropped := sorted({*old.parts} - {*manifest.parts})):
        remarks.append(
            f"The study has changed, so the tables of {listed(dropped)} were not made again."
        )
    return remarks


def _only_adds(old: Manifest, new: Manifest) -> bool:
    """Whether every table stays as it is, so that there is nothing to keep."""
    tables = [name for name in old.files if name.endswith(".csv")]
    return all(new.files.get(name) == old.files[name] for name in tables)


def _matters_less(old: Manifest, previous: Path) -> bool:
    """A first look has no report, and never displaces a run that has one."""
    return _REPORT not in old.files and (previous / _REPORT).exists()


def _clear_previous(previous: Path) -> None:
    if manifest := Manifest.read(previous):
        _delete(previous, [*manifest.unchanged(previous), MANIFEST])
    with suppress(OSError):
        previous.rmdir()
    if os.path.lexists(previous):
        _rename_to_keep(previous)


def _make_way(folder: Path, names: Iterable[str]) -> Iterator[tuple[Path, Path]]:
    """Rename whatever stands at these names, or in the way of their folders."""
    for name in map(Path, names):
        obstacle = name if (folder / name.parent).is_dir() else name.parent
        if os.path.lexists(folder / obstacle):
            yield obstacle, _rename_to_keep(folder / obstacle).relative_to(folder)


def _rename_to_keep(path: Path) -> Path:
    endings = itertools.chain(["kept"], (f"kept{number}" for number in itertools.count(2)))
    names = (path.with_name(f"{path.stem}.{ending}{path.suffix}") for ending in endings)
    return path.rename(next(name for name in names if not os.path.lexists(name)))


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source / name, target / name)
        _drop_empty_parent(source, name)


def _delete(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
        _drop_empty_parent(folder, name)


def _drop_empty_parent(folder: Path, name: str) -> None:
    if (parent := (folder / name).parent) != folder:
        with suppress(OSError):
            parent.rmdir()
