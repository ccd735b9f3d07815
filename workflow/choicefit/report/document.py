"""A report as a list of sections, and the files that it becomes."""

import base64
import html
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import jinja2
from matplotlib.figure import Figure
from PIL import Image

from choicefit.files import write_whole
from choicefit.report.credits import references
from choicefit.report.grid import Grid
from choicefit.report.style import rendered
from choicefit.report.text import aligned, bullets, wrapped

_MOST_ROWS = 300


@dataclass(frozen=True)
class Table:
    name: str
    """Of the file that holds it in full, if any does."""
    grid: Grid
    caption: str = ""
    is_typeset: bool = False
    """Whether it is also saved as LaTeX and Markdown."""

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.grid.values(), strict=True))

    @property
    def is_long(self) -> list[bool]:
        """Whether each column holds phrases, which wrap, and not values."""
        return [any(len(cell) > 28 for cell in column) for column in self.grid.values()]


@dataclass(frozen=True)
class Chart:
    name: str
    figure: Figure
    caption: str
    is_shown: bool = True
    """Otherwise it is only saved."""
    is_simulated: bool = False
    """Even in a study of real data."""


@dataclass(frozen=True)
class Lines:
    """Equations or code, as they are written."""

    lines: list[str]


Block = str | list[str] | Table | Chart | Lines
"""A list is one of warnings or remarks."""


@dataclass(frozen=True)
class Report:
    name: str
    is_simulated: bool
    sections: dict[str, list[Block]]

    @property
    def blocks(self) -> list[Block]:
        return [block for section in self.sections.values() for block in section]


def write_report(report: Report, folder: Path) -> None:
    pictures = {}
    for block in report.blocks:
        if isinstance(block, Chart):
            files = rendered(block.figure, report.is_simulated or block.is_simulated)
            for suffix, content in files.items():
                write_whole(folder / f"figures/{block.name}.{suffix}", content)
            pictures[block.name] = _embedded(files["png"]) if block.is_shown else ""
        elif isinstance(block, Table) and block.is_typeset:
            label = "Simulated data." if report.is_simulated else ""
            write_whole(folder / f"{block.name}.tex", as_latex(block, label).encode())
            write_whole(folder / f"{block.name}.md", as_markdown(block, label).encode())
    text = Path(__file__).with_name("page.html.jinja").read_text("utf-8")
    template = jinja2.Template(
        text, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    page = template.render(report=report, pictures=pictures, most_rows=_MOST_ROWS)
    write_whole(folder / "report.html", page.encode())
    if cited := [each for each in references().values() if str(each) in html.unescape(page)]:
        write_whole(folder / "references.bib", "\n".join(each.bibtex for each in cited).encode())


def _embedded(png: bytes) -> str:
    """With a palette, which makes the page a third of the size."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(buffer := io.BytesIO(), "png")
    return base64.b64encode(buffer.getvalue()).decode()


def as_text(report: Report, titles: Collection[str]) -> list[str]:
    """The words and tables of some sections, for the terminal."""
    parts = []
    for block in (block for title in titles for block in report.sections[title]):
        if isinstance(block, Table):
            parts.append(aligned(block.grid))
        elif isinstance(block, str | list):
            parts.append(wrapped(block) if isinstance(block, str) else bullets(block))
    return parts


_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "\n": " ",
    }
)


def as_latex(table: Table, label: str) -> str:
    header, *rows = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
        for row in [table.grid, *table.rows]
    )
    width = len(table.grid)
    footer = [rf"\multicolumn{{{width}}}{{l}}{{{label}}} \\"] if label else []
    lines = [
        rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}",
        r"\hline",
        header,
        r"\hline",
        *rows,
        r"\hline",
    ]
    return "\n".join([*lines, *footer, r"\end{tabular}", ""])


def as_markdown(table: Table, label: str) -> str:
    def line(row: list[str]) -> str:
        return f"| {' | '.join(row)} |\n"

    header, *rows = (
        line([re.sub(r"[\\`*_{}\[\]<>|$&~!]", r"\\\g<0>", " ".join(cell.split())) for cell in row])
        for row in [table.grid, *table.rows]
    )
    rule = line([":--", *["--:"] * (len(table.grid) - 1)])
    return "".join([header, rule, *rows, f"\n{label}\n" if label else ""])
