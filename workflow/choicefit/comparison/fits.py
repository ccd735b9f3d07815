"""The table of fits: one row for each participant and model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from choicefit.fitting.records import TemperedFit
from choicefit.study.effort import Effort

FAR_FROM_EVIDENCE = 15  # nats

_NUMBERS = (
    *("wbic", "wbic_mcse", "wbic_mcmc", "wbic_mcmc_mcse"),
    *("neg_log_evidence", "neg_log_evidence_mcse", "map_log_posterior", "max_log_lik"),
)
_CHECKS = ("rhat_max", "ess_min", "pareto_k")


def fits_table(
    fits: dict[tuple[str, str], TemperedFit],
    n_trials: dict[str, int],
    effort: Effort,
    n_free: Mapping[str, int] | None = None,
) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "participant": who,
            "model": model,
            "n_trials": n_trials[who],
            **{name: getattr(fit, name) for name in _NUMBERS},
            **{name: getattr(fit.checks, name) for name in _CHECKS},
            "divergences": fit.checks.divergences,
            "n_peaks": len(fit.checks.peak_masses) or None,
            "status": fit.checks.status,
            "note": _note(fit, effort),
        }
        for (who, model), fit in fits.items()
    )
    table = table.astype(dict.fromkeys(_NUMBERS + _CHECKS, float))
    table = table.astype({"divergences": "Int64", "n_peaks": "Int64"})
    if n_free is not None:
        size, at = table["model"].map(n_free), table.columns.get_loc("max_log_lik") + 1
        table.insert(at, "bic", size * np.log(table["n_trials"]) - 2 * table["max_log_lik"])
        table.insert(at, "aic", 2 * size - 2 * table["max_log_lik"])
    gap = (table["wbic"] - table["neg_log_evidence"]).abs()
    table.insert(len(table.columns) - 1, "wbic_far_from_evidence", gap > FAR_FROM_EVIDENCE)
    return table


def _note(fit: TemperedFit, effort: Effort) -> str:
    notes = [fit.checks.reason]
    if fit.checks.status != "failed":
        if fit.neg_log_evidence is None:
            notes.append("no evidence: importance sampling stayed unreliable")
        if max(fit.wbic_mcse or 0, fit.neg_log_evidence_mcse or 0) > effort.wbic_mcse:
            notes.append("the Monte Carlo error is above fitting.wbic_mcse")
        notes.append(fit.no_map_reason)
    return "; ".join(filter(None, notes))
