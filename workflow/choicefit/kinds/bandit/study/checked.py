"""A study file whose models are known to make sense."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from choicefit.kinds.bandit.study.models import resolved_models
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.study.validation import study_error, validated
from choicefit.study.yaml_file import read_keys


@dataclass(frozen=True)
class Study:
    file: StudyFile
    models: dict[str, SubModel]


def load_study(path: Path) -> Study:
    return checked_study(read_keys(path), str(path))


def checked_study(keys: Mapping[str, object], origin: str) -> Study:
    file = validated(StudyFile, keys, origin)
    models, problems = resolved_models(file)
    if problems:
        raise study_error(origin, problems)
    return Study(file, models)
