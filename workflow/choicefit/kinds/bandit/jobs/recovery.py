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
from choicefit.kinds.bandit.jobs.stored import stored_fit
from choicefit.kinds.bandit.plan import Person, Plan
from choicefit.kinds.bandit.simulation import recovery_tables
from choicefit.kinds.bandit.simulation.recovery import Pool
from choicefit.kinds.bandit.tables.estimates import estimates_table
from choicefit.tables import write_tables


def pools(inputs: Inputs) -> dict[str, Pool]:
    plan, designs = inputs.plan, partial(design_of, inputs)
    return {
        name: Pool(plan.models[name], _sources(plan, name), designs, plan.study.seed)
        for name in plan.recovered_models
    }


def _sources(plan: Plan, model: str) -> Mapping[str, Mapping[str, float] | None]:
    if plan.study.recovery_source == "priors":
        return dict.fromkeys(plan.participants)
    keys = {who: plan.key("tempered", who, model) for who in plan.participants}
    fits = {who: stored_fit(key, TemperedFit) for who, key in keys.items()}
    if maps := {who: fit.map for who, fit in fits.items() if fit.map_log_posterior is not None}:
        return maps
    raise ChoicefitError(
        f'nobody has a MAP under "{model}" (see fits.csv). Set recovery.source to priors.'
    )


def tabulate_recovery(work: Work) -> None:
    inputs = Inputs(work)
    plan = inputs.plan
    study, pool_of, fits, people = plan.study, pools(inputs), [], []
    for true_model, pool in pool_of.items():
        tempered, posterior, n_trials, true = {}, {}, {}, list[float]()
        for number in range(study.recovery.people):
            truth, trials = pool.person(number)
            who, played = f"simulated{number + 1}", Person.of(trials)
            for name in pool_of:
                tempered[who, name] = stored_fit(plan.key_of("tempered", played, name), TemperedFit)
            key = plan.key_of("posterior", played, true_model)
            posterior[who, true_model] = stored_fit(key, PosteriorFit)
            n_trials[who] = trials.n_scored
            true += [truth[name] for name in pool.model.free]
        fits.append(fits_table(tempered, n_trials, study.fitting).assign(true_model=true_model))
        own = {pair: tempered[pair] for pair in posterior}
        people.append(
            estimates_table(plan.models, own, posterior).assign(true=pd.Series(true, dtype=float))
        )
    all_fits, all_people = pd.concat(fits, ignore_index=True), pd.concat(people, ignore_index=True)
    own_size = len(plan.participants) if study.data else study.recovery.people
    group_size = study.recovery.group_size or own_size
    tables = {
        "recovery_people": all_people,
        "recovery_fits": all_fits,
        "recovery_parameters": recovery_tables.parameters_table(all_people),
        "recovery_tradeoffs": recovery_tables.tradeoffs_table(all_people),
        "recovery_models": recovery_tables.confusion_table(all_fits, group_size, study.seed),
    }
    write_tables(work.results, tables)
