"""What the learner computed on each row of the input, at that person's MAP."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from choicefit.kinds.bandit.play import replay
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.layout import Layout
from choicefit.kinds.bandit.trials.trials import Trials

_COLUMNS = ["log_lik", "chosen_value", "prediction_error", "uncertainty_bonus"]


def trial_values_table(
    layout: Layout, replays: Iterable[tuple[str, SubModel, Mapping[str, float], Trials]]
) -> pd.DataFrame:
    """Rows that no replay covers stay empty."""
    values = np.full((len(layout.rows), len(_COLUMNS)), np.nan)
    for who, model, estimates, trials in replays:
        own = replay(model, estimates, trials)
        own[trials.scored == 0, 0] = np.nan
        values[layout.played(who)] = own
    rows = layout.rows
    table = pd.DataFrame({"participant": np.append(layout.people, "")[rows["who"]]})
    if len(layout.blocks):
        table["block"] = layout.blocks[rows["block"]]
    table["trial"] = pd.array(rows["trial"], "Int64")
    table[_COLUMNS] = values
    table["choice_probability"] = np.exp(table["log_lik"])
    return table
