"""Change a folder so that a reader, or a crash, finds it wholly old or wholly new."""

import ctypes
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_WORKING_DIRECTORY = -100  # Linux's AT_FDCWD
_EXCHANGE = 2  # Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP


@contextmanager
def changed_aside(folder: Path) -> Iterator[Path]:
    """Gives the folder under another name, while a twin made of hard links stands in for it.

    The folder itself comes back, so the user's files, and a shell that is in it, never move.
    Its files may be renamed, added and removed, but not written to, as the twin shares them.
    """
    recover(folder)
    folder, aside = folder.resolve(), _beside(folder, "aside")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copytree(folder, aside, symlinks=True, copy_function=_link_or_copy)
    twins = _inodes(aside)
    _exchange(folder, aside)
    yield aside
    _exchange(folder, aside)
    for name, inode in _inodes(aside).items():
        if twins.get(name) != inode:  # saved by the user while the twin stood in
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (aside / name).replace(folder / name)
    _remove(aside)


def recover(folder: Path) -> None:
    """From a crash in changed_aside."""
    spare = _beside(folder, "spare")
    if spare.exists() and not folder.exists():
        spare.rename(folder.resolve())
    _remove(spare)
    _remove(_beside(folder, "aside"))


def _exchange(folder: Path, other: Path) -> None:
    system, paths = ctypes.CDLL(None), (bytes(folder), bytes(other))
    if hasattr(system, "renameat2"):
        if not system.renameat2(
            _WORKING_DIRECTORY, paths[0], _WORKING_DIRECTORY, paths[1], _EXCHANGE
        ):
            return
    elif hasattr(system, "renamex_np") and not system.renamex_np(*paths, _EXCHANGE):
        return
    _exchange_by_renames(folder, other)


def _exchange_by_renames(folder: Path, other: Path) -> None:
    """For a file system such as NFS. The folder is absent for an instant, but never mixed."""
    spare = folder.rename(_beside(folder, "spare"))
    other.rename(folder)
    spare.rename(other)


def _beside(folder: Path, role: str) -> Path:
    real = folder.resolve()
    return real.with_name(f".{real.name}.{role}")


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _inodes(folder: Path) -> dict[Path, int]:
    paths = [parent / name for parent, _, names in folder.walk() for name in names]
    return {path.relative_to(folder): path.lstat().st_ino for path in paths}


def _remove(folder: Path) -> None:
    if folder.exists():
        for parent, _, _ in folder.walk():
            parent.chmod(0o700)  # the twin of a read-only folder
        shutil.rmtree(folder)
