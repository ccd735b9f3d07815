"""The figures of the paper's supplement, and one for new games."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from choicefit.report.style import BLUE, GREY, ORANGE, WIDTH, panels, short, small_multiples
from choicefit.results import Results


def distributions(results: Results) -> Figure:
    figure, (periods, rates) = panels(2, height=2.7)
    counts = results["periods"]
    periods.bar(counts["period"], counts["decisions"] / counts["decisions"].sum(), color=BLUE)
    periods.set(xlabel="period", ylabel="share of the decisions")
    rates.hist(
        results["structures"]["cooperation"], np.linspace(0, 1, 11), color=BLUE, edgecolor="white"
    )
    rates.set(xlabel="share of a structure's decisions that cooperate", ylabel="structures")
    return figure


def feedback_noise(sd: float, seed: int) -> Figure:
    figure, (axes,) = panels(1, height=2.2, width=WIDTH / 2)
    axes.hist(
        np.random.default_rng(seed).normal(0, sd, 10**6),
        80,
        density=True,
        histtype="stepfilled",
        color=BLUE,
    )
    axes.set(xlabel="noise added to a probability of cooperating", ylabel="density")
    return figure


def series(table: pd.DataFrame, structures: pd.DataFrame) -> Figure:
    limits = {"xlim": (0.5, table["period"].max() + 0.5), "ylim": (0, 1)}
    figure, all_axes = small_multiples(
        len(structures), 6, 1.25, "period", "share who cooperate", **limits
    )
    for axes, row in zip(all_axes, structures.itertuples(), strict=True):
        own = table[table["structure"] == row.structure]
        axes.plot(
            own["period"],
            own["observed"],
            "o-",
            color=BLUE,
            markersize=2.5,
            linewidth=1,
            label="observed",
        )
        axes.plot(own["period"], own["predicted"], "--", color=ORANGE, label="predicted")
        axes.set_title(short(f"{row.structure} ({row.study})"), fontsize=8, y=1, pad=2)
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="upper left", ncols=2)
    return figure


def sensitivity(table: pd.DataFrame) -> Figure:
    figure, all_axes = panels(2, height=1.2 + 0.3 * len(table), sharey=True)
    names = {"prcc": "partial rank correlation", "srrc": "standardised rank regression coefficient"}
    for axes, (column, name) in zip(all_axes, names.items(), strict=True):
        axes.hlines(
            range(len(table)), table[f"{column}_lower"], table[f"{column}_upper"], color=BLUE
        )
        axes.plot(table[column], range(len(table)), "o", color=BLUE, markersize=4)
        axes.axvline(0, color=GREY, linewidth=0.7)
        axes.set(xlabel=name, xlim=(-1, 1))
    labels = [
        f"{row.variable}, {row.lowest:.3g} to {row.highest:.3g}{' *' if row.outside_data else ''}"
        for row in table.itertuples()
    ]
    all_axes[0].set_yticks(range(len(table)), labels)
    all_axes[0].invert_yaxis()
    return figure


def new_games(table: pd.DataFrame) -> Figure:
    games = table.groupby("game", sort=False)
    figure, all_axes = panels(
        len(games), columns=3, height=2.6, width=WIDTH * min(len(games) + 0.5, 3) / 3
    )
    for axes, (name, own) in zip(all_axes, games, strict=True):
        for prefix, label, shade in [("new_lab_", "in a new lab", 0.15), ("", "95% interval", 0.3)]:
            if f"{prefix}lower" in own:
                axes.fill_between(
                    own["period"],
                    own[f"{prefix}lower"],
                    own[f"{prefix}upper"],
                    color=BLUE,
                    alpha=shade,
                    linewidth=0,
                    label=label,
                )
        axes.plot(own["period"], own["predicted"], color=BLUE, label="expected")
        axes.set(title=short(name), xlabel="period", ylabel="share who cooperate", ylim=(0, 1))
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
