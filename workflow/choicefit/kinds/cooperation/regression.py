"""Logistic regression on cells, by maximum likelihood or with shrinkage."""

import numpy as np
from scipy import optimize, special

from choicefit.arrays import Floats
from choicefit.kinds.cooperation.counts import Counts

_NO_SHRINKAGE = 1e-10  # only settles terms that the training data cannot tell apart
_PENALTIES = (_NO_SHRINKAGE, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0)
_MOST_INNER_FOLDS = 8


def coefficients(cells: Counts, shrinks: bool) -> Floats:
    return _ridge(cells, _best_penalty(cells) if shrinks else _NO_SHRINKAGE)


def _ridge(cells: Counts, penalty: float) -> Floats:
    """The mode under normal priors on the standardised terms, of precision `penalty` a decision."""
    standardiser, total = cells.standardiser(), cells.decisions.sum()
    x = cells.x @ standardiser
    precision = np.where(np.array(cells.names) == "Intercept", _NO_SHRINKAGE, penalty)

    def loss(b: Floats) -> tuple[float, Floats]:
        errors = cells.decisions * special.expit(logit := x @ b) - cells.cooperated
        return precision @ b**2 / 2 - cells.log_liks(
            logit
        ).sum() / total, precision * b + errors @ x / total

    def curvature(b: Floats) -> Floats:
        p = special.expit(x @ b)
        return np.asarray(np.diag(precision) + (x.T * (cells.decisions * p * (1 - p) / total)) @ x)

    start = np.zeros(len(precision))
    best = optimize.minimize(
        loss, start, jac=True, hess=curvature, method="trust-exact", options={"gtol": 1e-9}
    )
    return np.asarray(standardiser @ best.x)


def _best_penalty(cells: Counts) -> float:
    """By leaving out each study of these cells, or each structure if they are of one study."""
    unit = "study" if cells.labels["study"].nunique() > 1 else "structure"
    folds = cells.labels[unit].factorize()[0] % _MOST_INNER_FOLDS
    if not folds.any():
        return _NO_SHRINKAGE
    splits = [(cells.subset(folds != fold), cells.subset(folds == fold)) for fold in set(folds)]
    return max(
        _PENALTIES,
        key=lambda penalty: sum(
            test.log_liks(test.x @ _ridge(train, penalty)).sum() for train, test in splits
        ),
    )
