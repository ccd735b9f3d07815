"""Recovery's simulated people, and its tables. A person is simulated again wherever needed."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from choicefit.comparison.fits import fits_table
from choicefit.errors import ChoicefitError
from choicefit.fitting.records import PosteriorFit, TemperedFit
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.playing import design_of
from choicefit.kinds.bandit.jobs.stored import stored_fit, stored_pool, trusted_pooled_people
from choicefit.kinds.bandit.plan import Plan, digested
from choicefit.kinds.bandit.simulation import recovery_tables
from choicefit.kinds.bandit.simulation.recovery import SimulatedGroup
from choicefit.kinds.bandit.tables.estimates import estimates_table
from choicefit.kinds.bandit.tables.pooled import PooledTables, mostly_prior
from choicefit.pooling.design import Design
from choicefit.tables import write_tables


def simulated_groups(inputs: Inputs) -> dict[str, SimulatedGroup]:
    plan, designs = inputs.plan, partial(design_of, inputs)
    seed, size = plan.study.seed, plan.study.recovery.people
    return {
        name: SimulatedGroup(plan.models[name], _sources(plan, name), designs, seed, size)
        for name in plan.recovered_models
    }


def _sources(plan: Plan, model: str) -> Mapping[str, Mapping[str, float] | None]:
    """Pooled medians where they can be trusted, and otherwise MAPs."""
    if plan.study.recovery_source == "priors":
        return dict.fromkeys(plan.participants)
    pooled, found = trusted_pooled_people(plan, model), {}
    for who in plan.participants:
        if who in pooled:
            found[who] = pooled[who].medians
            continue
        fit = stored_fit(plan.key("tempered", who, model), TemperedFit)
        if fit.map_log_posterior is not None:
            found[who] = fit.map
    if found:
        return found
    raise ChoicefitError(
        f'nobody has a MAP under "{model}" (see fits.csv). Set recovery.source to priors.'
    )


def tabulate_recovery(work: Work) -> None:
    inputs = Inputs(work)
    plan, study = inputs.plan, inputs.plan.study
    parts = [_recovered(plan, name, group) for name, group in simulated_groups(inputs).items()]
    fits, people = (pd.concat(each, ignore_index=True) for each in zip(*parts, strict=True))
    own_size = len(plan.participants) if study.data else study.recovery.people
    group_size = study.recovery.group_size or own_size
    models = {name: plan.models[name] for name in plan.recovered_models}
    tables = {
        "recovery_people": people,
        "recovery_fits": fits,
        "recovery_parameters": recovery_tables.parameters_table(people),
        "recovery_tradeoffs": recovery_tables.tradeoffs_table(people),
        "recovery_models": recovery_tables.confusion_table(fits, models, group_size, study.seed),
    }
    write_tables(work.results, tables)


def _recovered(
    plan: Plan, true_model: str, group: SimulatedGroup
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores under every model, and the estimates under the true one."""
    people = digested({who: trials for who, (_, trials) in group.people.items()})
    tempered = {
        (who, name): stored_fit(plan.key_of("tempered", person, name), TemperedFit)
        for who, person in people.items()
        for name in plan.recovered_models
    }
    posterior = {
        (who, true_model): stored_fit(plan.key_of("posterior", person, true_model), PosteriorFit)
        for who, person in people.items()
    }
    pools = {
        name: plan.pool_of(people, Design.plain(people), name) for name in plan.recovered_models
    }
    named_fits = [stored_pool(plan, pool, name) for name, pool in pools.items()]
    pooled = PooledTables.of(named_fits, people)
    n_trials = {who: person.n_trials for who, person in people.items()}
    held_out = pooled.scores[["participant", "model", "held_out", "held_out_mcse"]]
    fits = fits_table(tempered, n_trials, plan.study.fitting).merge(held_out, "left")
    estimates = estimates_table(
        plan.models,
        {pair: tempered[pair] for pair in posterior},
        posterior,
        mostly_prior(named_fits),
    )
    medians = pooled.people.set_index(["participant", "model", "parameter"])["median"]
    true = [truth[name] for truth, _ in group.people.values() for name in group.model.free]
    estimates = estimates.join(medians.rename("pooled_median"), on=medians.index.names)
    return fits.assign(true_model=true_model), estimates.assign(true=pd.Series(true, dtype=float))
