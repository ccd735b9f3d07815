"""A results folder belongs to one study file."""

from pathlib import Path
from typing import Any

import orjson

from choicefit.errors import StudyError
from choicefit.jobs.kind import kind_named_in
from choicefit.manifest import MANIFEST, Manifest
from choicefit.pipeline.early_formats import has_lost_its_manifest


def check_owner(folder: Path, study_file: Path, record: bytes) -> None:
    """A study file may be edited, renamed or copied. It may not displace another study."""
    published = Manifest.read(folder)
    if published and Path(published.study_file).resolve() == study_file.resolve():
        return
    if not published and has_lost_its_manifest(folder):
        raise StudyError(
            f"{folder / MANIFEST} is missing or damaged, so a run could not tell the old tables "
            "from your own files. Restore it, or move that folder away. Neither refits anything."
        )
    try:
        theirs, ours = orjson.loads((folder / "record.json").read_bytes()), orjson.loads(record)
        is_copy, has_same_data = theirs["study"] == ours["study"], _have_same_data(theirs, ours)
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        if not published:
            return
        is_copy = has_same_data = False
    owner_is_there = published and Path(published.study_file).exists()
    if is_copy or (has_same_data and not owner_is_there):
        return
    owner = published.study_file if published else "a study of other data"
    raise StudyError(
        f"{folder} holds the results of {owner}, so {study_file} cannot use it. Give this study "
        "another name, or move that folder away. Neither refits anything."
    )


def owner_after_run(folder: Path, study_file: Path) -> str:
    """A copy of the study file does not take the folder over, but a renamed one does."""
    published = Manifest.read(folder)
    is_there = published and Path(published.study_file).exists()
    return published.study_file if published and is_there else str(study_file)


def _have_same_data(first: Any, second: Any) -> bool:
    """By their paths, or by their content."""
    kinds = [kind_named_in(record["study"]) for record in (first, second)]
    paths = [(record["study"].get("data") or {}).get("path") for record in (first, second)]
    contents = [set(record["data_sha256"].values()) for record in (first, second)]
    return kinds[0] == kinds[1] and (paths[0] == paths[1] or contents[0] == contents[1])
