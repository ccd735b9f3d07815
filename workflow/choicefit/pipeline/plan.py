"""Everything that decides a study's tables. Saved beside them, it is the study's record."""

import platform
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Literal, Self

import numpy as np

from choicefit.files import digest
from choicefit.fitting.records import Fit, PosteriorFit, Record, TemperedFit
from choicefit.fitting.store import FORMAT_VERSION, METHOD_REVISION
from choicefit.stan.build import cmdstan_version, source_text
from choicefit.study.load import Study
from choicefit.study.schema import StudyFile
from choicefit.study.submodel import SubModel
from choicefit.trials.dataset import Dataset
from choicefit.trials.sources import checksum
from choicefit.trials.trials import Trials

Stage = Literal["tempered", "posterior"]
KINDS: dict[Stage, type[Fit]] = {"tempered": TemperedFit, "posterior": PosteriorFit}

_LIBRARIES = ("snakemake", "cmdstanpy", "arviz-stats", "numpy", "scipy", "pandas")
_ROW = np.dtype([("step", "i4"), ("choice", "i4"), ("reward", "f8"), ("scored", "i4")])


class Person(Record):
    n_trials: int
    rows: tuple[int, int]
    """Where their trials start and stop in the run's table of trials."""
    digest: str


class Plan(Record):
    store_format: int
    method_revision: int
    versions: dict[str, str]
    study: StudyFile
    """The study file with its defaults filled in."""
    data_sha256: dict[str, str]
    models: dict[str, SubModel]
    model_digests: dict[str, str]
    participants: dict[str, Person]
    excluded: dict[str, str]

    @classmethod
    def of(cls, study: Study, dataset: Dataset) -> Self:
        file, cmdstan = study.file, cmdstan_version()
        method = [
            METHOD_REVISION,
            source_text("fit"),
            cmdstan,
            file.fitting.effort.model_dump_json(),
        ]
        people, start = {}, 0
        for who, trials in dataset.participants.items():
            rows = (start, start := start + len(trials.step))
            people[who] = Person(n_trials=trials.n_scored, rows=rows, digest=digest(vars(trials)))
        return cls(
            store_format=FORMAT_VERSION,
            method_revision=METHOD_REVISION,
            versions={
                "choicefit": own_version(),
                "python": platform.python_version(),
                "cmdstan": cmdstan,
                **{library: version(library) for library in _LIBRARIES},
            },
            study=file,
            data_sha256={str(path): checksum(path) for path in dataset.files},
            models=study.models,
            model_digests={
                name: digest([model.model_dump(), method, str(file.seed)])
                for name, model in study.models.items()
            },
            participants=people,
            excluded=dataset.excluded,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def as_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode()

    def key(self, stage: Stage, who: str, model: str) -> str:
        """Holds no name, so that renaming or reordering refits nothing."""
        return digest([stage, self.participants[who].digest, self.model_digests[model]])

    def keys(self) -> Iterator[str]:
        for stage in KINDS:
            yield from (
                self.key(stage, who, name) for who in self.participants for name in self.models
            )


@cache
def own_version() -> str:
    """A digest of our Python and Stan."""
    code = [path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return digest([code, source_text("fit"), cmdstan_version()])[:16]


def save_trials(dataset: Dataset, path: Path) -> None:
    everyone = dataset.participants.values()
    table = np.empty(sum(len(trials.step) for trials in everyone), _ROW)
    for name in _ROW.names or ():
        table[name] = np.concatenate([getattr(trials, name) for trials in everyone])
    np.save(path, table)


def load_trials(path: Path, person: Person, file: StudyFile) -> Trials:
    rows = np.load(path, mmap_mode="r")[slice(*person.rows)]
    columns = {name: np.array(rows[name]) for name in _ROW.names or ()}
    return Trials(len(file.task.arms), file.task.count_offset, **columns)
