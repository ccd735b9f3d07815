"""What every figure has in common. Colours are Okabe and Ito's, for colour-blind readers."""

import io
import math
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, PINK, SKY, GREY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#777777",
)
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, GREY)
MARKERS = "os^Dv<"
WIDTH = 9.4  # inches
_LONGEST_LABEL = 28
_MOST_DOTS = 1000

matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # a user's $x_1$ is text
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "pdf.fonttype": 42,  # journals ask for fonts that can be edited
        "image.cmap": "cividis",
    }
)


def panels(
    count: int, columns: int = 0, height: float = 3, width: float = WIDTH, **options: Any
) -> tuple[Figure, list[Any]]:
    """`height` is that of one row."""
    columns = min(columns or count, count)
    rows = math.ceil(count / columns)
    figure = Figure((width, height * rows + 0.2), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def label_powers_of_ten(axis: Any, lowest: float, highest: float) -> None:
    """For an axis that shows log10 of its quantity."""
    steps = (1, 2, 5) if highest - lowest < 1.5 else (1, 3) if highest - lowest < 2.5 else (1,)
    decades = range(math.floor(lowest), math.ceil(highest) + 1, 1 + int(highest - lowest) // 5)
    values = [step * 10.0**decade for decade in decades for step in steps]
    values = [value for value in values if lowest <= math.log10(value) <= highest]
    if len(values) < 2:
        values = [
            float(f"{10 ** (lowest + share * (highest - lowest)):.3g}") for share in (0.1, 0.5, 0.9)
        ]
    axis.set_ticks(list(map(math.log10, values)), [f"{value:g}" for value in values])


def small_multiples(
    count: int, columns: int, height: float, xlabel: str, ylabel: str, **limits: tuple[float, float]
) -> tuple[Figure, list[Any]]:
    """Panels on one scale, with ticks only at the edges. A fixed layout draws them much faster."""
    rows = math.ceil(count / columns)
    figure = Figure((WIDTH, total := height * rows + 1.05))
    edges = {"left": 0.07, "right": 0.985, "top": 1 - 0.55 / total, "bottom": 0.5 / total}
    places = figure.add_gridspec(rows, columns, wspace=0.08, hspace=0.25, **edges)
    all_axes = [figure.add_subplot(places[at], **limits) for at in range(count)]
    for at, axes in enumerate(all_axes):
        axes.xaxis.set_visible(at >= count - columns)
        axes.yaxis.set_visible(at % columns == 0)
        axes.locator_params(nbins=4, steps=[1, 2, 5, 10])
        axes.locator_params("x", prune="lower", nbins=5)  # a 0 would touch the panel before
    figure.supxlabel(xlabel, fontsize=9)
    figure.supylabel(ylabel, x=0.005, fontsize=9)
    return figure, all_axes


def dots_and_box(axes: Any, place: int, values: Any, colour: str) -> None:
    shown = values[:_MOST_DOTS]
    jitter = np.random.default_rng(1).uniform(-0.18, 0.18, len(shown))
    axes.plot(place + jitter, shown, ".", color=colour, alpha=0.45, markersize=4)
    axes.boxplot(
        values, positions=[place], widths=0.55, showfliers=False, medianprops={"color": "black"}
    )


def pages[Item](items: list[Item], size: int) -> list[list[Item]]:
    """Of nearly equal length."""
    size = math.ceil(len(items) / math.ceil(len(items) / size))
    return [items[start : start + size] for start in range(0, len(items), size)]


def short(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[:13]}...{label[-12:]}"


def rendered(figure: Figure, is_simulated: bool) -> dict[str, bytes]:
    """By suffix."""
    if is_simulated:
        figure.suptitle("Simulated data", x=0.995, ha="right", color=GREY, fontsize=8)
    files = {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the page and tables have the text
        FigureCanvasAgg(figure)
        if engine := figure.get_layout_engine():  # once, not again for each file
            engine.execute(figure)
            figure.set_layout_engine(None)
        for suffix, metadata in {"png": {}, "pdf": {"CreationDate": None}}.items():
            figure.savefig(buffer := io.BytesIO(), format=suffix, dpi=150, metadata=metadata)
            files[suffix] = buffer.getvalue()
    return files
