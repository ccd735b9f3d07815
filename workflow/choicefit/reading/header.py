"""Find the header among a table's first rows, and our columns in it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from choicefit.errors import DataError
from choicefit.reading.exclusions import row_rules
from choicefit.reading.problems import quoted
from choicefit.reading.wide import TRIAL, Unstacking
from choicefit.study.labels import folded
from choicefit.study.trial_files import Data

ROWS_ABOVE_HEADER = 100
_FEWEST_STACKED = 5


def header_key(cell: str) -> str:
    return " ".join(folded(cell).split())


def is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def source_key(derived: str, header: str) -> str:
    return f"derive.{derived} {header}"


def is_only_consulted(key: str) -> bool:
    """Whether the column picks rows or makes another, and so need not be kept."""
    return key.startswith(("include_rows.", "exclude_rows.", "derive."))


def named_headers(data: Data, further: Mapping[str, str]) -> dict[str, str]:
    wanted = data.columns.wanted | dict(further)
    columns = {ours: header for ours, header in wanted.items() if ours not in data.in_file_name}
    return columns | {rule.key: columns.get(rule.column, rule.column) for rule in row_rules(data)}


class MissingColumnsError(DataError):
    pass


@dataclass(frozen=True)
class Wanted:
    """The headers to look for. Each is filed under the key of the study file that names it."""

    headers: dict[str, str]
    optional: set[str]
    anchor: str = "choice"
    """A column that every whole row reaches."""
    decimals: tuple[str, ...] = ("reward",)
    """The columns of numbers that need not be whole."""
    can_be_named: bool = True
    """Whether the study file can give other headers for them."""
    has_header: bool = True
    every_cell: bool = False
    """Whether the other columns are wanted too, and not only a sample of them."""

    @classmethod
    def by(cls, data: Data, further: Mapping[str, str]) -> "Wanted":
        """`further` has the headers of more columns, all of them required."""
        headers, derived, anchor = named_headers(data, further), set(), "choice"
        numbers = [
            "reward",
            "forgone",
            *(ours for ours in further if ours not in data.columns.wanted),
        ]
        sources = dict[str, str]()
        for name, rule in data.derive.items():
            own = {
                source_key(name, each): each
                for each in rule.sources
                if header_key(each) not in derived
            }
            sources |= own
            derived.add(header_key(name))
            numbers += own if rule.sum or rule.product else ()
        numbers += [rule.key for rule in row_rules(data) if rule.bounds]
        headers = {ours: each for ours, each in headers.items() if header_key(each) not in derived}
        optional = set(filter(data.columns.may_be_absent, headers.keys() - further.keys()))
        if anchor not in headers:
            anchor = next(iter(sources))
        return cls(headers | sources, optional, anchor, tuple(numbers), has_header=data.header)

    def unstacking(self, header: Sequence[str]) -> Unstacking | None:
        patterns = [header_key(each) for each in self.headers.values() if TRIAL in each]
        return Unstacking.of(header, list(map(header_key, header)), patterns) if patterns else None

    def missing_from(self, row: Sequence[str]) -> list[str]:
        present = set(
            map(header_key, [*row, *(wide.header if (wide := self.unstacking(row)) else ())])
        )
        return [
            ours
            for ours, header in self.headers.items()
            if ours not in self.optional and header_key(header) not in present
        ]

    def best_row[Place](self, rows: Iterable[tuple[Place, list[str]]]) -> tuple[Place, list[str]]:
        """The first row that has every column or, failing that, the likeliest to be the header."""

        def shortfall(candidate: tuple[Place, list[str]]) -> tuple[int, ...]:
            row = candidate[1]
            if not self.has_header:
                return (-len(row),)
            missing = len(self.missing_from(row))
            return (missing, -sum(map(is_word, row)), -sum(map(bool, row))) if missing else (0,)

        return min(rows, key=shortfall)

    def positions(self, header: Sequence[str], path: Path, line: int) -> dict[str, int]:
        if missing := self.missing_from(header):
            found = ", ".join(quoted(cell) for cell in header[:40] if cell) or "nothing"
            remedies = self.other_layout(header, missing) or " ".join(map(self._remedy, missing))
            raise MissingColumnsError(f"{path}, line {line}: the header has {found}. {remedies}")
        keys = [header_key(cell) for cell in header]
        for name in self.headers.values():
            if keys.count(header_key(name)) > 1:
                raise DataError(f'{path}, line {line}: two columns are named "{name}". Rename one.')
        wanted = {ours: header_key(name) for ours, name in self.headers.items()}
        for rule, theirs in self.headers.items():
            kind, _, named = rule.partition(".")
            if kind.endswith("_rows") and header_key(named) in set(keys) - {wanted[rule]}:
                raise DataError(
                    f"{path}, line {line}: {rule} could mean the column {quoted(named)}, or "
                    f"{quoted(theirs)}, which has that role. Name {quoted(theirs)}, or rename "
                    "the other."
                )
        unused = [cell for cell in header if header_key(cell) not in wanted.values()]
        for ours in sorted(self.optional):  # to overlook one would quietly change every fit
            alike = [cell for cell in unused if ours in header_key(cell)]
            if alike and wanted[ours] not in keys:
                remedy = (
                    f"Give its name in data.columns.{ours}, or set that to null if there is none"
                )
                raise DataError(
                    f"{path}, line {line}: {quoted(alike[0])} may be the {ours} column. "
                    f"{remedy if self.can_be_named else f'Rename it to {ours}, or remove it'}."
                )
        return {ours: keys.index(key) for ours, key in wanted.items() if key in keys}

    def other_layout(self, header: Sequence[str], missing: Sequence[str]) -> str:
        if not (self.can_be_named and self.has_header and "choice" in missing):
            return ""
        if any(TRIAL in each for each in self.headers.values()):
            return ""
        stems = Counter(
            re.sub(r"\d+", TRIAL, cell, count=1) for cell in set(header) if re.search(r"\d", cell)
        )
        if stems and max(stems.values()) >= _FEWEST_STACKED and is_word(header[0] or "index"):
            return (
                "It seems to have a row for each person, and a column for each trial. With choices "
                "and rewards in one file, name them as in data.columns: "
                '{choice: "choice_{trial}", reward: "reward_{trial}"}.'
            )
        if 2 * sum(cell.strip() != "" and not is_word(cell) for cell in header) >= len(header):
            return (
                "The file seems to have no header. Set data.header to false, and give each "
                "column's place in data.columns, as in {participant: 1, trial: 2, choice: 3}."
            )
        return ""

    def _remedy(self, ours: str) -> str:
        if not self.can_be_named:
            return f'No column is named "{self.headers[ours]}": add or rename one.'
        if ours.startswith("covariate "):
            return f'No column is named "{self.headers[ours]}": correct it under covariates.'
        if ours == "second choice" or (ours == "cue" and "second choice" in self.headers):
            return f'No column is named "{self.headers[ours]}": correct data.columns.second.'
        key = ours.partition(" ")[0] if is_only_consulted(ours) else f"columns.{ours}"
        other_way = {
            "participant": ", or set data.participant_from_file_name",
            "trial": ", or null if the rows are in the order of play",
        }.get(ours, "")
        return f'No column is named "{self.headers[ours]}": give its name in data.{key}{other_way}.'
