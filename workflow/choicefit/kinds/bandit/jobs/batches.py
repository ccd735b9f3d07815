"""The jobs that fit a batch: one for each kind in the workload."""

from collections.abc import Iterator
from contextlib import suppress

from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.fitting import FitError, Fitter
from choicefit.kinds.bandit.plan import digested
from choicefit.pooling.design import Design


def fit_peaks(work: Work, items: list[tuple[str, str]]) -> None:
    fitter = Fitter(work, (inputs := Inputs(work)).plan)
    for who, model in _counted(work, items):
        with suppress(FitError):  # the pooled fit meets it again, and records it
            fitter.landscape(inputs.trials(who), model)


def fit_tempered(work: Work, items: list[tuple[str, str]]) -> None:
    fitter = Fitter(work, (inputs := Inputs(work)).plan)
    for who, model in _counted(work, items):
        fitter.fit("tempered", inputs.trials(who), model, who)


def fit_pooled(work: Work, items: list[tuple[str]]) -> None:
    fitter = Fitter(work, (inputs := Inputs(work)).plan)
    everyone = inputs.everyone()
    for (model,) in _counted(work, items):
        fitter.pool(inputs.plan.pool(model), everyone, model)


def fit_posterior(work: Work, items: list[tuple[str]]) -> None:
    fitter = Fitter(work, (inputs := Inputs(work)).plan)
    for (who,) in _counted(work, items):
        for model in inputs.posterior_models:
            fitter.fit("posterior", inputs.trials(who), model, who)


def fit_sensitivity(work: Work, items: list[tuple[str, str, str]]) -> None:
    plans = (inputs := Inputs(work)).plan.by_scaled_priors
    for who, model, priors in _counted(work, items):
        Fitter(work, plans[priors]).fit("tempered", inputs.trials(who), model, who)


def fit_pooled_sensitivity(work: Work, items: list[tuple[str, str]]) -> None:
    plans = (inputs := Inputs(work)).plan.by_scaled_priors
    everyone = inputs.everyone()
    for model, priors in _counted(work, items):
        Fitter(work, plans[priors]).pool(plans[priors].pool(model), everyone, model)


def fit_recovery(work: Work, items: list[tuple[str, int]]) -> None:
    from choicefit.kinds.bandit.jobs.recovery import simulated_groups  # brings pandas

    inputs = Inputs(work)
    fitter, groups = Fitter(work, inputs.plan.without_draws()), simulated_groups(inputs)
    for true_model, number in _counted(work, items, fits_each=len(groups) + 1):
        _, trials = groups[true_model].person(number)
        who = f"simulated{number + 1} of {true_model}"
        for model in groups:
            fitter.fit("tempered", trials, model, who)
        fitter.fit("posterior", trials, true_model, who)


def fit_pooled_recovery(work: Work, items: list[tuple[str, str]]) -> None:
    from choicefit.kinds.bandit.jobs.recovery import simulated_groups  # brings pandas

    inputs = Inputs(work)
    fitter, groups = Fitter(work, inputs.plan.without_draws()), simulated_groups(inputs)
    for true_model, model in _counted(work, items):
        trials = {who: own for who, (_, own) in groups[true_model].people.items()}
        fitter.pool(
            inputs.plan.pool_of(digested(trials), Design.plain(trials), model), trials, model
        )


def fit_power(work: Work, items: list[tuple[int, int]]) -> None:
    from choicefit.kinds.bandit.jobs.power import PowerStudies  # brings pandas

    studies = PowerStudies.of(inputs := Inputs(work))
    fitter = Fitter(work, inputs.plan.without_draws())
    for size, number in _counted(work, items):
        fitter.pool(*studies.simulated(size, number), studies.model)


def _counted[Item](work: Work, items: list[Item], fits_each: int = 1) -> Iterator[Item]:
    work.count_fits(0)  # starts the clock
    for item in items:
        yield item
        work.count_fits(fits_each)
