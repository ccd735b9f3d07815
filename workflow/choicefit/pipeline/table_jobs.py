"""The jobs that turn stored fits into a study's tables."""

import pandas as pd

from choicefit.comparison.comparison import Comparison, compare
from choicefit.comparison.estimates import demonstrator_table, estimates_table
from choicefit.errors import ChoicefitError
from choicefit.files import to_json, write_whole
from choicefit.fitting.records import Fit, PosteriorFit, TemperedFit
from choicefit.pipeline.batches import posterior_models
from choicefit.pipeline.folders import COMPARISON_TABLES, ESTIMATE_TABLES, STORE, StudyFolder
from choicefit.pipeline.plan import Plan, Stage
from choicefit.report.summary import summary
from choicefit.report.tables import write_table


def compare_models(folder: StudyFolder) -> None:
    plan = Plan.read(folder.plan)
    comparison = _comparison(plan, _stored(plan, "tempered", TemperedFit, list(plan.models)))
    for name, path in zip(COMPARISON_TABLES, folder.tables(*COMPARISON_TABLES), strict=True):
        write_table(path, getattr(comparison, name))
    write_whole(folder.posterior_models, to_json(posterior_models(plan, comparison.winner)))


def estimate_parameters(folder: StudyFolder) -> None:
    plan = Plan.read(folder.plan)
    tempered = _stored(plan, "tempered", TemperedFit, list(plan.models))
    models = folder.read_posterior_models()
    posterior = _stored(plan, "posterior", PosteriorFit, models)
    comparison = _comparison(plan, tempered)
    estimates = estimates_table(plan.models, tempered, posterior)
    demonstrator = demonstrator_table(
        plan.models, comparison, estimates, plan.study.task.reward_unit
    )
    for path, table in zip(folder.tables(*ESTIMATE_TABLES), (estimates, demonstrator), strict=True):
        write_table(path, table)
    if plan.study.fitting.keep_draws:
        index = [*_draws(plan, "tempered", tempered), *_draws(plan, "posterior", posterior)]
        columns = ["participant", "model", "stage", "peak", "mass", "file"]
        write_table(folder.tables("draws")[0], pd.DataFrame(index, columns=columns))
    text = summary(plan.study, comparison, demonstrator, posterior, folder.path)
    write_whole(folder.summary, text.encode())
    write_whole(folder.record, plan.as_json())  # last: it says that the rest is whole


def _stored[Kind: Fit](
    plan: Plan, stage: Stage, kind: type[Kind], models: list[str]
) -> dict[tuple[str, str], Kind]:
    fits = {}
    for who in plan.participants:
        for model in models:
            if (fit := STORE.read(plan.key(stage, who, model), kind)) is None:
                raise ChoicefitError(
                    f"a fit of {who} has gone from the store. Run the study again."
                )
            fits[who, model] = fit
    return fits


def _comparison(plan: Plan, fits: dict[tuple[str, str], TemperedFit]) -> Comparison:
    n_trials = {who: person.n_trials for who, person in plan.participants.items()}
    return compare(plan.study, plan.models, n_trials, plan.excluded, fits)


def _draws[Kind: Fit](
    plan: Plan, stage: Stage, fits: dict[tuple[str, str], Kind]
) -> list[tuple[object, ...]]:
    return [
        (
            who,
            model,
            stage,
            peak + 1,
            mass,
            str(STORE.draws_path(plan.key(stage, who, model), peak)),
        )
        for (who, model), fit in fits.items()
        for peak, mass in enumerate(fit.checks.peak_masses)
    ]
