"""The two kinds of fit, each of one model to one participant's choices."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from choicefit.fitting.chains import Chains
from choicefit.fitting.density import Density, Model, Observations, wbic_power
from choicefit.fitting.diagnostics import rhat
from choicefit.fitting.exploration import Exploration, explore, log_evidence
from choicefit.fitting.mode import Mode, find_mode, max_log_lik
from choicefit.fitting.peaks import Landscape, find_peaks
from choicefit.fitting.records import Checks, PosteriorFit, TemperedFit
from choicefit.fitting.scale import constrained, constrained_by_name
from choicefit.fitting.summaries import few_draws, summarise
from choicefit.study.effort import Effort
from choicefit.study.priors import AnyPrior

_TRACE_LENGTH = 150


class Choices(Observations, Protocol):
    @property
    def n_scored(self) -> int: ...


def search(program: Path, trials: Choices, model: Model, seed: int) -> Landscape:
    """Every peak. A fit that is not given them searches for itself."""
    rng = np.random.default_rng([seed, 1])  # not the stream of a fit with this seed
    return find_peaks(Density(program, trials, model), wbic_power(trials.n_scored), rng)


def fit_tempered(
    program: Path,
    trials: Choices,
    model: Model,
    effort: Effort,
    seed: int,
    landscape: Landscape | None = None,
) -> tuple[TemperedFit, list[Chains]]:
    """WBIC, the evidence and the MAP."""
    density, rng = Density(program, trials, model), np.random.default_rng(seed)
    power = wbic_power(trials.n_scored)
    landscape = landscape or search(program, trials, model, seed)
    fit, chains = score(density, model.priors, power, landscape, effort, rng)
    if fit.checks.status == "failed":
        return fit.model_copy(update={"no_map_reason": "the fit failed"}), chains
    mode = find_mode(density, landscape.summits) if _lacks_a_mode(model) is None else None
    likelihood = Density(program, trials, model, with_prior=False)
    highest = max_log_lik(likelihood, [*landscape.summits, *([mode.point] if mode else [])])
    return fit.model_copy(update=_map(model, mode) | {"max_log_lik": highest}), chains


def score(
    density: Density,
    priors: Mapping[str, AnyPrior],
    power: float,
    landscape: Landscape,
    effort: Effort,
    rng: np.random.Generator,
) -> tuple[TemperedFit, list[Chains]]:
    """WBIC and the evidence. A failed fit keeps its checks, and no numbers to misuse."""
    exploration = explore(density, power, landscape.tempered, effort, rng)
    checks = _checks(exploration, priors)
    if checks.status == "failed":
        return TemperedFit(checks=checks), exploration.chains
    evidence = log_evidence(density, landscape.posterior, exploration.approximation, effort, rng)
    fit = TemperedFit(
        checks=checks,
        wbic=-exploration.log_lik.value,
        wbic_mcse=exploration.log_lik.mcse,
        wbic_mcmc=-exploration.chains_log_lik.value,
        wbic_mcmc_mcse=exploration.chains_log_lik.mcse,
        neg_log_evidence=-evidence.value if evidence else None,
        neg_log_evidence_mcse=evidence.mcse if evidence else None,
    )
    return fit, exploration.chains


def fit_posterior(
    program: Path,
    trials: Choices,
    model: Model,
    effort: Effort,
    seed: int,
    landscape: Landscape | None = None,
) -> tuple[PosteriorFit, list[Chains]]:
    """Medians and intervals."""
    density, rng = Density(program, trials, model), np.random.default_rng(seed)
    landscape = landscape or search(program, trials, model, seed)
    exploration = explore(density, 1, landscape.posterior, effort, rng)
    checks = _checks(exploration, model.priors)
    if checks.status == "failed":
        return PosteriorFit(checks=checks), exploration.chains
    summaries = {name: summarise(density, exploration, at) for at, name in enumerate(model.priors)}
    few = constrained_by_name(model.priors, few_draws(exploration, rng))
    draws = {name: values.tolist() for name, values in few.items()}
    return PosteriorFit(checks=checks, parameters=summaries, draws=draws), exploration.chains


def _checks(exploration: Exploration, priors: Mapping[str, AnyPrior]) -> Checks:
    checks = exploration.checks()
    if checks.status == "ok":
        return checks
    series = [
        pair
        for peak in exploration.chains
        for pair in zip(
            [*priors, "log_lik"], [*np.moveaxis(peak.points, -1, 0), peak.log_lik], strict=True
        )
    ]
    name, draws = max(series, key=lambda pair: rhat(pair[1]))
    shown = constrained(priors[name], draws) if name in priors else draws
    thinned = shown[:, :: math.ceil(shown.shape[1] / _TRACE_LENGTH)]
    return Checks.model_validate(dict(checks) | {"trace_of": name, "trace": thinned.tolist()})


def _lacks_a_mode(model: Model) -> str | None:
    """The parameter whose prior has unbounded density, if any."""
    return next((name for name, each in model.priors.items() if not each.has_bounded_density), None)


def _map(model: Model, mode: Mode | None) -> dict[str, Any]:
    """TemperedFit's fields on the MAP."""
    if name := _lacks_a_mode(model):
        return {"no_map_reason": f"no MAP exists: the prior of {name} has unbounded density"}
    if mode is None:
        return {"no_map_reason": "the search for the MAP did not settle"}
    values = zip(model.priors.items(), mode.point, strict=True)
    return {
        "map": {name: float(constrained(prior, u)) for (name, prior), u in values},
        "map_log_posterior": mode.log_density,
        "decided_by_prior": [list(model.priors)[axis] for axis in mode.flat_axes],
    }
