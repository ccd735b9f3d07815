"""Figures of what goes with a covariate or a condition."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from choicefit.kinds.bandit.report.estimate_figures import is_log, parameter_panels, shown
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.pooling.design import CONDITION, Covariate
from choicefit.report.style import BLUE, GREY, ORANGE, label_powers_of_ten, panels, short
from choicefit.results import Results


def forest(results: Results) -> Figure:
    table = results.rows("effects", model=results.winner)
    figure, (axes,) = panels(1, height=0.8 + 0.24 * len(table))
    places = np.arange(len(table))
    colours = np.where((table["lower"] > 0) | (table["upper"] < 0), ORANGE, BLUE)
    axes.hlines(places, table["d_lower"], table["d_upper"], colours)
    axes.scatter(table["d"], places, 14, colours)
    axes.axvline(0, color="black", linewidth=0.6)
    names = [f"{short(row.parameter)}: {short(row.term)}" for row in table.itertuples()]
    axes.set_yticks(places, names)
    axes.set(xlabel="effect (sds between people)", ylim=(len(table) - 0.5, -0.5))
    return figure


def against(results: Results, model: SubModel, factor: Covariate, is_paired: bool) -> Figure:
    """People's pooled estimates, with the typical value along the covariate."""
    figure, all_axes = parameter_panels(model)
    for axes, (parameter, prior) in zip(all_axes, model.priors.items(), strict=True):
        which = {"model": results.winner, "parameter": parameter}
        people = results.rows("pooled_people", **which).dropna(subset="median")
        place_of = {label: at for at, label in enumerate(factor.labels)}
        x = (
            people[CONDITION].map(place_of)
            if is_paired
            else people["participant"].map(factor.values)
        )
        y = shown(prior, people["median"])
        band = results.rows("pooled_levels", **which, covariate=factor.name)
        ends = shown(prior, band[["median", "lower", "upper"]]).T
        if is_paired:
            lines = pd.DataFrame({"x": x, "y": y, "who": people["participant"]})
            lines = lines.pivot(index="x", columns="who", values="y")
            axes.plot(lines.index, lines, ".-", color=GREY, alpha=0.4, linewidth=0.6, markersize=3)
        else:
            width = 0.15 if factor.labels else 0
            jitter = np.random.default_rng(1).uniform(-width, width, len(x))
            axes.plot(x + jitter, y, ".", color=BLUE, alpha=0.5, markersize=4)
        _typical(axes, factor, *ends)
        if is_log(prior):
            label_powers_of_ten(axes.yaxis, *axes.get_ylim())
        axes.set(title=parameter, xlabel=short(factor.name))
    return figure


def _typical(axes: Any, factor: Covariate, median: Any, lower: Any, upper: Any) -> None:
    if not factor.labels:
        axes.fill_between(factor.levels, lower, upper, color=ORANGE, alpha=0.3, linewidth=0)
        axes.plot(factor.levels, median, color=ORANGE)
        return
    errors = [median - lower, upper - median]
    axes.errorbar(factor.levels, median, errors, fmt="o", color=ORANGE, zorder=3)
    is_crowded = sum(map(len, factor.labels)) > 20
    axes.set_xticks(factor.levels, map(short, factor.labels), rotation=90 if is_crowded else 0)
    axes.set_xlim(-0.5, len(factor.labels) - 0.5)
