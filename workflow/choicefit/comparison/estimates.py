"""Each person's parameters, and the demonstrator's."""

import pandas as pd

from choicefit.comparison.comparison import Comparison
from choicefit.fitting.records import PosteriorFit, Summary, TemperedFit
from choicefit.study.learner import PARAMETERS
from choicefit.study.submodel import SubModel

_NUMBERS = ["map", *Summary.model_fields, "rhat_max", "ess_min"]


def estimates_table(
    models: dict[str, SubModel],
    tempered: dict[tuple[str, str], TemperedFit],
    posterior: dict[tuple[str, str], PosteriorFit],
) -> pd.DataFrame:
    rows = [
        {"participant": who, "model": model, "parameter": name}
        | _estimate(name, fit, posterior.get((who, model)))
        for (who, model), fit in tempered.items()
        for name in models[model].free
    ]
    columns = ["participant", "model", "parameter", *_NUMBERS, "status", "note"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(_NUMBERS, float))


def _estimate(name: str, fit: TemperedFit, posterior: PosteriorFit | None) -> dict[str, object]:
    row: dict[str, object] = {"map": fit.map.get(name), "status": fit.checks.status}
    notes = [fit.no_map_reason]
    if posterior:
        row |= posterior.checks.model_dump(include={"status", "rhat_max", "ess_min"})
        notes.append(posterior.checks.reason)
        if summary := posterior.parameters.get(name):
            row |= summary.model_dump()
            if summary.sd is None:
                notes.append(
                    f"the tail is too heavy for {'a mean or ' * (summary.mean is None)}an sd"
                )
    return row | {"note": "; ".join(filter(None, notes))}


def demonstrator_table(
    models: dict[str, SubModel], comparison: Comparison, estimates: pd.DataFrame, reward_unit: float
) -> pd.DataFrame:
    """Medians over the people in the sums. No rows where there is no winner."""
    rows = []
    if winner := comparison.winner:
        counted = estimates["participant"].isin(comparison.participants["participant"])
        maps = estimates[counted & (estimates["model"] == winner)].groupby("parameter")["map"]
        medians, counts = maps.median().to_dict() | models[winner].fixed, maps.count()
        for name, parameter in PARAMETERS.items():
            raw = medians[name] * reward_unit**parameter.unit_power
            rows.append([winner, name, name in counts, medians[name], raw, counts.get(name)])
    columns = ["model", "parameter", "free", "median_map", "median_map_raw", "n_participants"]
    return pd.DataFrame(rows, columns=columns).astype({"n_participants": "Int64"})
