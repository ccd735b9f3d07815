"""The fit of a model that has no free parameter."""

import math
from collections.abc import Mapping
from typing import cast

from choicefit.fitting.records import Checks, Fit, TemperedFit
from choicefit.kinds.bandit.play import log_liks
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.pooling.design import Design
from choicefit.pooling.records import PooledFit, PooledGroup, PooledPerson
from choicefit.stan.run import StanError


def fit_exact[Kind: Fit](trials: Trials, model: SubModel, kind: type[Kind]) -> Kind:
    """With no free parameter, WBIC and minus the log evidence are minus the log-likelihood."""
    log_lik = _log_lik(trials, model)
    keys: dict[str, object] = {"checks": Checks(status="ok", reason="", peak_masses=[1])}
    if kind is TemperedFit:
        for score in ("wbic", "wbic_mcmc", "neg_log_evidence"):
            keys |= {score: -log_lik, f"{score}_mcse": 0}
        keys["map_log_posterior"] = keys["max_log_lik"] = log_lik
    return cast(Kind, kind.model_validate(keys))


def pool_exact(trials: Mapping[str, Trials], design: Design, model: SubModel) -> PooledFit:
    """So is the held-out score, as there is nothing to learn from the others."""
    people = []
    for keys in design.people.values():
        score = -sum(_log_lik(trials[key], model) for key in keys.values())
        people += [PooledPerson(status="ok", held_out=score, held_out_mcse=0) for _ in keys]
    return PooledFit(group=PooledGroup(status="ok"), people=people)


def _log_lik(trials: Trials, model: SubModel) -> float:
    log_lik = float(log_liks(model, [{}], trials).sum())
    if not math.isfinite(log_lik):
        raise StanError("the likelihood of these choices is 0 or undefined")
    return log_lik
