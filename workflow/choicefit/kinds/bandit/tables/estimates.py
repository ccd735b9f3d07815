"""Each person's parameters, and the demonstrator's."""

from collections.abc import Collection

import pandas as pd

from choicefit.fitting.records import PosteriorFit, Summary, TemperedFit
from choicefit.kinds.bandit.study.submodel import SubModel

_NUMBERS = ["map", *Summary.model_fields, "rhat_max", "ess_min"]


def estimates_table(
    models: dict[str, SubModel],
    tempered: dict[tuple[str, str], TemperedFit],
    posterior: dict[tuple[str, str], PosteriorFit],
    mostly_prior: Collection[tuple[str, str, str]],
) -> pd.DataFrame:
    rows = [
        {"participant": who, "model": model, "parameter": name}
        | {"prior_decides": name in fit.decided_by_prior or (who, model, name) in mostly_prior}
        | _estimate(name, fit, posterior.get((who, model)))
        for (who, model), fit in tempered.items()
        for name in models[model].free
    ]
    columns = ["participant", "model", "parameter", *_NUMBERS, "prior_decides", "status", "note"]
    return pd.DataFrame(rows, columns=columns).astype(
        dict.fromkeys(_NUMBERS, float) | {"prior_decides": bool}
    )


def _estimate(name: str, fit: TemperedFit, posterior: PosteriorFit | None) -> dict[str, object]:
    row: dict[str, object] = {"map": fit.map.get(name), "status": fit.checks.status}
    notes = [fit.no_map_reason]
    if posterior:
        row |= posterior.checks.model_dump(include={"status", "rhat_max", "ess_min"})
        notes.append(posterior.checks.reason)
        if summary := posterior.parameters.get(name):
            row |= summary.model_dump()
            if summary.sd is None:
                lacking = "a mean or an sd" if summary.mean is None else "an sd"
                notes.append(f"the tail is too heavy for {lacking}")
    return row | {"note": "; ".join(filter(None, notes))}


def posterior_checks_table(posterior: dict[tuple[str, str], PosteriorFit]) -> pd.DataFrame:
    checks = ["rhat_max", "ess_min", "divergences", "status"]
    rows = [
        [who, model, *(getattr(fit.checks, name) for name in checks), fit.checks.reason]
        for (who, model), fit in posterior.items()
    ]
    table = pd.DataFrame(rows, columns=["participant", "model", *checks, "note"])
    return table.astype({"rhat_max": float, "ess_min": float, "divergences": "Int64"})


def demonstrator_table(
    models: dict[str, SubModel],
    name: str | None,
    counted: list[str],
    estimates: pd.DataFrame,
    reward_unit: float,
) -> pd.DataFrame:
    """Medians over the `counted` people under the named model. No rows without one."""
    rows = []
    if name:
        model = models[name]
        own = estimates[estimates["participant"].isin(counted) & (estimates["model"] == name)]
        maps = own.groupby("parameter")["map"]
        medians, counts = maps.median().reindex(model.free).to_dict() | model.fixed, maps.count()
        for each in model.in_use:
            unit = reward_unit ** model.learner.by_name[each].unit_power
            source = model.tied.get(each, each)
            for value in model.values_of(source) or [source]:
                shown, median = each + value.removeprefix(source), medians[value]
                rows.append(
                    [name, shown, each in model.freed, median, median * unit, counts.get(value)]
                )
    columns = ["model", "parameter", "free", "median_map", "median_map_raw", "n_participants"]
    return pd.DataFrame(rows, columns=columns).astype({"n_participants": "Int64"})
