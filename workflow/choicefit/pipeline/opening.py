"""Open the study that a command names, and answer what needs no job.

Importing Snakemake takes longer than reading most studies, so our command line tries this first.
"""

import json
import os
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from choicefit.files import OVERRIDES_VARIABLE
from choicefit.jobs.job import Machine
from choicefit.manifest import Manifest
from choicefit.pipeline.planning import OpenStudy, open_study, plan_run
from choicefit.pipeline.run import Run
from choicefit.reading.sources import needs_download
from choicefit.words import show


def named_study(path: Path, config: Mapping[str, object]) -> OpenStudy:
    """`config` is from Snakemake's --config. Without it, the trials are read once in a process."""
    return open_study(path, {**config, **_overrides()}) if config else _opened(path.absolute())


def answered_without_jobs(path: Path, targets: Collection[str], machine: Machine) -> bool:
    """Shows what `check` found, or the summary of a run whose results are current."""
    study = named_study(path, {})
    if any(map(needs_download, study.planner.file.sources)):
        return False
    if set(targets) == {"check"}:
        show(study.planner.overview(machine))
        return True
    if not set(targets) <= {"all", *study.kind.targets} or not Manifest.read(study.folder):
        return False
    plan = plan_run(study, targets, machine)
    if not plan.jobs:
        Run(plan).finish()
    return not plan.jobs


@cache
def _opened(path: Path) -> OpenStudy:
    return open_study(path, _overrides())


def _overrides() -> dict[str, object]:
    return dict(json.loads(os.environ.get(OVERRIDES_VARIABLE, "{}")))
