"""The jobs that fit a batch. Each fit is stored as soon as it is done."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from choicefit.fitting.records import Checks, Fit
from choicefit.fitting.store import STORE
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.plan import KINDS, Person, Plan, Stage
from choicefit.kinds.bandit.programs import located, program_of
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.stan.run import StanError
from choicefit.versions import check_unchanged

if TYPE_CHECKING:
    from choicefit.fitting.chains import Chains


def fit_tempered_batch(work: Work, items: list[tuple[str, str]]) -> None:
    inputs = Inputs(work)
    for who, model in _counted(work, items):
        _ensure_stored(work, inputs.plan, "tempered", inputs.trials(who), model, who)


def fit_posterior_batch(work: Work, items: list[tuple[str]]) -> None:
    inputs = Inputs(work)
    for (who,) in _counted(work, items):
        for model in inputs.posterior_models:
            _ensure_stored(work, inputs.plan, "posterior", inputs.trials(who), model, who)


def fit_sensitivity_batch(work: Work, items: list[tuple[str, str, str]]) -> None:
    inputs = Inputs(work)
    plan = inputs.plan.without_draws()
    plans = {name: plan.with_scaled_priors(factor) for name, factor in plan.prior_factors.items()}
    for who, model, priors in _counted(work, items):
        _ensure_stored(work, plans[priors], "tempered", inputs.trials(who), model, who)


def fit_recovery_batch(work: Work, items: list[tuple[str, int]]) -> None:
    from choicefit.kinds.bandit.jobs.recovery import pools  # brings pandas

    inputs = Inputs(work)
    plan, pool_of = inputs.plan.without_draws(), pools(inputs)
    for true_model, number in _counted(work, items, fits_each=len(pool_of) + 1):
        _, trials = pool_of[true_model].person(number)
        who = f"simulated{number + 1} of {true_model}"
        for model in pool_of:
            _ensure_stored(work, plan, "tempered", trials, model, who)
        _ensure_stored(work, plan, "posterior", trials, true_model, who)


def _counted[Item](work: Work, items: list[Item], fits_each: int = 1) -> Iterator[Item]:
    work.count_fits(0)  # starts the clock
    for item in items:
        yield item
        work.count_fits(fits_each)


def _ensure_stored(
    work: Work, plan: Plan, stage: Stage, trials: Trials, name: str, who: str
) -> None:
    key, keeps_draws = plan.key_of(stage, Person.of(trials), name), plan.keeps_draws(name)
    work.note_stored([key], keeps_draws)
    if STORE.is_finished(key, keeps_draws):
        return
    check_unchanged(plan.versions)
    fit, peaks = _fitted(plan, stage, trials, name, seed=int(key, 16))
    draws = None
    if keeps_draws:
        from choicefit.fitting.draws import as_netcdf

        draws = [as_netcdf(chains, plan.models[name]) for chains in peaks]
    # A fit that an error ended has no peaks. It is tried again, in case the machine was at fault.
    STORE.write(key, fit, draws, is_final=bool(fit.checks.peak_masses))
    print(f"{stage} fit of {who!r} under {name!r}: {fit.checks.status}. {fit.checks.reason}")


def _fitted(
    plan: Plan, stage: Stage, trials: Trials, name: str, seed: int
) -> "tuple[Fit, list[Chains]]":
    from choicefit.fitting.fit import fit_posterior, fit_tempered  # slow to import
    from choicefit.kinds.bandit.exact import fit_exact  # slow to import

    model = plan.models[name]
    program = program_of(model).compiled()
    method = fit_tempered if stage == "tempered" else fit_posterior
    try:
        if not model.free:
            return fit_exact(trials, model, KINDS[stage]), []
        return method(program, trials, model, plan.study.fitting.effort, seed=seed)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # one person's numerical trouble must not stop the others
        words = str(error)
        if isinstance(error, StanError):
            words = located(words, model)
        reason = f"ended by an error ({type(error).__name__}: {words})"
        return KINDS[stage](checks=Checks(status="failed", reason=reason)), []
