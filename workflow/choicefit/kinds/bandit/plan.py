"""Everything that decides a study's tables. Saved beside them, it is the study's record."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np

from choicefit.files import checksum, digest
from choicefit.fitting.density import model_data
from choicefit.fitting.records import Fit, PosteriorFit, Record, TemperedFit
from choicefit.fitting.store import FORMAT_VERSION, METHOD_REVISION, SEPARATE_REVISION
from choicefit.jobs.work import Need
from choicefit.kinds.bandit.programs import program_of
from choicefit.kinds.bandit.study.checked import Study
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.kinds.bandit.trials.trials import Trials, columns_seen
from choicefit.limits import FEWEST_POOLED
from choicefit.pooling.design import Covariate, Design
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
    columns: dict[str, str] = {}  # noqa: RUF012
    """The digest of each further column. Only those that a model sees enter its fit's key."""

    @classmethod
    def of(cls, trials: Trials, first_row: int = 0) -> Self:
        seen_by_all = vars(trials) | {"columns": [trials.cue, trials.forgone]}
        return cls(
            n_trials=trials.n_scored,
            rows=(first_row, first_row + len(trials.step)),
            digest=digest(seen_by_all),
            chance=trials.chance,
            columns={key: digest(values) for key, values in trials.columns.items()},
        )


def digested(people: Mapping[str, Trials]) -> dict[str, Person]:
    return {who: Person.of(trials) for who, trials in people.items()}


class Pool(NamedTuple):
    """A pooled fit's key, and its people in its own order. Neither depends on their ids."""

    key: str
    design: Design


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
    labels: dict[str, list[str]] = {}  # noqa: RUF012
    """Of the cue, and of each column by which a parameter varies, in the order of their numbers."""
    covariates: list[Covariate] = []  # noqa: RUF012
    stages: int = 1
    trial_counts: dict[str, int] = {}  # noqa: RUF012
    """Of those that were missed, forced, or gave no feedback."""
    about_world: str = ""
    """Without stated payoffs: how they were estimated, or why they were not."""

    @classmethod
    def of(cls, study: Study, dataset: Dataset) -> Self:
        file = study.file
        people, start, everyone = {}, 0, list(dataset.participants.values())
        for who, trials in dataset.participants.items():
            people[who] = Person.of(trials, start)
            start += len(trials.step)
        models = {name: model.with_labels(dataset.labels) for name, model in study.models.items()}
        return cls(
            store_format=FORMAT_VERSION,
            method_revision=METHOD_REVISION,
            versions=versions(),
            study=file,
            data_sha256={str(path): checksum(path) for path in dataset.files + dataset.other_files},
            models=models,
            model_digests={name: model_digest(each, file) for name, each in models.items()},
            participants=people,
            excluded=dataset.excluded,
            identities=dataset.identities,
            labels=dataset.labels,
            covariates=dataset.covariates,
            stages=everyone[0].stages,
            trial_counts={
                "missed": dataset.missed_trials,
                "forced": sum(len(own.step) - own.n_scored for own in everyone),
                "no feedback": sum(int(np.isnan(own.reward).sum()) for own in everyone),
            },
            about_world=dataset.about_world,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def as_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode()

    def _with_scaled_priors(self, factor: float) -> Self:
        models = {name: model.with_scaled_priors(factor) for name, model in self.models.items()}
        digests = {name: model_digest(model, self.study) for name, model in models.items()}
        return self.model_copy(update={"models": models, "model_digests": digests})

    @property
    def by_scaled_priors(self) -> dict[str, Self]:
        """For the target sensitivity."""
        factor, plan = self.study.comparison.prior_factor, self.without_draws()
        return {
            "narrower": plan._with_scaled_priors(1 / factor),
            "wider": plan._with_scaled_priors(factor),
        }

    @property
    def recovered_models(self) -> list[str]:
        asked = self.study.recovery.models
        return [name for name in self.models if name in asked or not asked]

    @cached_property
    def design(self) -> Design | None:
        """None where there are too few people to pool."""
        identities = {key: self.identity(key) for key in self.participants}
        design = Design.of(identities, self.covariates, self.study.correlations)
        smallest = min(Counter(condition for _, condition in identities.values()).values())
        is_enough = len(design.people) >= FEWEST_POOLED and smallest > 1
        return design if self.study.data and is_enough else None

    @property
    def pooled_models(self) -> list[str]:
        return list(self.models) if self.design else []

    def without_draws(self) -> Self:
        """For the fits of sensitivity and recovery, whose draws no table lists."""
        fitting = self.study.fitting.model_copy(update={"keep_draws": False})
        return self.model_copy(update={"study": self.study.model_copy(update={"fitting": fitting})})

    def keeps_draws(self, model: str) -> bool:
        return self.study.fitting.keep_draws and bool(self.models[model].free)

    def need(self, model: str) -> Need:
        return "with-draws" if self.keeps_draws(model) else "fit"

    def posterior_models(self, winner: str | None) -> list[str]:
        asked = self.study.fitting.posterior
        named = asked if isinstance(asked, list) else []
        return [model for model in self.models if asked == "all" or model in (winner, *named)]

    def identity(self, key: str) -> tuple[str, str]:
        """The id and the condition, which may be empty."""
        return self.identities.get(key, (key, ""))

    def id_of(self, key: str) -> str:
        return self.identity(key)[0]

    def key(self, stage: Stage | Literal["peaks"], who: str, model: str) -> str:
        """Holds no name, so that renaming or reordering refits nothing."""
        return self.key_of(stage, self.participants[who], model)

    def key_of(self, stage: Stage | Literal["peaks"], person: Person, model: str) -> str:
        further = [person.columns[key] for key in columns_seen(self.models[model])]
        return digest([stage, person.digest, self.model_digests[model], *further])

    def pool(self, model: str) -> Pool:
        assert self.design, "only pooled_models get this far"
        return self.pool_of(self.participants, self.design, model)

    def pool_of(self, people: Mapping[str, Person], design: Design, model: str) -> Pool:
        contents = {
            who: (
                [self.key_of("peaks", people[key], model) for key in keys.values()],
                list(keys),
                [each.values[who] for each in design.covariates],
            )
            for who, keys in design.people.items()
        }
        design = design.in_order(sorted(contents, key=contents.__getitem__))
        parts: list[object] = ["pooled", [key for who in design.people for key in contents[who][0]]]
        if self.method_revision > 6:  # an earlier record must still lead to its fit
            parts.append(self.method_revision)
        if design.factors or design.correlations:
            names = [(each.name, each.labels) for each in design.factors]
            parts += [[contents[who][1:] for who in design.people], names, design.correlations]
        if columns := list(self.models[model].vary.values()):
            parts.append(columns)
        return Pool(digest(parts), design)


def model_digest(model: SubModel, study: StudyFile) -> str:
    method = [SEPARATE_REVISION, program_of(model).source, cmdstan_version()]
    settings = [study.fitting.effort.model_dump_json(), str(study.seed)]
    return digest([model.free, model_data(model), method, settings])
