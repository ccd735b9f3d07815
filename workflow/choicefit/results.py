"""A study's tables, read back from its folder. This is also the interface for notebooks."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import orjson
import pandas as pd

from choicefit.errors import ChoicefitError
from choicefit.tables import read_table

if TYPE_CHECKING:
    import xarray


class Results(Mapping[str, pd.DataFrame]):
    """Maps a table's name, such as "fits", to its data frame."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[str, pd.DataFrame] = {}

    @classmethod
    def of_finished(cls, folder: str | PathLike[str]) -> Self:
        if not Path(folder, "record.json").is_file():
            raise ChoicefitError(
                f"{folder} holds no finished study. Give a path like results/name."
            )
        return cls(Path(folder))

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._read:
            if not (path := self.folder / f"{name}.csv").is_file():
                raise KeyError(f"there is no table {name}, only: {', '.join(self)}")
            self._read[name] = read_table(path)
        return self._read[name].copy(deep=False)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(path.stem for path in self.folder.glob("*.csv")))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return f"Results in {self.folder}: {', '.join(self)}"

    def rows(self, name: str, **values: object) -> pd.DataFrame:
        """Those that have these values in these columns."""
        table = self[name]
        for column, value in values.items():
            is_text = isinstance(table[column].dtype, pd.StringDtype)  # as ids are
            table = table[table[column] == (str(value) if is_text else value)]
        return table

    def has(self, name: str) -> bool:
        """Whether the table exists, and has rows."""
        return name in self and not self[name].empty

    @property
    def winner(self) -> str | None:
        table = self["model_comparison"]
        return next(iter(table["model"][table["rank"] == 1]), None)

    @property
    def record(self) -> Any:
        """The study with its defaults filled in, the data's checksums and the versions."""
        return orjson.loads((self.folder / "record.json").read_bytes())

    def draws(
        self,
        participant: str,
        model: str | None = None,
        *,
        stage: str = "posterior",
        condition: str | None = None,
        peak: int | None = None,
    ) -> "xarray.DataTree":
        """One fit's chains, as arviz takes them. By default the winner's."""
        import xarray  # slow to import

        if "draws" not in self:
            raise ChoicefitError("no draws were kept. Set fitting.keep_draws: true and run again.")
        wanted = {"participant": str(participant), "model": model or self.winner, "stage": stage}
        wanted |= {"condition": condition} if condition and "condition" in self["draws"] else {}
        rows = self.rows("draws", **wanted, **{"peak": peak} if peak else {})
        if len(rows) != 1:
            found = rows.drop(columns="file").to_string(index=False)
            advice = f"Choose one by condition or peak:\n{found}" if len(rows) else "See draws.csv."
            raise ChoicefitError(f"{len(rows)} sets of chains match {wanted}. {advice}")
        within_results = Path(rows["file"].iloc[0]).parts[1:]
        return xarray.load_datatree(self.folder.resolve().parent.joinpath(*within_results))
