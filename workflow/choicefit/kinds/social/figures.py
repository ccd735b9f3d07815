"""Figs. S2 to S9 of the supplement."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from choicefit.kinds.social.schema import Board, Watching
from choicefit.kinds.social.tables import BENCHMARKS, by_condition
from choicefit.report.style import (
    BLUE,
    GREY,
    ORANGE,
    WIDTH,
    dots_and_box,
    panels,
    short,
    small_multiples,
)
from choicefit.study.labels import label_key

_ARMS_ACROSS_A_PAGE = 44


def independence(pairs: pd.DataFrame, earliest: int) -> Figure:
    groups = by_condition(pairs)
    latest = int(pairs["switch_trial"].fillna(earliest).max())
    never, width = latest + max(3, (latest - earliest) // 6), max(1, (latest - earliest) / 60)
    figure, all_axes = panels(len(groups), columns=3, height=2.6, sharey=True)
    for axes, (condition, own) in zip(all_axes, groups.items(), strict=True):
        counts = own["switch_trial"].value_counts()
        axes.bar(counts.index, counts, width, color=BLUE)
        axes.bar(never, own["switch_trial"].isna().sum(), width, color=ORANGE)
        ticks = np.unique(np.linspace(earliest, latest, 4).round().astype(int))
        axes.set_xticks([*ticks, never], [*map(str, ticks), "never"])
        axes.set(title=short(condition), xlabel="first trial alone", ylabel="participants")
    return figure


def exploration(pairs: pd.DataFrame) -> Figure:
    groups = by_condition(pairs)
    figure, all_axes = panels(2, height=3.2, sharey=True)
    for axes, (benchmark, words) in zip(all_axes, BENCHMARKS.items(), strict=True):
        for at, own in enumerate(groups.values()):
            dots_and_box(axes, at, own[f"exploration_{benchmark}"].dropna(), BLUE)
        axes.set_xticks(
            range(len(groups)), map(short, groups), rotation=30 if len(groups) > 3 else 0
        )
        axes.set(title=f"against {words}", ylabel="exploration rate", ylim=(-0.03, 1.03))
    return figure


def learning_curves(pairs: pd.DataFrame, curves: pd.DataFrame, timing: Watching) -> Figure:
    """`curves` is everyone's, so that all pages share their scales."""
    low, high = curves["reward"].min(), curves["reward"].max()
    limits = {
        "xlim": (0, curves["trial"].max() + 1),
        "ylim": (low - 0.03 * (high - low) - 1e-9, high + 0.03 * (high - low)),
    }
    figure, all_axes = small_multiples(
        len(pairs), 4, 1.45, "trial, on the demonstrator's clock", "reward", **limits
    )
    parts = curves[curves["participant"].isin(pairs["participant"])].groupby("participant")
    for axes, pair in zip(all_axes, pairs.itertuples(), strict=True):
        rows = parts.get_group(pair.participant) if pair.participant in parts.groups else curves[:0]
        for player, (colour, dashes) in {
            "demonstrator": (ORANGE, "--"),
            "participant": (BLUE, "-"),
        }.items():
            own = rows[rows["player"] == player]
            axes.plot(own["trial"], own["reward"], ".", color=colour, alpha=0.35, markersize=2.5)
            axes.plot(own["trial"], own["loess"], dashes, color=colour, label=player)
        end = (
            limits["xlim"][1]
            if pd.isna(pair.switch_trial)
            else pair.switch_trial + timing.lead - 0.5
        )
        axes.axvspan(timing.lead + 0.5, end, color=GREY, alpha=0.15, linewidth=0, label="watched")
        axes.set_title(short(pair.participant), fontsize=8, y=1, pad=2)
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="upper left", ncols=3)
    return figure


def board_of(task: Board) -> np.ndarray:
    """Each place's arm, from 0, or -1 for a gap."""
    number = {label_key(arm): at for at, arm in enumerate(task.arms)}
    if task.grid:
        return np.array(
            [[number[label_key(arm)] if arm else -1 for arm in row] for row in task.grid]
        )
    width = math.ceil(math.sqrt(len(number)))
    return np.pad(np.arange(len(number)), (0, -len(number) % width), constant_values=-1).reshape(
        -1, width
    )


def maps_across(board: np.ndarray) -> int:
    return min(max(round(_ARMS_ACROSS_A_PAGE / (2 * board.shape[1] + 3)), 1), 5)


def choice_maps(pairs: pd.DataFrame, maps: pd.DataFrame, board: np.ndarray) -> Figure:
    """All of a page's maps are one image, and equal labels one marker: far faster than panels."""
    (tall, wide), across = board.shape, maps_across(board)
    step_down, step_across = tall + 2, 2 * wide + 3
    shares = np.full((math.ceil(len(pairs) / across) * step_down, across * step_across - 2), np.nan)
    labels, by_id = np.full(shares.shape, "", object), maps.groupby("participant")
    cell = (WIDTH - 0.2) / shares.shape[1]  # inches
    figure = Figure((WIDTH, height := cell * len(shares) + 0.95))
    axes = figure.add_axes(
        (0.1 / WIDTH, 0.7 / height, 1 - 0.2 / WIDTH, 1 - 0.95 / height),
        frameon=False,
        xticks=[],
        yticks=[],
    )
    for at, participant in enumerate(pairs["participant"]):
        own = by_id.get_group(participant)
        top = at // across * step_down + 2
        left = at % across * step_across
        means = np.array(
            [*("" if math.isnan(mean) else f"{mean:.3g}" for mean in own["mean_reward"]), ""],
            object,
        )
        for start, player in [(left, "demonstrator"), (left + wide + 1, "participant")]:
            place = np.s_[top : top + tall, start : start + wide]
            shares[place] = np.append(own[f"{player}_share"].fillna(0), np.nan)[board]
            labels[place] = means[board]
            words = (
                "demonstrator, watched"
                if start == left
                else "alone"
                if own["participant_share"].notna().any()
                else "never alone"
            )
            axes.text(
                start + wide / 2,
                top - 0.1,
                words,
                ha="center",
                va="bottom",
                fontsize=6.5,
                color=GREY,
            )
        axes.text(
            left + wide + 0.5,
            top - 0.1 - 0.13 / cell,
            short(participant),
            ha="center",
            va="bottom",
            fontsize=8,
        )
    image = axes.pcolormesh(
        np.ma.masked_invalid(shares), cmap="Blues", vmin=0, vmax=1, edgecolor="face", linewidth=0
    )
    axes.set(xlim=(0, shares.shape[1]), ylim=(len(shares), 0))
    for label in set(labels.flat) - {""}:
        outline = TextPath((0, 0), label, size=min(cell * 30, 9))
        box = outline.get_extents()
        marker = Path(np.asarray(outline.vertices) - box.get_points().mean(axis=0), outline.codes)
        for colour, is_shade in {"white": shares > 0.55, "black": shares <= 0.55}.items():
            rows, columns = np.nonzero((labels == label) & is_shade)
            axes.plot(
                columns + 0.5,
                rows + 0.5,
                linestyle="",
                marker=marker,
                markersize=max(box.size),
                markeredgewidth=0,
                color=colour,
            )
    bar = figure.add_axes((0.35, 0.45 / height, 0.3, 0.1 / height))
    figure.colorbar(image, bar, orientation="horizontal", label="share of the choices")
    return figure
