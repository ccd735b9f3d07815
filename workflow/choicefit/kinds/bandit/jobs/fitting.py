"""Make a fit unless it is stored, and store it as soon as it is done.

The numerics are slow to import, so a batch whose fits are all stored never does.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from choicefit.errors import ChoicefitError
from choicefit.fitting.records import Checks, Fit, StoredLandscape
from choicefit.fitting.store import STORE
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.plan import KINDS, Person, Plan, Pool, Stage
from choicefit.kinds.bandit.programs import located, program_of
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.pooling.records import PooledFit
from choicefit.stan.run import StanError
from choicefit.versions import check_unchanged

if TYPE_CHECKING:
    from choicefit.fitting.chains import Chains
    from choicefit.fitting.draws import Arrays
    from choicefit.fitting.peaks import Landscape
    from choicefit.pooling.fit import Draws


class FitError(Exception):
    """Numerical trouble with one fit, which must not stop the others."""


def _by_choice(model: SubModel, trials: Trials, draws: "Arrays") -> "Arrays":
    from choicefit.kinds.bandit.play import log_liks

    agents = [
        dict(zip(draws, each, strict=True))
        for each in zip(*(own.ravel() for own in draws.values()), strict=True)
    ]
    shape = next(iter(draws.values())).shape
    return {"choice": log_liks(model, agents, trials).reshape(*shape, -1).astype("float32")}


def _pooled_files(model: SubModel, draws: "list[Draws]", people: list[Trials]) -> Iterator[bytes]:
    """The group's, and then each person's. A failed fit has none."""
    from choicefit.fitting.draws import as_netcdf

    for own, trials in zip(draws, [None, *people], strict=False):
        chain = {name: each[None] for name, each in own.items()}
        yield as_netcdf(
            posterior=chain,
            **({"log_likelihood": _by_choice(model, trials, chain)} if trials else {}),
        )


@dataclass(frozen=True)
class Fitter:
    work: Work
    plan: Plan

    def landscape(self, trials: Trials, name: str) -> "Landscape":
        from choicefit.fitting.fit import search
        from choicefit.fitting.peaks import Landscape

        key, model = self.plan.key_of("peaks", Person.of(trials), name), self.plan.models[name]
        self.work.note_stored([key], "cache")
        if (stored := STORE.read(key, StoredLandscape)) is None:
            with self._attempt(name) as program:
                stored = search(program, trials, model, int(key, 16)).stored
            STORE.write(key, stored)
        return Landscape.of(stored)

    def fit(self, stage: Stage, trials: Trials, name: str, who: str) -> None:
        person = Person.of(trials)
        key = self.plan.key_of(stage, person, name)
        if self._is_stored(key, name):
            self.work.note_stored([self.plan.key_of("peaks", person, name)], "cache")
            return
        try:
            fit, peaks = self._fitted(stage, trials, name, seed=int(key, 16))
        except FitError as error:
            fit, peaks = KINDS[stage](checks=Checks(status="failed", reason=str(error))), []
        files = None
        if self.plan.keeps_draws(name):
            from choicefit.fitting.draws import chains_as_netcdf

            model = self.plan.models[name]
            files = [
                chains_as_netcdf(each, model, partial(_by_choice, model, trials)) for each in peaks
            ]
        # A fit that an error ended has no peaks. It is tried again, as the machine may be at fault.
        STORE.write(key, fit, files, is_final=bool(fit.checks.peak_masses))
        print(f"{stage} fit of {who!r} under {name!r}: {fit.checks.status}. {fit.checks.reason}")

    def pool(self, pool: Pool, people: Mapping[str, Trials], name: str) -> None:
        key = pool.key
        if self._is_stored(key, name):
            return
        try:
            fit, draws = self._pooled(pool, people, name)
            is_final = True
        except FitError as error:
            fit, draws, is_final = PooledFit.failure(str(error), len(people)), [], False
        files = None
        if self.plan.keeps_draws(name):
            files = _pooled_files(
                self.plan.models[name], draws, [people[who] for who in pool.design.keys]
            )
        STORE.write(key, fit, files, is_final=is_final)
        print(f"pooled fit of {name!r}: {fit.group.status}. {fit.group.reason}")

    def _is_stored(self, key: str, name: str) -> bool:
        self.work.note_stored([key], self.plan.need(name))
        return STORE.is_finished(key, self.plan.keeps_draws(name))

    def _fitted(
        self, stage: Stage, trials: Trials, name: str, seed: int
    ) -> "tuple[Fit, list[Chains]]":
        from choicefit.fitting.fit import fit_posterior, fit_tempered
        from choicefit.kinds.bandit.exact import fit_exact

        model, effort = self.plan.models[name], self.plan.study.fitting.effort
        method = fit_tempered if stage == "tempered" else fit_posterior
        with self._attempt(name) as program:
            if not model.free:
                return fit_exact(trials, model, KINDS[stage]), []
            return method(program, trials, model, effort, seed, self.landscape(trials, name))

    def _pooled(
        self, pool: Pool, people: Mapping[str, Trials], name: str
    ) -> "tuple[PooledFit, list[Draws]]":
        from choicefit.fitting.density import Density
        from choicefit.kinds.bandit.exact import pool_exact
        from choicefit.pooling.fit import fit_pooled
        from choicefit.pooling.hierarchy import Hierarchy
        from choicefit.pooling.person import Likelihood

        plan, model, likelihoods = self.plan, self.plan.models[name], {}
        with self._attempt(name) as program:
            if not model.free:
                return pool_exact(people, pool.design, model), []
            for who in pool.design.keys:
                try:
                    peaks = self.landscape(people[who], name).posterior
                except FitError as error:
                    raise FitError(f"the search for the peaks of {who} was {error}") from None
                density = Density(program, people[who], model, with_prior=False)
                likelihoods[who] = Likelihood(density, peaks)
            hierarchy = Hierarchy(model.free_parameters, pool.design)
            effort, seed = plan.study.fitting.effort, int(pool.key, 16)
            return fit_pooled(likelihoods, hierarchy, effort, seed, plan.keeps_draws(name))

    @contextmanager
    def _attempt(self, name: str) -> Iterator[Path]:
        """Gives the model's program."""
        check_unchanged(self.plan.versions)
        model = self.plan.models[name]
        program = program_of(model).compiled()
        try:
            yield program
        except (OSError, MemoryError, ChoicefitError, FitError):
            raise
        except Exception as error:
            words = located(str(error), model) if isinstance(error, StanError) else error
            raise FitError(f"ended by an error ({type(error).__name__}: {words})") from None
