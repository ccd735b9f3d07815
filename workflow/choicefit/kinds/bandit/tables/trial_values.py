"""What the learner computed on each row of the input, at that person's MAP."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from choicefit.arrays import Floats
from choicefit.kinds.bandit.play import replay
from choicefit.kinds.bandit.programs import TRIAL_VALUES
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.layout import Layout
from choicefit.kinds.bandit.trials.trials import Trials

_ALWAYS = ("log_lik", *TRIAL_VALUES)


def rows_table(layout: Layout) -> pd.DataFrame:
    rows = layout.rows
    table = pd.DataFrame({"participant": np.append(layout.people, "")[rows["who"]]})
    if len(layout.blocks):
        table["block"] = layout.blocks[rows["block"]]
    table["trial"] = pd.array(rows["trial"], "Int64")
    if rows["stage"].max() > 1:
        table["stage"] = rows["stage"]
    return table


def trial_values_table(
    layout: Layout,
    replays: Iterable[tuple[str, SubModel, Mapping[str, float], Trials]],
    arms: Sequence[str] = (),
) -> pd.DataFrame:
    """Rows that no replay covers stay empty. Given the arms' labels, it has all that there is."""
    rows = layout.rows
    values = defaultdict[str, Floats](lambda: np.full(len(rows), np.nan))
    for name in _ALWAYS if not arms else _ALWAYS[:1]:
        values[name] = np.full(len(rows), np.nan)
    for who, model, estimates, trials in replays:
        own = replay(model, estimates, trials, arms)
        own["log_lik"][trials.scored == 0] = np.nan
        played = layout.played(who)
        for name in own if arms else own.keys() & _ALWAYS:
            values[name][played] = own[name]
    table = rows_table(layout)
    named = {f"learner_{name}" if name in table else name: each for name, each in values.items()}
    return pd.concat(
        [table, pd.DataFrame(named | {"choice_probability": np.exp(values["log_lik"])})], axis=1
    )
