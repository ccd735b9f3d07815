"""Figures of the comparison, the estimates and the chains."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import special

from choicefit.fitting.scale import quantiles
from choicefit.kinds.bandit.report.grids import who
from choicefit.kinds.bandit.study.submodel import SubModel, parameter_of
from choicefit.kinds.bandit.tables.caveats import CRITERION_NAMES
from choicefit.kinds.bandit.tables.comparison import SCORE_COLUMNS
from choicefit.report.style import (
    BLUE,
    COLOURS,
    MARKERS,
    ORANGE,
    label_powers_of_ten,
    panels,
    short,
)
from choicefit.results import Results

MOST_MODELS = 32
_MOST_NAMED_PEOPLE = 45
_FAR_BEHIND = 10  # nats


def _leading(results: Results) -> pd.DataFrame:
    return results["model_comparison"].sort_values("rank", kind="stable")[:MOST_MODELS]


def differences(results: Results) -> Figure:
    table = _leading(results)
    figure, (axes,) = panels(1, height=1.1 + 0.24 * len(table))
    reach = special.stdtrit(max(table["n_participants"].iloc[0] - 1, 1), 0.975)
    for at, (criterion, name) in enumerate(CRITERION_NAMES.items()):
        gap, place = f"delta_{criterion}", np.arange(len(table)) + 0.3 * at - 0.15
        style = {"fmt": MARKERS[at], "color": COLOURS[at], "markersize": 4, "label": f"by {name}"}
        axes.errorbar(table[gap], place, xerr=reach * table[f"{gap}_se"].fillna(0), **style)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_yticks(range(len(table)), map(short, table["model"]))
    axes.set(xlabel="behind the best model (nats, summed over people)", ylabel="model")
    axes.invert_yaxis()
    axes.legend(loc="upper right")
    return figure


def people_by_models(results: Results, criterion: str) -> Figure:
    table, fits = _leading(results), results["fits"]
    scores = fits.assign(who=who(fits)).pivot_table(SCORE_COLUMNS[criterion], "who", "model")
    scores = scores.loc[who(results["participants"])]
    behind = scores.sub(scores.min(axis=1), axis=0)[table["model"]]
    behind = behind.iloc[np.lexsort((behind.iloc[:, 0], behind.to_numpy().argmin(axis=1)))]
    is_named = len(behind) <= _MOST_NAMED_PEOPLE
    height = 1.5 + 0.24 * len(table)
    if is_named:
        height += 0.04 * max(len(short(each)) for each in behind.index)
    figure, (heat, bars) = panels(2, height=height, width_ratios=[4, 1], sharey=True)
    image = heat.imshow(
        behind.T, aspect="auto", vmin=0, vmax=_FAR_BEHIND, cmap="cividis_r", interpolation="nearest"
    )
    figure.colorbar(
        image,
        ax=heat,
        location="top",
        shrink=0.5,
        aspect=35,
        extend="max",
        label="behind that person's best model (nats)",
    )
    heat.set_yticks(range(len(table)), map(short, table["model"]))
    if is_named:
        heat.set_xticks(range(len(behind)), map(short, behind.index), rotation=90, fontsize=7)
    heat.set(xlabel="participants, grouped by their best model", ylabel="model")
    bars.barh(range(len(table)), table["expected_frequency"].fillna(0), color=BLUE)
    bars.set(xlabel="expected frequency", xlim=(0, 1))
    return figure


def estimates(results: Results, name: str, model: SubModel) -> Figure:
    table = results.rows("estimates", model=name)
    table = table[who(table).isin(who(results["participants"]))]
    figure, all_axes = panels(len(model.free), columns=5 if len(model.free) < 6 else 4, height=2.3)
    levels = np.linspace(0.005, 0.995, 200)
    for axes, (parameter, prior) in zip(all_axes, model.priors.items(), strict=True):
        medians = table["median"][table["parameter"] == parameter].dropna().to_numpy()
        is_log = prior.support == (0, math.inf)
        expected, medians = (
            np.log10(np.maximum(each, 1e-300)) if is_log else each
            for each in (quantiles(prior, levels), medians)
        )
        ends = min([expected[0], *medians]), max([expected[-1], *medians])
        if len(medians):
            axes.hist(medians, np.linspace(*ends, 31), density=True, color=BLUE, label="people")
        density = np.diff(levels) / np.maximum(np.diff(expected), (ends[1] - ends[0]) / 2000)
        axes.plot((expected[1:] + expected[:-1]) / 2, density, color=ORANGE, label="prior")
        if is_log:
            label_powers_of_ten(axes.xaxis, *ends)
        has_unit = model.learner.by_name[parameter_of(parameter)].unit_power
        axes.set(xlabel=f"{parameter} (model units)" if has_unit else parameter, yticks=[])
    all_axes[0].set(ylabel="density")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def traces(results: Results) -> Figure:
    table = results["traces"]
    fits = table.assign(who=who(table)).groupby(["who", "model", "stage", "quantity"], sort=False)
    figure, all_axes = panels(len(fits), columns=3, height=2.3)
    for axes, ((person, model, stage, quantity), own) in zip(all_axes, fits, strict=True):
        for chain, draws in own.groupby("chain"):
            axes.plot(
                draws["draw"], draws["value"], color=COLOURS[chain % len(COLOURS)], linewidth=0.6
            )
        axes.set(
            title=f"{short(person)}\n{short(model)}, {stage}",
            xlabel="draw (thinned)",
            ylabel=quantity,
        )
    return figure
