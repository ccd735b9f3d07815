"""From the published file, or a user's table, to one checked row for each decision."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from choicefit.errors import DataError
from choicefit.kinds.cooperation.schema import DESIGN, PAYOFFS, SWITCHES, GameData
from choicefit.limits import MAX_STRUCTURES
from choicefit.reading.header import Wanted
from choicefit.reading.plain_table import read_plain_table
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.values import CellError, number_parser, parse_column, whole_number_parser
from choicefit.study.labels import BLANKS, label_key, naturally_sorted

_IDS = ("structure", "study", "game", "player")
_NUMBERS = ("error", "delta", *SWITCHES, *PAYOFFS)
_ZERO_IF_ABSENT = ("error", "contin", "risk")
_MOVES = dict.fromkeys(["1", "c", "coop", "cooperate"], 1.0) | dict.fromkeys(
    ["0", "d", "defect"], 0.0
)


def read_decisions(files: list[Path], data: GameData) -> pd.DataFrame:
    """Each player's run through a game is in order, from period 1, where the lags are NaN."""
    if files[0].suffix.lower() in (".rda", ".rdata") and len(files) == 1:
        table = _published(files[0])
    else:
        problems = Problems()
        parts = [_tidy(path, data, problems) for path in files]
        problems.raise_if_any()
        table = _in_sequences(pd.concat(parts, ignore_index=True))
    _check_structures(table)
    table = with_lowest_payoff_zero(table)
    columns = ["structure", "study", "period", "cooperated", "my_previous", "other_previous"]
    return table[[*columns, *DESIGN, *PAYOFFS]].reset_index(drop=True)


def with_lowest_payoff_zero(games: pd.DataFrame) -> pd.DataFrame:
    """fEWA needs old and new games to agree on it."""
    return games.assign(**{name: games[name] - games["s"] for name in PAYOFFS})


def with_indices(games: pd.DataFrame) -> pd.DataFrame:
    """Rapoport's two indices of how much cooperation pays."""
    spread = games["t"] - games["s"]
    return games.assign(
        r1=(games["r"] - games["p"]) / spread, r2=(games["r"] - games["s"]) / spread
    )


def structures_table(decisions: pd.DataFrame) -> pd.DataFrame:
    """By structure. A delta that changes with the period is averaged over the decisions."""
    groups = decisions.groupby("structure", sort=False)
    means = groups[[*DESIGN, *PAYOFFS]].mean().round(12)  # or a constant would seem to vary
    table = groups[["study"]].first().join(means)
    table = table.assign(
        decisions=groups.size(),
        longest=groups["period"].max(),
        cooperation=groups["cooperated"].mean(),
    )
    return table.loc[list(naturally_sorted(dict.fromkeys(table.index)))]


def _published(path: Path) -> pd.DataFrame:
    import rdata  # slow to import

    ours = {"my.decision1": "my_previous", "other.decision1": "other_previous"}
    try:
        (source,) = rdata.read_rda(path).values()
        source = source.rename(columns=str).rename(columns=ours)
        return source[[*ours.values(), *DESIGN, *PAYOFFS]].assign(
            structure=source["group"].astype(int).astype(str),
            study=source["data"].astype(str),
            period=source["period"].astype(int),
            cooperated=(source["my.decision"] == "coop").astype(float),
            place=str(path),
        )
    except Exception as error:  # rdata has no family of errors of its own
        raise DataError(
            f"{path} is not laid out as NV_games.rda ({error!r}). Save your own games as a table."
        ) from None


def _tidy(path: Path, data: GameData, problems: Problems) -> pd.DataFrame:
    names = (*_IDS, "period", "decision", "other_decision", *_NUMBERS)
    stated = {str(ours): header for ours, header in data.columns.items()}
    optional = {"study", *_ZERO_IF_ABSENT} - stated.keys()
    wanted = Wanted({name: name for name in names} | stated, optional, "decision", _NUMBERS)
    cells = read_plain_table(path, wanted, problems, data.encoding, data.sheet)
    parsers: dict[str, Callable[[str], float]] = {
        "period": whole_number_parser,
        **dict.fromkeys(("decision", "other_decision"), _move),
        **{
            name: number_parser(cells, name, data.decimal)
            for name in _NUMBERS
            if name in cells.columns
        },
    }
    table = pd.DataFrame(
        {name: parse_column(cells, name, parse, True, problems) for name, parse in parsers.items()}
    )
    for name in _IDS:
        if name in cells.columns:
            table[name] = cells.plain_texts(name)
    table["place"] = list(map(cells.place, range(len(table))))
    absent = {name: 0.0 for name in _ZERO_IF_ABSENT if name not in table}
    return table.assign(**absent, study=table.get("study", "all"))


def _move(text: str) -> float:
    """-1 for a blank, which only a partner's last move may be."""
    if (key := label_key(text)) not in {*_MOVES, *BLANKS}:
        raise CellError("is neither cooperate nor defect. Write C or D, or 1 or 0.")
    return _MOVES.get(key, -1)


def _in_sequences(table: pd.DataFrame) -> pd.DataFrame:
    ids = ["structure", "game", "player"]
    table = table.sort_values([*ids, "period"], kind="stable").astype({"period": int})
    sequences = table.groupby(ids, sort=False)
    table = table.assign(
        cooperated=table["decision"],
        my_previous=sequences["decision"].shift(),
        other_previous=sequences["other_decision"].shift(),
    )
    has_gap = table["period"] != sequences.cumcount() + 1
    are_chances = table["error"].between(0, 1) & table["delta"].between(0, 1)
    faults = {
        "a structure, study, game or player is blank": (table[list(_IDS)] == "").any(axis=1),
        "this player's periods in this game do not run 1, 2, 3 without gaps or repeats": has_gap,
        "the decision is blank": table["decision"] < 0,
        "other_decision is blank in the period before": table["other_previous"] < 0,
        "error and delta must be from 0 to 1": ~are_chances,
        "infin, contin and risk must be 0 or 1": ~table[list(SWITCHES)].isin([0, 1]).all(axis=1),
        "a Prisoner's Dilemma needs t >= r > p >= s": ~table.eval("t >= r > p >= s"),
    }
    problems = Problems()
    for fault, rows in faults.items():
        if rows.any():
            also = f" (and {rows.sum() - 1:,} more rows)" if rows.sum() > 1 else ""
            problems.add(fault, f"{table['place'][rows].iloc[0]}{also}: {fault}. Correct it.")
    problems.raise_if_any()
    return with_indices(table)


def _check_structures(table: pd.DataFrame) -> None:
    groups = table.groupby("structure", sort=False)
    if not 3 <= len(groups) <= MAX_STRUCTURES:
        raise DataError(
            f"there are {len(groups):,} game structures. Leaving one out needs 3 to "
            f"{MAX_STRUCTURES}."
        )
    if groups["period"].max().gt(1).sum() < 2:
        raise DataError("at least two game structures must go beyond period 1.")
    for name in ("study", "error", *SWITCHES, *PAYOFFS):
        if len(rows := table[table[name] != groups[name].transform("first")]):
            raise DataError(
                f"{rows['place'].iloc[0]}: {name} changes within structure "
                f"{quoted(rows['structure'].iloc[0])}. Give each design a structure of its own."
            )
