"""Everything that decides a study's tables. Saved beside them, it is the study's record."""

from pathlib import Path
from typing import Literal, Self

from choicefit.files import checksum, digest
from choicefit.fitting.density import model_data
from choicefit.fitting.records import Fit, PosteriorFit, Record, TemperedFit
from choicefit.fitting.store import FORMAT_VERSION, METHOD_REVISION
from choicefit.kinds.bandit.programs import fitting_program
from choicefit.kinds.bandit.study.checked import Study
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.stan.cmdstan import cmdstan_version
from choicefit.versions import versions

Stage = Literal["tempered", "posterior"]
KINDS: dict[Stage, type[Fit]] = {"tempered": TemperedFit, "posterior": PosteriorFit}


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

    def without_draws(self) -> Self:
        """For the fits of sensitivity and recovery, whose draws no table lists."""
        fitting = self.study.fitting.model_copy(update={"keep_draws": False})
        return self.model_copy(update={"study": self.study.model_copy(update={"fitting": fitting})})

    def keeps_draws(self, model: str) -> bool:
        return self.study.fitting.keep_draws and bool(self.models[model].free)

    def posterior_models(self, winner: str | None) -> list[str]:
        asked = self.study.fitting.posterior
        named = asked if isinstance(asked, list) else []
        return [model for model in self.models if asked == "all" or model in (winner, *named)]

    def id_of(self, key: str) -> str:
        return self.identities[key][0] if self.identities else key

    def key(self, stage: Stage, who: str, model: str) -> str:
        """Holds no name, so that renaming or reordering refits nothing."""
        return self.key_of(stage, self.participants[who].digest, model)

    def key_of(self, stage: Stage, trials_digest: str, model: str) -> str:
        return digest([stage, trials_digest, self.model_digests[model]])


def model_digest(model: SubModel, study: StudyFile) -> str:
    method = [METHOD_REVISION, fitting_program(model).source, cmdstan_version()]
    settings = [study.fitting.effort.model_dump_json(), str(study.seed)]
    return digest([model.free, model_data(model), method, settings])
