"""Drop the stored fits that no study under results/ uses."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import orjson

from choicefit.errors import ChoicefitError
from choicefit.pipeline.folders import RESULTS, STORE, StudyFolder
from choicefit.pipeline.plan import Plan
from choicefit.pipeline.run import locked


def prune() -> str:
    """A study uses the fits of its last finished run, and of one that was interrupted."""
    stored = list(STORE.files())  # first, so that a study that starts meanwhile loses nothing
    studies = [StudyFolder(path) for path in RESULTS.glob("[!.]*") if path.is_dir()]
    used: set[str] = set()
    with ExitStack() as locks:
        for study in studies:
            locks.callback(locked(study).release)
            for path in study.side_keys("").glob("*/*"):
                used.update(path.read_text().split())
            for path in (study.record, study.plan):
                try:
                    used.update(_keys(path) if path.exists() else ())
                except (ValueError, LookupError):
                    raise ChoicefitError(
                        f"{path} is damaged, so nothing was dropped. Run that study again first."
                    ) from None
        unused = [path for key, path in stored if key not in used]
        for path in unused:
            path.unlink(missing_ok=True)
    dropped = sum(path.suffix == ".json" for path in unused)
    return f"Dropped {dropped:,} stored fits that no study uses."


def _keys(record: Path) -> Iterable[str]:
    """Only a bandit study stores fits."""
    kind = orjson.loads(record.read_bytes())["study"].get("kind", "bandit")
    return Plan.read(record).keys() if kind == "bandit" else ()
