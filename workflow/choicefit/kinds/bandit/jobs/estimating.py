"""The job that writes the tables of people's own parameters."""

from choicefit.fitting.records import Fit, PosteriorFit, TemperedFit
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.kept_draws import save_draws_table
from choicefit.kinds.bandit.jobs.stored import (
    counted_people,
    pooled_fits,
    save_tables,
    stored_fits,
)
from choicefit.kinds.bandit.plan import Stage
from choicefit.kinds.bandit.tables.estimates import (
    demonstrator_table,
    estimates_table,
    posterior_checks_table,
)
from choicefit.kinds.bandit.tables.pooled import mostly_prior
from choicefit.kinds.bandit.tables.traces import traces_table
from choicefit.kinds.bandit.tables.trial_values import trial_values_table
from choicefit.results import Results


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
    uninformed = mostly_prior(pooled_fits(plan, plan.models))
    estimates = estimates_table(plan.models, tempered, posterior, uninformed)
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
    if len(traces := traces_table(by_stage)):
        tables["traces"] = traces
    if study.fitting.keep_draws:
        save_draws_table(inputs, by_stage)
    save_tables(inputs, tables)
