"""The jobs that turn stored fits into a study's tables."""

import pandas as pd

from choicefit.fitting.records import Fit, PosteriorFit, TemperedFit
from choicefit.fitting.store import STORE
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.stored import (
    comparison_of,
    counted_people,
    save_tables,
    stored_fits,
)
from choicefit.kinds.bandit.plan import Plan, Stage
from choicefit.kinds.bandit.simulation.trial_values import trial_values_table
from choicefit.kinds.bandit.tables import conditions
from choicefit.kinds.bandit.tables.estimates import (
    demonstrator_table,
    estimates_table,
    posterior_checks_table,
)
from choicefit.kinds.bandit.tables.sensitivity import sensitivity_table
from choicefit.kinds.bandit.tables.traces import traces_table
from choicefit.results import Results


def compare_models(work: Work) -> None:
    inputs = Inputs(work)
    plan = inputs.plan
    comparison = comparison_of(plan)
    tables = comparison.tables
    if identities := plan.identities:
        scores, errors, seed = comparison.scores, comparison.errors, plan.study.seed
        tables["condition_models"] = conditions.models_by_condition(
            scores, errors, identities, seed
        )
        tables["condition_frequencies"] = conditions.frequency_differences(scores, identities)
    save_tables(inputs, tables)
    inputs.name_winner(comparison.winner)


def estimate_parameters(work: Work) -> None:
    inputs, results = Inputs(work), Results(work.results)
    plan = inputs.plan
    study, counted, winner = plan.study, counted_people(results, plan), results.winner
    tempered = stored_fits(plan, "tempered", TemperedFit, list(plan.models))
    posterior = stored_fits(plan, "posterior", PosteriorFit, inputs.posterior_models)
    by_stage: dict[Stage, dict[tuple[str, str], Fit]] = {
        "tempered": {**tempered},
        "posterior": {**posterior},
    }
    estimates = estimates_table(plan.models, tempered, posterior)
    playing = study.demonstrator.model or winner
    replays = (
        (who, plan.models[name], fit.map, inputs.trials(who))
        for (who, name), fit in tempered.items()
        if name == winner and fit.map_log_posterior is not None
    )
    tables = {
        "estimates": estimates,
        "demonstrator": demonstrator_table(
            plan.models, playing, counted, estimates, study.task.reward_unit
        ),
        "posterior_checks": posterior_checks_table(posterior),
        "trial_values": trial_values_table(inputs.layout, replays),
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
    save_tables(inputs, tables)


def compare_priors(work: Work) -> None:
    inputs = Inputs(work)
    plan = inputs.plan
    plans = {name: plan.with_scaled_priors(factor) for name, factor in plan.prior_factors.items()}
    by_priors = {name: comparison_of(each) for name, each in ({"stated": plan} | plans).items()}
    save_tables(inputs, {"prior_sensitivity": sensitivity_table(by_priors)})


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
