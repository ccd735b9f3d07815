"""Everything that decides a study's tables. Saved beside them, it is the study's record."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

import numpy as np

from choicefit.errors import ChoicefitError
from choicefit.files import digest
from choicefit.fitting.density import model_data
from choicefit.fitting.records import Fit, PosteriorFit, Record, TemperedFit
from choicefit.fitting.store import FORMAT_VERSION, METHOD_REVISION
from choicefit.pipeline.versions import versions
from choicefit.stan.build import Program, program
from choicefit.stan.cmdstan import cmdstan_version
from choicefit.study.load import Study
from choicefit.study.schema import StudyFile
from choicefit.study.submodel import SubModel
from choicefit.trials.dataset import Dataset
from choicefit.trials.sources import checksum
from choicefit.trials.trials import Trials

Stage = Literal["tempered", "posterior"]
KINDS: dict[Stage, type[Fit]] = {"tempered": TemperedFit, "posterior": PosteriorFit}

_FIELDS: list[tuple[object, ...]] = [
    ("step", "i4"),
    ("choice", "i4"),
    ("reward", "f8"),
    ("scored", "i4"),
]


class Person(Record):
    n_trials: int
    rows: tuple[int, int]
    """Where their trials start and stop in the run's table of trials."""
    digest: str
    chance: float | None = None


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
    identities: dict[str, tuple[str, str]] = {}  # noqa: RUF012
    """With conditions, the id and the condition that each key of `participants` stands for."""

    @classmethod
    def of(cls, study: Study, dataset: Dataset) -> Self:
        file = study.file
        people, start = {}, 0
        for who, trials in dataset.participants.items():
            rows = (start, start := start + len(trials.step))
            people[who] = Person(
                n_trials=trials.n_scored,
                rows=rows,
                digest=digest(vars(trials)),
                chance=trials.chance,
            )
        return cls(
            store_format=FORMAT_VERSION,
            method_revision=METHOD_REVISION,
            versions=versions(),
            study=file,
            data_sha256={str(path): checksum(path) for path in dataset.files + dataset.other_files},
            models=study.models,
            model_digests={name: model_digest(each, file) for name, each in study.models.items()},
            participants=people,
            excluded=dataset.excluded,
            identities=dataset.identities,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def as_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode()

    def with_scaled_priors(self, factor: float) -> Self:
        models = {name: model.with_scaled_priors(factor) for name, model in self.models.items()}
        digests = {name: model_digest(model, self.study) for name, model in models.items()}
        return self.model_copy(update={"models": models, "model_digests": digests})

    @property
    def prior_factors(self) -> dict[str, float]:
        factor = self.study.comparison.prior_factor
        return {"narrower": 1 / factor, "wider": factor}

    @property
    def recovered_models(self) -> list[str]:
        asked = self.study.recovery.models
        return [name for name in self.models if name in asked or not asked]

    def id_of(self, key: str) -> str:
        return self.identities[key][0] if self.identities else key

    def key(self, stage: Stage, who: str, model: str) -> str:
        """Holds no name, so that renaming or reordering refits nothing."""
        return self.key_of(stage, self.participants[who].digest, model)

    def key_of(self, stage: Stage, trials_digest: str, model: str) -> str:
        return digest([stage, trials_digest, self.model_digests[model]])

    def keys(self) -> Iterator[str]:
        for stage in KINDS:
            yield from (
                self.key(stage, who, name) for who in self.participants for name in self.models
            )


def fitting_program(model: SubModel) -> Program:
    return program("fit" if model.free else "play", model.learner)


def programs(models: dict[str, SubModel]) -> list[Program]:
    """All that a study can need, the slowest to compile first."""
    playing = [program("play", model.learner) for model in models.values()]
    return list(dict.fromkeys([*map(fitting_program, models.values()), *playing]))


def model_digest(model: SubModel, study: StudyFile) -> str:
    method = [METHOD_REVISION, fitting_program(model).source, cmdstan_version()]
    settings = [study.fitting.effort.model_dump_json(), str(study.seed)]
    return digest([model.free, model_data(model), method, settings])


def save_trials(dataset: Dataset, path: Path) -> None:
    everyone = list(dataset.participants.values())
    width = everyone[0].offered.shape[1]
    fields = np.dtype(_FIELDS + [("offered", "i4", (width,))] * bool(width))
    table = np.empty(sum(len(trials.step) for trials in everyone), fields)
    for name in fields.names or ():
        table[name] = np.concatenate([getattr(trials, name) for trials in everyone])
    np.save(path, table)


def load_trials(path: Path, plan: Plan, who: str) -> Trials:
    person, task = plan.participants[who], plan.study.task
    rows = np.load(path, mmap_mode="r")[slice(*person.rows)]
    columns = {name: np.array(rows[name]) for name in rows.dtype.names}
    trials = Trials(len(task.arms), task.count_offset, **columns)
    # A key must describe what is fitted, even if this job has outlived its run.
    if digest(vars(trials)) != person.digest:
        raise ChoicefitError("a newer run has taken over this study, so this job has ended.")
    return trials
