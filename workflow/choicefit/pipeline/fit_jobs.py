"""The jobs that fit a batch. Each fit is stored as soon as it is done."""

import orjson

from choicefit.errors import ChoicefitError
from choicefit.files import digest, write_whole
from choicefit.fitting.records import Checks
from choicefit.pipeline.batches import missing_fits
from choicefit.pipeline.folders import STORE, StudyFolder
from choicefit.pipeline.plan import KINDS, Plan, Stage, load_trials, own_version
from choicefit.pipeline.progress import count_fits
from choicefit.stan.build import compiled


def fit_batch(folder: StudyFolder, stage: Stage, number: str) -> None:
    plan = Plan.read(folder.plan)
    batch = orjson.loads(folder.batch(stage, number).read_bytes())
    if stage == "posterior":
        models = folder.read_posterior_models()
        batch = [(who, model) for who in batch for model in models]
    count_fits(folder, 0)
    for who, model in batch:
        if missing_fits(plan, stage, [who], [model]):
            _fit_and_store(folder, plan, stage, who, model)
        count_fits(folder)


def _fit_and_store(folder: StudyFolder, plan: Plan, stage: Stage, who: str, name: str) -> None:
    from choicefit.fitting.fit import fit_posterior, fit_tempered  # a second to import

    key, model, settings = plan.key(stage, who, name), plan.models[name], plan.study.fitting
    trials = load_trials(folder.trials, plan.participants[who], plan.study)
    # The key must describe what is fitted, even if this job has outlived its run.
    if digest(vars(trials)) != plan.participants[who].digest:
        raise ChoicefitError("a newer run has taken over this study, so this job has ended.")
    if own_version() != plan.versions["choicefit"]:
        raise ChoicefitError("choicefit's own code changed during the run. Run the study again.")
    method = fit_tempered if stage == "tempered" else fit_posterior
    try:
        fit, peaks = method(compiled("fit"), trials, model, settings.effort, seed=int(key, 16))
    except (OSError, MemoryError):
        raise
    except Exception as error:  # one person's numerical trouble must not stop the others
        reason = f"ended by an error ({type(error).__name__}: {error})"
        fit, peaks = KINDS[stage](checks=Checks(status="failed", reason=reason)), []
    if settings.keep_draws:
        from choicefit.fitting.draws import as_netcdf

        for peak, chains in enumerate(peaks):
            write_whole(STORE.draws_path(key, peak), as_netcdf(chains, model))
    STORE.write(key, fit)
