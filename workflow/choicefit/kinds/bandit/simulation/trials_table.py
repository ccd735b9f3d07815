"""Simulated play as a table of trials, in the layout that we read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from choicefit.kinds.bandit.simulation.design import Played
from choicefit.kinds.bandit.trials.columns import name_of
from choicefit.kinds.bandit.trials.trials import CUE

SECOND = {"cue": "state", "choice": "choice_2"}


def trials_table(
    ids: list[str],
    played: Played,
    blocks: list[str],
    labels: Mapping[str, list[str]],
    condition: str,
) -> pd.DataFrame:
    design, arms, stages = played.design, played.design.task.arms, played.design.trials.stages
    are_numbers = all(
        arm.lstrip("-").isascii() and arm.lstrip("-").isdigit() and str(int(arm)) == arm
        for arm in arms
    )
    arm_labels = pd.array([None, *(map(int, arms) if are_numbers else arms)])

    def flat(values: Any, stage: int = stages) -> Any:
        return np.broadcast_to(values, played.choice.shape)[:, stage - 1 :: stages].ravel()

    columns = {"participant": flat(np.array(ids)[:, None])}
    if condition:
        columns["condition"] = flat(condition)
    if blocks:
        columns["block"] = flat(np.array(blocks)[design.rows["block"]])
    columns |= {
        "trial": flat(design.rows["trial"].astype(int)),
        "choice": arm_labels[flat(played.choice, 1)],
    }
    if stages == 2:
        columns[SECOND["choice"]] = arm_labels[flat(played.choice)]
    columns |= {"reward": flat(played.reward), "forced": flat(1 - design.trials.scored)}
    for slot, offered in enumerate(design.trials.offered.T, 1):
        columns[f"offered_{slot}"] = arm_labels[flat(offered)]
    for key in design.trials.columns:
        values, name = flat(played.column(key)), name_of(key)
        if key.startswith("label "):
            values = np.array(labels[name])[values.astype(int) - 1]
        # Payoffs may be grouped by the real participant, whose id an agent must not take.
        columns.setdefault(SECOND["cue"] if key == CUE and stages == 2 else name, values)
    return pd.DataFrame(columns)
