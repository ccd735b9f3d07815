"""Does a parameter matter, whatever else is free?"""

import numpy as np
import pandas as pd
from scipy import special

from choicefit.comparison.ranking import support
from choicefit.kinds.bandit.study.submodel import SubModel, shown_features

_COLUMNS = [
    *("parameter", "n_models_free", "n_models_fixed", "balanced", "gain", "gain_se"),
    *("n_best", "win_share", "expected_frequency", "pxp"),
]


def families_table(models: dict[str, SubModel], scores: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A family's evidence is, for each person, the mean of its models' evidences."""
    rows = []
    for parameter in shown_features(models):
        free = [name for name, model in models.items() if parameter in model.features]
        learners = {models[name].learner_name for name in free}
        kin = [name for name, model in models.items() if model.learner_name in learners]
        families = {"free": free, "fixed": [name for name in kin if name not in free]}
        if scores.empty or not all(families.values()):
            continue
        by_family = pd.DataFrame(
            {
                family: np.log(len(names)) - special.logsumexp(-scores[names].to_numpy(), axis=1)
                for family, names in families.items()
            }
        )
        gain = by_family["fixed"] - by_family["free"]
        others = [
            sorted(_apart_from(parameter, models[name]) for name in names)
            for names in families.values()
        ]
        rows.append(
            [
                *(parameter, *map(len, families.values()), others[0] == others[1]),
                *(gain.sum(), gain.std() * np.sqrt(len(gain))),
                *support(by_family, seed).loc["free"],
            ]
        )
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"n_best": "Int64"})


def _apart_from(parameter: str, model: SubModel) -> list[str]:
    """All else that makes the model what it is."""
    held = [words for name, words in model.held.items() if name != parameter]
    free = [name for name in model.features if name != parameter]
    return [model.learner_name, *sorted(free), *sorted(held)]
