"""The table that says which file in the store holds which draws."""

from collections.abc import Mapping

import pandas as pd

from choicefit.fitting.records import Fit
from choicefit.fitting.store import STORE
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.stored import pooled_fits, save_tables
from choicefit.kinds.bandit.plan import Stage
from choicefit.kinds.bandit.tables.trial_values import rows_table
from choicefit.tables import write_table


def save_draws_table(
    inputs: Inputs, by_stage: Mapping[Stage, Mapping[tuple[str, str], Fit]]
) -> None:
    plan, rows = inputs.plan, []

    def add(
        identity: tuple[str, str], model: str, stage: str, key: str, at: int, *peak: object
    ) -> None:
        rows.append([*identity, model, stage, *peak, str(STORE.draws_path(key, at))])

    for stage, fits in by_stage.items():
        for (who, model), fit in fits.items():
            for at, mass in enumerate(fit.checks.peak_masses if plan.keeps_draws(model) else []):
                add(plan.identity(who), model, stage, plan.key(stage, who, model), at, at + 1, mass)
    for each in pooled_fits(plan, filter(plan.keeps_draws, plan.models)):
        if each.fit.group.status != "failed":
            key = plan.pool(each.model).key
            add(("", ""), each.model, "group", key, 0, 1, 1)
            for at, (who, own) in enumerate(each.people.items(), 1):
                if own.status != "failed":
                    add(plan.identity(who), each.model, "pooled", key, at, 1, 1)
    columns = ["participant", "condition", "model", "stage", "peak", "mass", "file"]
    table = pd.DataFrame(rows, columns=columns)
    write_table(
        inputs.work.results / "draws.csv",
        table if plan.identities else table.drop(columns="condition"),
    )
    save_tables(inputs, {"draws_trials": _observations(inputs)})


def _observations(inputs: Inputs) -> pd.DataFrame:
    """Each scored choice's place in the stored log-likelihoods, which may reorder blocks."""
    table = rows_table(inputs.layout).assign(observation=-1)
    for who in inputs.plan.participants:
        scored = inputs.layout.played(who)[inputs.trials(who).scored == 1]
        table.loc[scored, "observation"] = range(len(scored))
    return table[table["observation"] >= 0]
