"""Read the participants and their demonstrators, and check that they fit together."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from choicefit.arrays import Mask
from choicefit.errors import DataError
from choicefit.kinds.social.schema import SocialStudy
from choicefit.limits import MAX_PAIRS
from choicefit.reading.cells import Cells
from choicefit.reading.groups import condition_names
from choicefit.reading.problems import Problems, quoted
from choicefit.reading.reader import read_cells
from choicefit.reading.sources import trial_files
from choicefit.reading.values import CellError, parse_column, parse_values
from choicefit.study.labels import BLANKS, label_key, naturally_sorted
from choicefit.study.trial_files import Data
from choicefit.words import listed


@dataclass(frozen=True)
class Pairs:
    """Trials are in order of play. A choice is an arm's number, or 0 where none was made."""

    participants: pd.DataFrame
    demonstrators: pd.DataFrame
    files: list[Path]
    excluded: list[str]


def read_pairs(study: SocialStudy) -> Pairs:
    problems = Problems()
    own, shown = (
        read_cells(trial_files(data), data, problems) for data in (study.data, study.demonstrators)
    )
    for cells in (own, shown):
        if not cells.lines:
            raise DataError(f"{cells.files[0]}: there are no trials.")
    is_alone = _is_alone(own, study.watching.phases, problems)
    participants = _trials(own, study.data, study, problems, is_alone).assign(
        pair=own.plain_texts("pair"), alone=is_alone
    )
    demonstrators = _trials(shown, study.demonstrators, study, problems, True)
    participants["condition"] = "all"
    if column := own.columns.get("condition"):
        names, name_of_code = condition_names(column.texts)
        participants["condition"] = np.array(names, object)[name_of_code][column.codes]
    problems.raise_if_any()
    if (count := participants["participant"].nunique()) > MAX_PAIRS:
        raise DataError(f"there are {count:,} participants, and the limit is {MAX_PAIRS:,}.")
    if "trial" not in shown.columns:
        demonstrators["trial"] = demonstrators.groupby("participant").cumcount() + 1
    participants, demonstrators = map(_in_order, (participants, demonstrators))
    _note(
        _numbering_faults(participants) | _pair_faults(participants, demonstrators, study),
        participants,
        own,
        problems,
    )
    _note(_numbering_faults(demonstrators), demonstrators, shown, problems)
    problems.raise_if_any()
    participants, demonstrators = (
        each.astype({"trial": int, "choice": int}).reset_index(drop=True)
        for each in (participants, demonstrators)
    )
    return Pairs(participants, demonstrators, own.files + shown.files, list(own.excluded))


def _is_alone(cells: Cells, phases: tuple[str, str], problems: Problems) -> Mask:
    keys = list(map(label_key, phases))

    def parse(text: str) -> float:
        if label_key(text) not in keys:
            raise CellError(
                f"is neither {' nor '.join(phases)}. Correct it, or set watching.phases."
            )
        return keys.index(label_key(text))

    return np.asarray(parse_column(cells, "phase", parse, True, problems) == 1)


def _trials(
    cells: Cells, data: Data, study: SocialStudy, problems: Problems, is_own: Mask | bool
) -> pd.DataFrame:
    values = parse_values(cells, data, study.task, problems, is_own)
    columns = {"trial": values.trial, "choice": values.choice, "forced": values.forced}
    reward = np.where(values.choice > 0, values.reward, np.nan)
    return pd.DataFrame(
        {"participant": cells.plain_texts("participant"), **columns, "reward": reward}
    )


def _in_order(table: pd.DataFrame) -> pd.DataFrame:
    place = {
        who: at for at, who in enumerate(naturally_sorted(dict.fromkeys(table["participant"])))
    }
    return table.iloc[np.lexsort((table["trial"], table["participant"].map(place)))]


def _numbering_faults(table: pd.DataFrame) -> dict[str, pd.Series]:
    is_unnamed = ~(table["trial"] >= 1) | (table["participant"] == "")
    is_repeat = table.duplicated(["participant", "trial"])
    return {
        "needs an id, and trial numbers that count from 1": is_unnamed,
        "repeats a trial. Number the trials through the whole experiment": is_repeat,
    }


def _pair_faults(
    table: pd.DataFrame, demonstrators: pd.DataFrame, study: SocialStudy
) -> dict[str, pd.Series]:
    people, timing = table.groupby("participant"), study.watching
    ids = list(demonstrators["participant"].unique())
    last_shown = table["pair"].map(demonstrators.groupby("participant")["trial"].max())
    blanks = [name for name in set(table["condition"]) if label_key(name) in BLANKS]
    alone, trial, earliest = table["alone"], table["trial"], timing.earliest_switch
    stops = last_shown < timing.lead + earliest - 1
    outlasts = people["alone"].transform("any") & ~alone & (trial + timing.lead > last_shown)
    is_early = alone & (trial < earliest)
    skips = alone & (people["alone"].shift(fill_value=True) == 0) & (people["trial"].diff() > 1)
    return {
        "has a blank condition": table["condition"].isin(blanks),
        "is in two conditions": table["condition"] != people["condition"].transform("first"),
        "is in two pairs": table["pair"] != people["pair"].transform("first"),
        f"has no demonstrator: pair must be one of {listed(ids, 3)}": last_shown.isna(),
        "has a demonstrator who stops before the first chance. Check watching.lead": stops,
        "watches after the demonstrator's last trial. Check watching.lead": outlasts,
        "watches after the switch to playing alone": people["alone"].cummax() & ~alone,
        f"plays alone before trial {earliest}. Check watching.earliest_switch": is_early,
        "lacks the rows between watching and playing alone, so the switch cannot be dated": skips,
    }


def _note(
    faults: dict[str, pd.Series], table: pd.DataFrame, cells: Cells, problems: Problems
) -> None:
    for fault, is_faulty in faults.items():
        for row, who in table["participant"][is_faulty].drop_duplicates().items():
            problems.add(
                "people like that: " + fault, f"{cells.place(row)}: {quoted(who)} {fault}."
            )
