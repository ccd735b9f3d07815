"""The jobs that rank the models."""

import pandas as pd

from choicefit.comparison.fits import fits_table
from choicefit.fitting.records import TemperedFit
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.stored import pooled_fits, save_tables, stored_fits
from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.tables import conditions
from choicefit.kinds.bandit.tables.comparison import Comparison, compare
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.kinds.bandit.tables.pooled import PooledTables
from choicefit.kinds.bandit.tables.sensitivity import sensitivity_table
from choicefit.tables import write_table


def compare_models(work: Work) -> None:
    save_comparison(Inputs(work), has_chains=True)


def save_comparison(inputs: Inputs, has_chains: bool) -> None:
    plan = inputs.plan
    comparison, tables = _compared(plan, has_chains)
    if identities := plan.identities:
        scores, errors, key = comparison.scores, comparison.errors, comparison.criterion_by_key
        tables["condition_models"] = conditions.models_by_condition(
            scores, errors, identities, plan.study.seed, CRITERIA[key].rule(plan.models)
        ).assign(ranked_by=key)
        tables["condition_frequencies"] = conditions.frequency_differences(scores, identities)
    if plan.design and plan.design.visits:
        whole = tables["pooled_scores"].assign(
            participant=lambda rows: rows["participant"].map(plan.id_of)
        )
        tables["pooled_scores"] = whole.drop_duplicates(["participant", "model"])
    if plan.covariates:
        rows = [
            [who, each.name, each.shown(value)]
            for each in plan.covariates
            for who, value in each.values.items()
        ]
        table = pd.DataFrame(rows, columns=["participant", "covariate", "level"])
        write_table(inputs.work.results / "covariates.csv", table)
    for name in ("effects", "pooled_levels", "correlations", "condition_parameters"):
        if tables[name].empty and not (plan.identities or plan.covariates):
            del tables[name]
    save_tables(inputs, tables)
    inputs.name_winner(comparison.winner)


def compare_priors(work: Work) -> None:
    inputs = Inputs(work)
    plans = {"stated": inputs.plan} | inputs.plan.by_scaled_priors
    by_priors = {name: _compared(plan, has_chains=True)[0] for name, plan in plans.items()}
    save_tables(inputs, {"prior_sensitivity": sensitivity_table(by_priors)})


def _compared(plan: Plan, has_chains: bool) -> tuple[Comparison, dict[str, pd.DataFrame]]:
    """With its own tables, and those that it was made from."""
    people = pd.DataFrame(
        [[plan.id_of(who), each.n_trials, each.chance] for who, each in plan.participants.items()],
        list(plan.participants),
        ["id", "n_trials", "chance"],
    )
    pooled = PooledTables.of(pooled_fits(plan, plan.models), plan.participants)
    tables = dict(pooled.tables)
    if has_chains:
        stored = stored_fits(plan, "tempered", TemperedFit, list(plan.models))
        tables["fits"] = fits_table(
            stored,
            people["n_trials"].to_dict(),
            plan.study.fitting,
            {name: len(model.free) for name, model in plan.models.items()},
        )
    comparison = compare(plan.study, plan.models, people, plan.excluded, tables.get("fits"), pooled)
    return comparison, tables | comparison.tables
