"""The two kinds of fit, each of one sub-model to one participant."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.chains import Chains
from choicefit.fitting.density import Density, wbic_power
from choicefit.fitting.diagnostics import rhat
from choicefit.fitting.exploration import Exploration, explore, log_evidence
from choicefit.fitting.mode import find_mode
from choicefit.fitting.peaks import Landscape, find_peaks
from choicefit.fitting.records import Checks, Fit, PosteriorFit, TemperedFit
from choicefit.fitting.scale import constrained
from choicefit.fitting.summaries import few_draws, summarise
from choicefit.stan.play import replay
from choicefit.stan.run import StanError
from choicefit.study.priors import AnyPrior
from choicefit.study.schema import Effort
from choicefit.study.submodel import SubModel
from choicefit.trials.trials import Trials

_TRACE_LENGTH = 150


def fit_tempered(
    program: Path, trials: Trials, model: SubModel, effort: Effort, seed: int
) -> tuple[TemperedFit, list[Chains]]:
    """WBIC, the evidence and the MAP."""
    density, rng = Density(program, trials, model), np.random.default_rng(seed)
    power = wbic_power(trials.n_scored)
    landscape = find_peaks(density, power, rng)
    fit, chains = score(density, model.priors, power, landscape, effort, rng)
    if fit.checks.status == "failed":
        return fit.model_copy(update={"no_map_reason": "the fit failed"}), chains
    return TemperedFit(**dict(fit) | _map(density, model, landscape.summits)), chains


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
    evidence = log_evidence(density, landscape.posterior, exploration.chart, effort, rng)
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
    program: Path, trials: Trials, model: SubModel, effort: Effort, seed: int
) -> tuple[PosteriorFit, list[Chains]]:
    """Medians and intervals."""
    density, rng = Density(program, trials, model), np.random.default_rng(seed)
    landscape = find_peaks(density, wbic_power(trials.n_scored), rng)
    exploration = explore(density, 1, landscape.posterior, effort, rng)
    checks = _checks(exploration, model.priors)
    if checks.status == "failed":
        return PosteriorFit(checks=checks), exploration.chains
    summaries = {name: summarise(density, exploration, at) for at, name in enumerate(model.free)}
    points = few_draws(exploration, rng)
    draws = {
        name: constrained(prior, points[:, at]).tolist()
        for at, (name, prior) in enumerate(model.priors.items())
    }
    return PosteriorFit(checks=checks, parameters=summaries, draws=draws), exploration.chains


def fit_exact[Kind: Fit](trials: Trials, model: SubModel, kind: type[Kind]) -> Kind:
    """With no free parameter, WBIC and minus the log evidence are minus the log-likelihood."""
    log_lik = float(replay(model, {}, trials)[trials.scored == 1, 0].sum())
    if not math.isfinite(log_lik):
        raise StanError("the likelihood of these choices is 0 or undefined")
    keys: dict[str, object] = {"checks": Checks(status="ok", reason="", peak_masses=[1])}
    if kind is TemperedFit:
        for score in ("wbic", "wbic_mcmc", "neg_log_evidence"):
            keys |= {score: -log_lik, f"{score}_mcse": 0}
        keys["map_log_posterior"] = log_lik
    return cast(Kind, kind.model_validate(keys))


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


def _map(density: Density, model: SubModel, summits: list[Floats]) -> dict[str, Any]:
    """TemperedFit's fields on the MAP."""
    for name, prior in model.priors.items():
        if not prior.has_bounded_density:
            return {"no_map_reason": f"no MAP exists: the prior of {name} has unbounded density"}
    mode = find_mode(density, summits)
    if mode is None:
        return {"no_map_reason": "the search for the MAP did not settle"}
    values = zip(model.priors.items(), mode.point, strict=True)
    return {
        "map": {name: float(constrained(prior, u)) for (name, prior), u in values},
        "map_log_posterior": mode.log_density,
        "decided_by_prior": [model.free[axis] for axis in mode.flat_axes],
    }
