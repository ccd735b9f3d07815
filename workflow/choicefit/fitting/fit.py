"""The two kinds of fit, each of one sub-model to one participant."""

from pathlib import Path

import numpy as np

from choicefit.fitting.chains import Chains
from choicefit.fitting.density import Density, wbic_power
from choicefit.fitting.exploration import explore, log_evidence
from choicefit.fitting.mode import find_mode
from choicefit.fitting.peaks import find_peaks
from choicefit.fitting.records import PosteriorFit, TemperedFit
from choicefit.fitting.scale import constrained
from choicefit.fitting.summaries import summarise
from choicefit.stan.run import Floats
from choicefit.study.schema import Effort
from choicefit.study.submodel import SubModel
from choicefit.trials.trials import Trials


def fit_tempered(
    program: Path, trials: Trials, model: SubModel, effort: Effort, seed: int
) -> tuple[TemperedFit, list[Chains]]:
    """WBIC, the evidence and the MAP. A failed fit keeps its checks, and no numbers to misuse."""
    density, rng = Density(program, trials, model), np.random.default_rng(seed)
    power = wbic_power(trials.n_scored)
    landscape = find_peaks(density, power, rng)
    exploration = explore(density, power, landscape.tempered, effort, rng)
    checks = exploration.checks()
    if checks.status == "failed":
        return TemperedFit(checks=checks, no_map_reason="the fit failed"), exploration.chains
    evidence = log_evidence(density, landscape.posterior, exploration.chart, effort, rng)
    estimates, height, no_map_reason = _map(density, model, landscape.summits)
    fit = TemperedFit(
        checks=checks,
        wbic=-exploration.log_lik.value,
        wbic_mcse=exploration.log_lik.mcse,
        wbic_mcmc=-exploration.chains_log_lik.value,
        wbic_mcmc_mcse=exploration.chains_log_lik.mcse,
        neg_log_evidence=-evidence.value if evidence else None,
        neg_log_evidence_mcse=evidence.mcse if evidence else None,
        map=estimates,
        map_log_posterior=height,
        no_map_reason=no_map_reason,
    )
    return fit, exploration.chains


def fit_posterior(
    program: Path, trials: Trials, model: SubModel, effort: Effort, seed: int
) -> tuple[PosteriorFit, list[Chains]]:
    """Medians and intervals."""
    density, rng = Density(program, trials, model), np.random.default_rng(seed)
    landscape = find_peaks(density, wbic_power(trials.n_scored), rng)
    exploration = explore(density, 1, landscape.posterior, effort, rng)
    checks = exploration.checks()
    if checks.status == "failed":
        return PosteriorFit(checks=checks), exploration.chains
    summaries = {name: summarise(density, exploration, at) for at, name in enumerate(model.free)}
    return PosteriorFit(checks=checks, parameters=summaries), exploration.chains


def _map(
    density: Density, model: SubModel, summits: list[Floats]
) -> tuple[dict[str, float], float | None, str]:
    """The estimates and their log posterior density, or the reason that there are none."""
    for name, prior in model.priors.items():
        if not prior.has_bounded_density:
            return {}, None, f"no MAP exists: the prior of {name} has unbounded density"
    mode = find_mode(density, summits)
    if mode is None:
        return {}, None, "the search for the MAP did not settle"
    values = zip(model.priors.items(), mode.point, strict=True)
    return {name: float(constrained(prior, u)) for (name, prior), u in values}, mode.log_density, ""
