"""Figures of what was simulated: the demonstrator, the predictive checks and recovery."""

import numpy as np
from matplotlib.figure import Figure

from choicefit.kinds.bandit.simulation.behaviour import MEASURES
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.simulating import Picture
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.report.style import BLUE, COLOURS, GREY, MARKERS, ORANGE, dots_and_box, panels, short
from choicefit.results import Results

_GROUPS = {"people": (BLUE, "-", "people"), "agents": (ORANGE, "--", "simulated agents")}
_REWARD = "mean reward (data's units)"
_MOST_NUMBERED_MODELS = 10


def _trial_label(study: StudyFile) -> str:
    return "trial within a block" if study.task.reset_between_blocks else "trial"


def demonstrator(results: Results, study: StudyFile) -> Figure:
    figure, (curve, spread) = panels(2, height=3.5, width_ratios=[2.4, 1])
    measure, settings = results["demonstrator_test"]["measure"].iloc[0], study.demonstrator
    for at, (group, (colour, dashes, label)) in enumerate(_GROUPS.items()):
        own = results.rows("learning_curves", group=group)
        curve.fill_between(
            own["trial"], own["lower"], own["upper"], color=colour, alpha=0.2, linewidth=0
        )
        curve.plot(own["trial"], own["mean_reward"], dashes, color=colour, label=label)
        dots_and_box(spread, at, results.rows("performance", group=group)[measure], colour)
    if settings.watched_from:
        curve.axvspan(
            0.5,
            settings.watched_from - 0.5,
            color=GREY,
            alpha=0.15,
            linewidth=0,
            label="not watched",
        )
    if settings.earliest_switch:
        curve.axvline(
            settings.earliest_switch, color="black", linestyle=":", label="earliest switch"
        )
    curve.set(xlabel=_trial_label(study), ylabel=_REWARD)
    figure.legend(loc="outside lower center", ncols=4)
    spread.set_xticks([0, 1], [label for *_, label in _GROUPS.values()])
    spread.set(
        ylabel="mean quality of the chosen arm (1 is worst)"
        if measure == "mean_quality"
        else _REWARD
    )
    return figure


def predictive(results: Results, study: StudyFile) -> Figure:
    figure, (curve, *scatters) = panels(1 + len(MEASURES), columns=3, height=2.8)
    table = results["predictive_curve"]
    curve.fill_between(
        table["trial"],
        table["lower"],
        table["upper"],
        color=ORANGE,
        alpha=0.35,
        linewidth=0,
        label="simulated, 95%",
    )
    curve.plot(table["trial"], table["observed"], color=BLUE, linewidth=1, label="people")
    curve.set(title="learning curve", xlabel=_trial_label(study), ylabel=_REWARD)
    figure.legend(loc="outside upper left", ncols=2)
    for axes, (measure, words) in zip(scatters, MEASURES.items(), strict=True):
        own = results.rows("predictive_people", measure=measure).dropna(subset="observed")
        for is_outside, style in {
            False: {"marker": ".", "color": BLUE},
            True: {"marker": "x", "color": ORANGE},
        }.items():
            some = own[own["outside"] == is_outside]
            axes.plot(
                some["observed"], some["predicted"], linestyle="", markersize=4, alpha=0.7, **style
            )
        if len(own):
            axes.axline([own["observed"].mean()] * 2, slope=1, color=GREY, linewidth=0.7)
        axes.set(title=words, xlabel="observed", ylabel="simulated")
    return figure


def picture(results: Results, title: str, keys: Picture) -> Figure:
    table = results.rows("predictive_pictures", picture=title).fillna({"line": ""})
    figure, (axes,) = panels(1, height=3.4, width=6.5)
    place_of = {label: at for at, label in enumerate(table["x"].unique())}
    lines = table.groupby("line", sort=False)
    for at, (label, own) in enumerate(lines):
        x = own["x"].map(place_of) + 0.3 * ((at + 0.5) / len(lines) - 0.5)
        colour, name = COLOURS[at % len(COLOURS)], keys.by[-1] if len(keys.by) > 1 else "arm"
        axes.vlines(x, own["lower"], own["upper"], colour, linewidth=7, alpha=0.3)
        axes.plot(
            x,
            own["observed"],
            MARKERS[at % len(MARKERS)] + "-",
            color=colour,
            markersize=4,
            linewidth=0.8,
            label=f"{name}: {short(label)}",
        )
    every = 1 + len(place_of) // 16
    axes.set_xticks(list(place_of.values())[::every], list(map(short, place_of))[::every])
    words = {
        "choice": f"share of choices{f' of {keys.arm}' if keys.arm else ''}",
        "stay": "share of choices repeated",
        "reward": _REWARD,
    }
    axes.set(title=title, xlabel=keys.by[0], ylabel=words[keys.measure])
    if 1 < len(lines) <= 12:
        figure.legend(loc="outside right center")
    return figure


def confusion(results: Results, column: str) -> Figure:
    """`column` is "confusion" or "inversion"."""
    matrices = results["recovery_models"].groupby(["level", "criterion"], sort=False)
    models = list(results["recovery_models"]["winner"].unique())
    figure, all_axes = panels(len(matrices), columns=2, height=2.4 + 0.16 * min(len(models), 14))
    for axes, ((level, criterion), own) in zip(all_axes, matrices, strict=True):
        shares = own[column].to_numpy(float).reshape(len(models), -1)
        image = axes.imshow(shares, vmin=0, vmax=1, aspect="auto", cmap="Blues")
        for (row, place), share in np.ndenumerate(shares):
            if len(models) <= _MOST_NUMBERED_MODELS and share >= 0.005:
                colour = "white" if share > 0.55 else "black"
                axes.text(
                    place, row, f"{share:.2f}", ha="center", va="center", color=colour, fontsize=8
                )
        every = 1 + len(models) // 25
        ticks = range(0, len(models), every), list(map(short, models[::every]))
        axes.set_xticks(*ticks, rotation=90 if sum(map(len, ticks[1])) > 40 else 0)
        axes.set_yticks(*ticks)
        who = "one person" if level == "person" else f"a group of {own['group_size'].iloc[0]:,}"
        axes.set(
            title=f"{who}, by {CRITERIA[criterion].name}", xlabel="winner", ylabel="true model"
        )
    meaning = {"confusion": "P(winner | true model)", "inversion": "P(true model | winner)"}[column]
    figure.colorbar(image, ax=all_axes, shrink=0.5, label=meaning)
    return figure


def recovered(results: Results, model: str) -> Figure:
    by_parameter = results.rows("recovery_people", model=model).groupby("parameter", sort=False)
    figure, all_axes = panels(len(by_parameter), columns=3, height=2.7)
    for axes, (parameter, own) in zip(all_axes, by_parameter, strict=True):
        values = own[["true", "median", "lower", "upper"]].astype(float)
        is_log = values.min(axis=None) > 0 and values["true"].max() > 5 * max(
            values["true"].median(), 1
        )
        values, unit = (np.log10(values), " (log10)") if is_log else (values, "")
        axes.vlines(
            values["true"], values["lower"], values["upper"], color=BLUE, alpha=0.3, linewidth=0.8
        )
        axes.plot(values["true"], values["median"], ".", color=BLUE)
        axes.axline([values["true"].mean()] * 2, slope=1, color=GREY, linewidth=0.7)
        axes.set(xlabel=f"true {parameter}{unit}", ylabel=f"recovered{unit}")
    return figure
