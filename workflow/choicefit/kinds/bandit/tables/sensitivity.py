"""Does the winner hold under narrower and wider priors?"""

import pandas as pd

from choicefit.kinds.bandit.tables.comparison import Comparison

_COLUMNS = [
    *("model", "n_participants", "ranked_by", "rank", "wbic_sum", "delta_wbic", "delta_wbic_se"),
    *("neg_log_evidence_sum", "delta_evidence", "delta_evidence_se"),
    *("held_out_sum", "delta_held_out", "delta_held_out_se", "pxp", "note"),
]


def sensitivity_table(by_priors: dict[str, Comparison]) -> pd.DataFrame:
    parts = {name: each.model_comparison[_COLUMNS] for name, each in by_priors.items()}
    return pd.concat(parts, names=["priors"]).reset_index("priors")
