"""The jobs that turn stored fits into a study's tables."""

import pandas as pd

from choicefit.comparison import conditions
from choicefit.comparison.estimates import (
    demonstrator_table,
    estimates_table,
    posterior_checks_table,
)
from choicefit.comparison.sensitivity import sensitivity_table
from choicefit.comparison.traces import traces_table
from choicefit.files import to_json, write_whole
from choicefit.fitting.records import Fit, PosteriorFit, TemperedFit
from choicefit.pipeline.batches import posterior_models
from choicefit.pipeline.folders import STORE, TABLES, StudyFolder
from choicefit.pipeline.plan import Plan, Stage, load_trials
from choicefit.pipeline.stored import comparison_of, counted_people, stored_fits, write_tables
from choicefit.results import Results
from choicefit.simulation.trial_values import trial_values_table
from choicefit.trials.layout import Layout


def compare_models(folder: StudyFolder) -> None:
    plan = Plan.read(folder.plan)
    comparison = comparison_of(plan)
    tables = {name: getattr(comparison, name) for name in TABLES["comparison"]}
    tables["caveats"] = pd.DataFrame({"caveat": comparison.caveats}, dtype="str")
    if identities := plan.identities:
        scores, errors, seed = comparison.scores, comparison.errors, plan.study.seed
        tables["condition_models"] = conditions.models_by_condition(
            scores, errors, identities, seed
        )
        tables["condition_frequencies"] = conditions.frequency_differences(scores, identities)
    write_tables(folder, plan, tables)
    write_whole(folder.posterior_models, to_json(posterior_models(plan, comparison.winner)))


def estimate_parameters(folder: StudyFolder) -> None:
    plan, results = Plan.read(folder.plan), Results(folder.path)
    study, counted, winner = plan.study, counted_people(results, plan), results.winner
    tempered = stored_fits(plan, "tempered", TemperedFit, list(plan.models))
    posterior = stored_fits(plan, "posterior", PosteriorFit, folder.read_posterior_models())
    by_stage: dict[Stage, dict[tuple[str, str], Fit]] = {
        "tempered": {**tempered},
        "posterior": {**posterior},
    }
    estimates = estimates_table(plan.models, tempered, posterior)
    playing = study.demonstrator.model or winner
    replays = (
        (who, plan.models[name], fit.map, load_trials(folder.trials, plan, who))
        for (who, name), fit in tempered.items()
        if name == winner and fit.map_log_posterior is not None
    )
    tables = {
        "estimates": estimates,
        "demonstrator": demonstrator_table(
            plan.models, playing, counted, estimates, study.task.reward_unit
        ),
        "posterior_checks": posterior_checks_table(posterior),
        "trial_values": trial_values_table(Layout.load(folder.layout), replays),
    }
    if plan.identities:
        n_trials = pd.Series({who: plan.participants[who].n_trials for who in counted}, dtype=int)
        tables["condition_parameters"] = conditions.parameter_differences(
            estimates, n_trials, plan.identities
        )
    if len(traces := traces_table(by_stage)):
        tables["traces"] = traces
    if study.fitting.keep_draws:
        tables["draws"] = _draws_table(plan, by_stage)
    write_tables(folder, plan, tables)


def compare_priors(folder: StudyFolder) -> None:
    plan = Plan.read(folder.plan)
    plans = {name: plan.with_scaled_priors(factor) for name, factor in plan.prior_factors.items()}
    by_priors = {name: comparison_of(each) for name, each in ({"stated": plan} | plans).items()}
    write_tables(folder, plan, {"prior_sensitivity": sensitivity_table(by_priors)})


def _draws_table(plan: Plan, by_stage: dict[Stage, dict[tuple[str, str], Fit]]) -> pd.DataFrame:
    rows = [
        [
            who,
            model,
            stage,
            peak + 1,
            mass,
            str(STORE.draws_path(plan.key(stage, who, model), peak)),
        ]
        for stage, fits in by_stage.items()
        for (who, model), fit in fits.items()
        for peak, mass in enumerate(fit.checks.peak_masses)
        if plan.models[model].free
    ]
    return pd.DataFrame(rows, columns=["participant", "model", "stage", "peak", "mass", "file"])
