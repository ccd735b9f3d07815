"""Drop the stored fits that no results under results/ rest on."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from choicefit.errors import ChoicefitError
from choicefit.files import RESULTS, checksum
from choicefit.fitting.store import STORE
from choicefit.jobs.work import WORK, Work
from choicefit.manifest import FIT_KEYS, MANIFEST, Manifest
from choicefit.pipeline import early_formats
from choicefit.pipeline.run import locked


def prune(is_dry_run: bool = False) -> str:
    """Results count wherever they are: published, previous, archived or unfinished."""
    stored = list(STORE.files())  # first, so that a study that starts meanwhile loses nothing
    with ExitStack() as locks:
        if not is_dry_run:
            for lock in WORK.glob("*/lock"):
                locks.enter_context(locked(lock.parent))
        used = {line.split()[0] for run in WORK.glob("*/*/") for line in Work(run).noted() if line}
        for folder in _folders():
            used.update(_keys(folder))
        unused = [path for key, path in stored if key not in used]
        count = sum(path.suffix == ".json" for path in unused)
        if is_dry_run:
            return f"Would drop {count:,} stored fits that no study uses."
        for path in unused:
            path.unlink(missing_ok=True)
    return f"Dropped {count:,} stored fits that no study uses."


def _folders() -> Iterator[Path]:
    """At any depth and through links, once each."""

    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise ChoicefitError(f"{error.filename} cannot be read, so nothing was dropped.")

    seen = {STORE.folder.resolve(), WORK.resolve()}
    for folder, subfolders, _ in RESULTS.walk(on_error=refuse, follow_symlinks=True):
        if folder.resolve() in seen:
            subfolders.clear()
        else:
            seen.add(folder.resolve())
            yield folder


def _keys(folder: Path) -> list[str]:
    try:
        if not (folder / MANIFEST).exists() and not early_formats.has_lost_its_manifest(folder):
            records = early_formats.records(folder)
            return [key for record in records for key in early_formats.stored_keys(record)]
        manifest = Manifest.read(folder)
        if manifest and checksum(folder / FIT_KEYS) == manifest.files[FIT_KEYS]:
            return (folder / FIT_KEYS).read_text().split()
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        pass
    raise ChoicefitError(
        f"{folder} has results whose hidden files are missing or damaged, so nothing was dropped. "
        f"Restore those files, or move the folder out of {RESULTS}/."
    )
