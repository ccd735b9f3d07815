"""Find the header among a table's first rows, and our columns in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from choicefit.errors import DataError
from choicefit.reading.exclusions import is_row_rule, row_rules
from choicefit.reading.problems import quoted
from choicefit.study.labels import folded
from choicefit.study.trial_files import Data

ROWS_ABOVE_HEADER = 100


def header_key(cell: str) -> str:
    return " ".join(folded(cell).split())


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

    @classmethod
    def by(cls, data: Data, further: Mapping[str, str]) -> "Wanted":
        """`further` has the headers of more columns, all of them required."""
        wanted = data.columns.wanted | dict(further)
        columns = {ours: header for ours, header in wanted.items() if ours not in data.in_file_name}
        filters = {rule.key: columns.get(rule.column, rule.column) for rule in row_rules(data)}
        optional = set(filter(data.columns.may_be_absent, columns.keys() - further.keys()))
        numbers = [ours for ours in further if ours not in data.columns.wanted]
        return cls(columns | filters, optional, decimals=("reward", "forgone", *numbers))

    def missing_from(self, row: Sequence[str]) -> list[str]:
        present = set(map(header_key, row))
        return [
            ours
            for ours, header in self.headers.items()
            if ours not in self.optional and header_key(header) not in present
        ]

    def best_row[Place](self, rows: Iterable[tuple[Place, list[str]]]) -> tuple[Place, list[str]]:
        """The first row that has every column or, failing that, the likeliest to be the header."""

        def shortfall(candidate: tuple[Place, list[str]]) -> tuple[int, int]:
            missing = len(self.missing_from(candidate[1]))
            return missing, -sum(map(bool, candidate[1])) if missing else 0

        return min(rows, key=shortfall)

    def positions(self, header: Sequence[str], path: Path, line: int) -> dict[str, int]:
        if missing := self.missing_from(header):
            found = ", ".join(quoted(cell) for cell in header[:40] if cell) or "nothing"
            remedies = " ".join(self._remedy(ours) for ours in missing)
            raise DataError(f"{path}, line {line}: the header has {found}. {remedies}")
        keys = [header_key(cell) for cell in header]
        for name in self.headers.values():
            if keys.count(header_key(name)) > 1:
                raise DataError(f'{path}, line {line}: two columns are named "{name}". Rename one.')
        wanted = {ours: header_key(name) for ours, name in self.headers.items()}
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

    def _remedy(self, ours: str) -> str:
        if not self.can_be_named:
            return f'No column is named "{self.headers[ours]}": add or rename one.'
        if ours.startswith("covariate "):
            return f'No column is named "{self.headers[ours]}": correct it under covariates.'
        key = ours if is_row_rule(ours) else f"columns.{ours}"
        other_way = {
            "participant": ", or set data.participant_from_file_name",
            "trial": ", or null if the rows are in the order of play",
        }.get(ours, "")
        return f'No column is named "{self.headers[ours]}": give its name in data.{key}{other_way}.'
