"""Figures of the comparison and of the chains."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import special

from choicefit.kinds.bandit.report.grids import who
from choicefit.kinds.bandit.tables.caveats import favourites
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.report.style import (
    BLUE,
    COLOURS,
    MARKERS,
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
    figure, (axes,) = panels(1, height=1.1 + 0.3 * len(table))
    reach = special.stdtrit(max(table["n_participants"].iloc[0] - 1, 1), 0.975)
    for at, key in enumerate(favourites(table)):
        gap = f"delta_{key}"
        place = np.arange(len(table)) + 0.25 * (at - 1)
        name = CRITERIA[key].name
        style = {"fmt": MARKERS[at], "color": COLOURS[at], "markersize": 4, "label": f"by {name}"}
        axes.errorbar(table[gap], place, xerr=reach * table[f"{gap}_se"].fillna(0), **style)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_yticks(range(len(table)), map(short, table["model"]))
    axes.set(xlabel="behind the best model (nats, summed over people)", ylabel="model")
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def people_by_models(results: Results) -> Figure:
    table = _leading(results)
    column = CRITERIA[table["ranked_by"].iloc[0]].column
    fits = results["fits" if column in results["fits"] else "pooled_scores"]
    counted = results["participants"]
    if "condition" in fits and fits["condition"].isna().any():  # scores of whole people
        counted = counted[["participant"]].drop_duplicates()
    scores = fits.assign(who=who(fits)).pivot_table(column, "who", "model").loc[who(counted)]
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
