"""A few trials as the model will see them, beside the file's own cells."""

import math

import numpy as np

from choicefit.kinds.bandit.trials.columns import FurtherColumns, name_of
from choicefit.kinds.bandit.trials.questions import Reading
from choicefit.reading.problems import quoted

_FIRST = 4


def preview(reading: Reading, further: FurtherColumns) -> dict[str, list[str]]:
    """One person's first trials, and the first that is missed, forced or unrewarded."""
    cells, values, task = reading.cells, reading.values, reading.task
    known = len(cells.sample)
    rows = [row for row in min(reading.played.values(), key=min)[:_FIRST].tolist() if row < known]
    is_played = values.choice[:known] > 0
    for special in (
        ~is_played,
        is_played & values.forced[:known],
        is_played & np.isnan(values.reward[:known]),
    ):
        rows += [row for row in special.nonzero()[0][:1].tolist() if row not in rows]
    own = [dict(zip(*cells.sample[row], strict=False)) for row in rows]
    headers = [
        name
        for name in dict.fromkeys(n for row in own for n in row)
        if name and name not in cells.ignored_columns
    ]

    def seen(row: int) -> str:
        if not values.choice[row]:
            return "missed"
        parts = [
            f"{'forced to' if values.forced[row] else 'chose'} "
            f"{task.arms[int(values.choice[row]) - 1]}"
        ]
        if values.offered.size:
            parts[0] += (
                f" of {', '.join(task.arms[at - 1] for at in values.offered[row][::-1] if at)}"
            )
        if second := cells.columns.get("second choice"):
            parts[0] += f", then {second.texts[second.codes[row]]}"
        reward = values.reward[row] / task.reward_unit
        parts.append("no feedback" if math.isnan(reward) else f"reward {reward + 0:.4g}")
        for key, column in further.values.items():
            if key.startswith("label "):
                parts.append(f"{name_of(key)} {further.labels[name_of(key)][int(column[row]) - 1]}")
            elif not math.isnan(column[row]):
                parts.append(f"{name_of(key)} {column[row]:.4g}")
        return "; ".join(parts)

    return {
        "line": [cells.place(row) for row in rows],
        **{quoted(name): [quoted(row.get(name, ""))[1:-1][:24] for row in own] for name in headers},
        "the model sees": list(map(seen, rows)),
    }
