"""Work out what a run has to do. Nothing here writes anything."""

import os
import pkgutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import orjson

from choicefit.errors import StudyError
from choicefit.files import RESULTS, sha256
from choicefit.fitting.store import STORE
from choicefit.jobs.job import Job, Machine
from choicefit.jobs.kind import Kind, Planner, kind_named_in, kinds
from choicefit.manifest import FIT_KEYS, Manifest
from choicefit.pipeline.ownership import check_owner
from choicefit.study.yaml_file import read_keys
from choicefit.words import suggestion


@dataclass(frozen=True)
class OpenStudy:
    path: Path
    """Of the study file, from the working directory."""
    kind: Kind
    planner: Planner

    @property
    def folder(self) -> Path:
        return RESULTS / self.planner.file.name


@dataclass(frozen=True)
class RunPlan:
    study: OpenStudy
    machine: Machine
    record: bytes
    parts: set[str]
    jobs: list[Job]
    """Empty where the published results are current."""


def open_study(path: Path, overrides: Mapping[str, object]) -> OpenStudy:
    """`overrides` replace top-level keys, as Snakemake's --config does."""
    if not isinstance(overrides.get("name", ""), str):
        raise StudyError("--config name: Snakemake read it as a number. Start it with a letter.")
    relative = Path(os.path.relpath(path))
    shown = min(path, relative, key=lambda each: len(str(each)))
    keys, known = read_keys(shown) | dict(overrides), kinds()
    name = kind_named_in(keys)
    if name not in known:
        raise StudyError(
            f'{shown}, kind: "{name}" is not a kind of study. {suggestion(name, known)}'
        )
    planner = pkgutil.resolve_name(known[name].planner).of(keys, str(shown))
    return OpenStudy(relative, known[name], planner)


def plan_run(study: OpenStudy, targets: Collection[str], machine: Machine) -> RunPlan:
    """Whether there is work rests on content alone, not on times or on Snakemake's own record."""
    if unknown := set(targets) - {"all", *study.kind.targets}:
        raise StudyError(f"a {study.kind.name} study has no target {min(unknown)}.")
    parts, record = study.planner.parts(targets), study.planner.record()
    check_owner(study.folder, study.path, record)
    published = Manifest.read(study.folder)
    is_current = published and published.files["record.json"] == sha256(record)
    if published and (is_current or _is_same_study(study.folder / "record.json", record)):
        if is_current and parts <= set(published.parts) and _is_whole(published, study.folder):
            return RunPlan(study, machine, record, parts, [])
        parts |= set(published.parts)  # it keeps what it was asked for earlier
    return RunPlan(study, machine, record, parts, study.planner.jobs(parts, machine))


def _is_same_study(published: Path, record: bytes) -> bool:
    """Though a file may have been saved again, or the software upgraded."""
    incidental = dict.fromkeys(["data_sha256", "versions", "method_revision"])
    try:
        old, new = (orjson.loads(each) | incidental for each in (published.read_bytes(), record))
    except (FileNotFoundError, ValueError, TypeError):
        return False
    return bool(old == new)


def _is_whole(published: Manifest, folder: Path) -> bool:
    if len(published.unchanged(folder)) < len(published.files):
        return False
    lines = map(str.split, (folder / FIT_KEYS).read_text().splitlines())
    return all(
        "cache" in need or STORE.is_finished(key, "with-draws" in need) for key, *need in lines
    )
