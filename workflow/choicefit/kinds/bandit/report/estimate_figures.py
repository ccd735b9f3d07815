"""Figures of people's parameters, and of the group's."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import special

from choicefit.arrays import Floats
from choicefit.fitting.scale import constrained, quantiles, unbounded
from choicefit.kinds.bandit.report.grids import who
from choicefit.kinds.bandit.study.submodel import SubModel, parameter_of
from choicefit.report.style import BLUE, COLOURS, GREY, ORANGE, label_powers_of_ten, panels
from choicefit.results import Results
from choicefit.study.priors import AnyPrior

_LEVELS = np.linspace(0.005, 0.995, 200)


def estimates(results: Results, name: str, model: SubModel) -> Figure:
    table = results.rows("estimates", model=name)
    table = table[who(table).isin(who(results["participants"]))]
    figure, all_axes = parameter_panels(model)
    for axes, (parameter, prior) in zip(all_axes, model.priors.items(), strict=True):
        medians = shown(prior, table["median"][table["parameter"] == parameter].dropna())
        curves = {"prior": shown(prior, quantiles(prior, _LEVELS))}
        if group := _typical_and_sd(results, name, parameter):
            typical, sd = group
            u = unbounded(prior, np.array(typical)) + sd * special.ndtri(_LEVELS)
            curves["group"] = shown(prior, constrained(prior, u))
        everything = np.concatenate([medians, *curves.values()])
        low, high = everything.min(), everything.max()
        if len(medians):
            bins = np.linspace(low, high, 31)
            axes.hist(medians, bins, density=True, color=BLUE, label="people")
        for at, (label, values) in enumerate(curves.items(), 1):
            # Capped, so that a narrow group or a pile at a bound does not flatten the rest.
            density = np.diff(_LEVELS) / np.maximum(np.diff(values), (high - low) / 4000)
            middles = (values[1:] + values[:-1]) / 2
            axes.plot(middles, density, color=COLOURS[at % len(COLOURS)], label=label)
        if is_log(prior):
            label_powers_of_ten(axes.xaxis, low, high)
        has_unit = model.learner.by_name[parameter_of(parameter)].unit_power
        axes.set(xlabel=f"{parameter} (model units)" if has_unit else parameter, yticks=[])
    all_axes[0].set(ylabel="density")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def shrinkage(results: Results, name: str, model: SubModel) -> Figure:
    separate, pooled = (
        results.rows(table, model=name).assign(who=who).set_index(["who", "parameter"])["median"]
        for table in ("estimates", "pooled_people")
    )
    both = pd.concat({"separate": separate, "pooled": pooled}, axis=1).dropna()
    figure, all_axes = parameter_panels(model)
    for axes, (parameter, prior) in zip(all_axes, model.priors.items(), strict=True):
        values = shown(prior, both[both.index.get_level_values("parameter") == parameter])
        axes.plot(*values.T, ".", color=BLUE, alpha=0.6, markersize=4)
        if group := _typical_and_sd(results, name, parameter):
            axes.axhline(shown(prior, group[0]), color=ORANGE, linewidth=0.8)
        if len(values):
            ends = [values.min(), values.max()]
            axes.plot(ends, ends, color=GREY, linewidth=0.7)
            for axis in (axes.xaxis, axes.yaxis) if is_log(prior) else ():
                label_powers_of_ten(axis, *ends)
        axes.set(title=parameter, xlabel="separate")
    all_axes[0].set(ylabel="pooled")
    return figure


def _typical_and_sd(results: Results, model: str, parameter: str) -> tuple[float, float] | None:
    rows = results.rows("pooled_group", model=model, parameter=parameter).set_index("term")
    typical = rows["median"].get("typical")
    return (typical, rows["median"]["sd"]) if pd.notna(typical) else None


def parameter_panels(model: SubModel) -> tuple[Figure, list[Any]]:
    return panels(len(model.free), columns=5 if len(model.free) < 6 else 4, height=2.3)


def is_log(prior: AnyPrior) -> bool:
    return prior.support == (0, math.inf)


def shown(prior: AnyPrior, values: Any) -> Floats:
    values = np.asarray(values, float)
    return np.asarray(np.log10(np.maximum(values, 1e-300)) if is_log(prior) else values)
