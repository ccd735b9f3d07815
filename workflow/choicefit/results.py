"""A study's tables, read back from its folder. This is also the interface for notebooks."""

import base64
import html
import io
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import orjson
import pandas as pd

from choicefit.errors import ChoicefitError
from choicefit.files import RESULTS
from choicefit.manifest import Manifest
from choicefit.tables import read_table

if TYPE_CHECKING:
    import xarray

_READ = ("*.csv", "summary.txt", "record.json", "figures/*.png")


class Results(Mapping[str, pd.DataFrame]):
    """Maps a table's name, such as "fits", to its data frame."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        manifest = Manifest.read(folder)
        found = [
            path.relative_to(folder).as_posix() for each in _READ for path in folder.glob(each)
        ]
        # A file that the manifest lacks is the user's.
        self._files = [name for name in found if not manifest or name in manifest.files]
        self._tables = sorted(name[:-4] for name in self._files if name.endswith(".csv"))
        self._contents: dict[str, bytes] = {}
        self._read: dict[str, pd.DataFrame] = {}

    @classmethod
    def of_finished(cls, folder: str | PathLike[str]) -> Self:
        """Its files are read at once, since the next run replaces them."""
        if not Path(folder, "record.json").is_file():
            raise ChoicefitError(
                f"{folder} holds no finished study. Give a path like results/name."
            )
        results = cls(Path(folder))
        for name in results._files:
            results._bytes(name)
        return results

    def _bytes(self, name: str) -> bytes:
        if name not in self._contents:
            self._contents[name] = (self.folder / name).read_bytes()
        return self._contents[name]

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._read:
            if name not in self:
                raise KeyError(f"there is no table {name}, only: {', '.join(self)}")
            self._read[name] = read_table(io.BytesIO(self._bytes(f"{name}.csv")))
        return self._read[name].copy(deep=False)

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __repr__(self) -> str:
        return f"Results in {self.folder}: {', '.join(self)}"

    def _repr_html_(self) -> str:
        """What a notebook shows: the summary and the figures."""
        images = [
            f'<img alt="{html.escape(Path(name).stem)}" style="max-width: 100%" '
            f'src="data:image/png;base64,{base64.b64encode(self._bytes(name)).decode()}">'
            for name in sorted(self._files)
            if name.endswith(".png")
        ]
        return f"<pre>{html.escape(self.summary)}</pre>{''.join(images)}"

    @property
    def summary(self) -> str:
        return self._bytes("summary.txt").decode()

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
        return orjson.loads(self._bytes("record.json"))

    def draws(
        self,
        participant: str,
        model: str | None = None,
        *,
        stage: str = "posterior",
        condition: str | None = None,
        peak: int | None = None,
    ) -> "xarray.DataTree":
        """One person's draws, as arviz takes them. By default under the winner.

        `stage` is "posterior" or "tempered" for their own chains, or "pooled". Several peaks are
        merged by their mass, unless `peak` names one.
        """
        wanted: dict[str, object] = {"participant": str(participant), "stage": stage}
        return self._draws(wanted | ({} if peak is None else {"peak": peak}), model, condition)

    def group_draws(
        self, model: str | None = None, *, condition: str | None = None
    ) -> "xarray.DataTree":
        """Of each parameter's typical value, its sd between people, and its effects.

        Only results from before 0.4 have a group for each `condition`.
        """
        return self._draws({"stage": "group"}, model, condition)

    def _draws(
        self, wanted: dict[str, object], model: str | None, condition: str | None
    ) -> "xarray.DataTree":
        from choicefit.kept_draws import by_trial, merged  # xarray is slow to import

        if "draws" not in self:
            raise ChoicefitError("no draws were kept. Set fitting.keep_draws: true and run again.")
        wanted["model"] = model or self.winner
        if condition is not None and "condition" in self["draws"]:
            wanted["condition"] = str(condition)
        rows = self.rows("draws", **wanted)
        if rows.empty:
            raise ChoicefitError(
                f"no draws match {wanted}. See draws.csv for those that there are."
            )
        if not rows["peak"].is_unique:
            raise ChoicefitError(f"choose a condition: {', '.join(rows['condition'].unique())}.")
        draws = merged(list(map(self._in_store, rows["file"])), list(rows["mass"]))
        if "log_likelihood" in draws.children:
            trials = self.rows("draws_trials", **rows.iloc[0].filter(["participant", "condition"]))
            draws["log_likelihood"] = by_trial(draws["log_likelihood"].to_dataset(), trials)
        return draws

    def _in_store(self, file: str) -> Path:
        """The folder may have been archived deeper within results/, or be a link to elsewhere."""
        within_results = Path(file).relative_to(RESULTS)
        for parent in (*self.folder.absolute().parents, *self.folder.resolve().parents):
            if (parent / within_results).is_file():
                return parent / within_results
        raise ChoicefitError(f"{file} has gone. Run the study again.")
