"""The chains of the fits that most need a look."""

import math
from collections.abc import Mapping

import pandas as pd

from choicefit.fitting.records import Fit

_MOST_FITS = 6
_COLUMNS = ["participant", "model", "stage", "quantity", "chain", "draw", "value"]


def traces_table[Stage: str](
    by_stage: Mapping[Stage, Mapping[tuple[str, str], Fit]],
) -> pd.DataFrame:
    troubled = [
        ([who, model, stage], fit.checks)
        for stage, fits in by_stage.items()
        for (who, model), fit in fits.items()
        if fit.checks.trace
    ]
    troubled.sort(key=lambda pair: (pair[1].status, -(pair[1].rhat_max or math.inf)))
    rows = [
        [*which, checks.trace_of, chain, draw, value]
        for which, checks in troubled[:_MOST_FITS]
        for chain, values in enumerate(checks.trace, 1)
        for draw, value in enumerate(values, 1)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)
