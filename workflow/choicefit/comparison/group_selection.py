"""Random-effects model selection (Stephan et al. 2009; Rigoux et al. 2014)."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from choicefit.arrays import Floats


@dataclass(frozen=True)
class GroupSelection:
    counts: Floats
    """Of the Dirichlet posterior over the models' frequencies, from a prior count of 1 each."""
    omnibus_risk: float
    """The probability that all models are equally frequent."""

    @property
    def expected_frequency(self) -> Floats:
        return self.counts / self.counts.sum()

    @property
    def protected_exceedance(self) -> Floats:
        risk = self.omnibus_risk
        return (1 - risk) * exceedance(self.counts) + risk / len(self.counts)


def select_for_group(log_evidence: Floats) -> GroupSelection:
    """By variational Bayes. Rows are participants and columns are models."""
    n_people, n_models = log_evidence.shape
    likelihood = special.softmax(log_evidence, axis=1)  # makes the null's free energy a constant
    counts = np.ones(n_models)
    for _ in range(100_000):
        weight = np.exp(special.digamma(counts) - special.digamma(counts.sum()))
        by_person = likelihood @ weight
        counts, previous = 1 + weight * (likelihood.T @ (1 / by_person)), counts
        if np.abs(counts - previous).max() < 1e-8:
            break
    log_normaliser = special.gammaln(counts).sum() - special.gammaln(counts.sum())
    divergence = (counts - 1) @ np.log(weight) - log_normaliser - special.gammaln(n_models)
    free_energy = np.log(by_person).sum() - divergence
    return GroupSelection(counts, float(special.expit(-n_people * np.log(n_models) - free_energy)))


def exceedance(counts: Floats) -> Floats:
    """Each model's probability of being the most frequent, by quadrature.

    Frequencies are independent gammas over their sum, so the largest is the largest gamma.
    """
    lowest, highest = special.gammaincinv(counts.max(), [1e-12, 1 - 1e-14])
    log_x = np.linspace(np.log(lowest), np.log(highest), 2001)
    shapes, x = counts[:, None], np.exp(log_x)
    log_cdf = np.log(special.gammainc(shapes, x))
    log_density = shapes * log_x - x - special.gammaln(shapes)
    return np.asarray(np.trapezoid(np.exp(log_density + log_cdf.sum(axis=0) - log_cdf), log_x))


def frequency_influence(log_evidence: Floats, selection: GroupSelection) -> tuple[Floats, Floats]:
    """How the expected frequencies would move with each person's weight, and each prior count's.

    This is the infinitesimal jackknife: the squares sum to the frequencies' sampling variance.
    """
    counts = selection.counts
    shares = special.softmax(log_evidence + special.digamma(counts), axis=1)
    feedback = (np.diag(shares.sum(axis=0)) - shares.T @ shares) * special.polygamma(1, counts)
    identity = np.eye(len(counts))
    moves = np.linalg.solve(identity - feedback, np.vstack([shares, identity]).T).T
    influence = (moves - selection.expected_frequency) / counts.sum()
    return influence[: len(shares)], influence[len(shares) :]
