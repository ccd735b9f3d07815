"""What the jobs that write tables start from, and how they end."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from choicefit.errors import ChoicefitError
from choicefit.fitting.records import Fit, Record
from choicefit.fitting.store import STORE
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.plan import Plan, Pool, Stage
from choicefit.kinds.bandit.tables.conditions import with_conditions
from choicefit.kinds.bandit.tables.pooled import NamedFit
from choicefit.pooling.records import PooledFit, PooledPerson
from choicefit.results import Results
from choicefit.tables import write_tables


def stored_fit[Kind: Record](key: str, kind: type[Kind]) -> Kind:
    if (fit := STORE.read(key, kind)) is None:
        raise ChoicefitError("a fit has gone from the store. Run the study again.")
    return fit


def stored_fits[Kind: Fit](
    plan: Plan, stage: Stage, kind: type[Kind], models: list[str]
) -> dict[tuple[str, str], Kind]:
    return {
        (who, model): stored_fit(plan.key(stage, who, model), kind)
        for who in plan.participants
        for model in models
    }


def stored_pool(plan: Plan, pool: Pool, model: str) -> NamedFit:
    return NamedFit(stored_fit(pool.key, PooledFit), model, plan.models[model].free, pool.design)


def pooled_fits(plan: Plan, models: Iterable[str]) -> Iterator[NamedFit]:
    for model in models if plan.design else ():
        yield stored_pool(plan, plan.pool(model), model)


def trusted_pooled_people(plan: Plan, model: str) -> dict[str, PooledPerson]:
    return {
        who: person
        for each in pooled_fits(plan, [model])
        for who, person in each.people.items()
        if person.status != "failed"
    }


def counted_people(results: Results, plan: Plan) -> list[str]:
    """The keys of those in the sums."""
    table = results["participants"]
    if not plan.identities:
        return list(table["participant"])
    key_of = {identity: key for key, identity in plan.identities.items()}
    return [key_of[each] for each in zip(table["participant"], table["condition"], strict=True)]


def save_tables(inputs: Inputs, tables: Mapping[str, pd.DataFrame]) -> None:
    """With each fit's key parted into its participant and its condition."""
    identities = inputs.plan.identities
    parted = {name: with_conditions(table, identities) for name, table in tables.items()}
    write_tables(inputs.work.results, parted)
