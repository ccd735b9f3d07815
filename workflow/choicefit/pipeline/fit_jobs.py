"""The jobs that fit a batch. Each fit is stored as soon as it is done."""

from pathlib import Path
from typing import TYPE_CHECKING

from choicefit.files import digest, write_whole
from choicefit.fitting.records import Checks, Fit
from choicefit.pipeline.batches import Batch, Errand
from choicefit.pipeline.folders import STORE, StudyFolder
from choicefit.pipeline.plan import KINDS, Plan, Stage, fitting_program, load_trials
from choicefit.pipeline.progress import count_fits
from choicefit.pipeline.versions import check_unchanged
from choicefit.stan.run import StanError
from choicefit.trials.trials import Trials

if TYPE_CHECKING:
    from choicefit.fitting.chains import Chains


def fit_batch(folder: StudyFolder, errand: Errand, number: str) -> None:
    plan, items = Plan.read(folder.plan), Batch.read(folder.batch(errand, number)).items
    keys = folder.side_keys(errand) / number
    count_fits(folder, 0)

    def fit(plan: Plan, stage: Stage, trials: Trials, model: str) -> None:
        _ensure_stored(plan, stage, trials, model, None if errand == stage else keys)
        count_fits(folder)

    match errand:
        case "tempered":
            for who, model in items:
                fit(plan, "tempered", load_trials(folder.trials, plan, who), model)
        case "posterior":
            models = folder.read_posterior_models()
            for (who,) in items:
                for model in models:
                    fit(plan, "posterior", load_trials(folder.trials, plan, who), model)
        case "sensitivity":
            plans = {name: plan.with_scaled_priors(by) for name, by in plan.prior_factors.items()}
            for who, model, priors in items:
                fit(plans[priors], "tempered", load_trials(folder.trials, plan, who), model)
        case "recovery":
            from choicefit.pipeline.recovery_jobs import pools  # brings pandas

            pool_of = pools(folder, plan)
            for true_model, person in items:
                _, trials = pool_of[true_model].person(person)
                for model in pool_of:
                    fit(plan, "tempered", trials, model)
                fit(plan, "posterior", trials, true_model)


def _ensure_stored(
    plan: Plan, stage: Stage, trials: Trials, name: str, side_keys: Path | None
) -> None:
    """A fit that the plan does not name keeps no draws, and is listed so that prune spares it."""
    key, model = plan.key_of(stage, digest(vars(trials)), name), plan.models[name]
    keeps_draws = plan.study.fitting.keep_draws and bool(model.free) and not side_keys
    if side_keys:
        side_keys.parent.mkdir(parents=True, exist_ok=True)
        with side_keys.open("a") as file:
            print(key, file=file)
    if STORE.is_finished(key, KINDS[stage], keeps_draws):
        return
    check_unchanged(plan.versions)
    fit, peaks = _fitted(plan, stage, trials, name, seed=int(key, 16))
    if keeps_draws:
        from choicefit.fitting.draws import as_netcdf

        for peak, chains in enumerate(peaks):
            write_whole(STORE.draws_path(key, peak), as_netcdf(chains, model))
    STORE.write(key, fit)


def _fitted(
    plan: Plan, stage: Stage, trials: Trials, name: str, seed: int
) -> "tuple[Fit, list[Chains]]":
    from choicefit.fitting.fit import fit_exact, fit_posterior, fit_tempered  # slow to import

    model = plan.models[name]
    program = fitting_program(model).compiled()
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
            words = fitting_program(model).located(words)
        reason = f"ended by an error ({type(error).__name__}: {words})"
        return KINDS[stage](checks=Checks(status="failed", reason=reason)), []
