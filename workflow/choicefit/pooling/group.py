"""The group's posterior, by importance sampling, given each person's scored points."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy import optimize, special

from choicefit.arrays import Floats
from choicefit.fitting.partition import effective_size
from choicefit.fitting.peaks import Peak
from choicefit.fitting.proposal import Proposal, SobolReplicates
from choicefit.pooling.hierarchy import Hierarchy
from choicefit.pooling.mixture import Parts
from choicefit.pooling.person import REPLICATES, PersonSample, Singles

_FLATTEST = 0.05
"""The least curvature that is believed, in units of the priors' widths."""


def group_mode(hierarchy: Hierarchy, samples: Sequence[PersonSample], start: Floats) -> Peak:
    scale = np.concatenate([hierarchy.width, np.ones(hierarchy.dimensions)])

    @lru_cache(1)
    def loss(scaled: tuple[float, ...]) -> tuple[float, Floats, Floats]:
        group = scale * scaled
        value = float(hierarchy.log_prior(group[None])[0])
        gradient, hessian = hierarchy.prior_derivatives(group)
        for sample in samples:
            own = sample.derivatives(group)
            value, gradient, hessian = value + own[0], gradient + own[1], hessian + own[2]
        return -value, -gradient * scale, -hessian * np.outer(scale, scale)

    found = optimize.minimize(
        lambda x: loss(tuple(x))[:2],
        start / scale,
        jac=True,
        hess=lambda x: loss(tuple(x))[2],
        method="trust-exact",
        options={"gtol": 0.02 * len(samples) ** 0.5, "max_trust_radius": 2, "maxiter": 40},
    )
    curvatures, axes = np.linalg.eigh(found.hess)
    covariance = (axes / np.maximum(np.abs(curvatures), _FLATTEST)) @ axes.T
    return Peak(scale * found.x, covariance * np.outer(scale, scale), -found.fun)


@dataclass(frozen=True)
class GroupSample:
    groups: Floats
    log_ratio: Floats
    """Of the prior to the proposal."""
    log_marginals: Singles
    """By person and group, less `log_scales`."""
    log_scales: Floats
    jackknife: Floats
    """By group and replicate: how everyone's summed log marginal changes without that replicate."""

    @classmethod
    def drawn(
        cls,
        hierarchy: Hierarchy,
        samples: Sequence[PersonSample],
        parts: Parts,
        size: int,
        rng: np.random.Generator,
    ) -> "GroupSample":
        proposal = Proposal.mixing(parts)
        groups = proposal.points(SobolReplicates(2 * hierarchy.dimensions + 1, 1, rng).take(size))
        log_ratio = hierarchy.log_prior(groups) - proposal.log_density(groups)
        is_possible = np.isfinite(log_ratio) & (
            np.abs(groups - hierarchy.widest)[:, hierarchy.dimensions :] < 8
        ).all(axis=1)
        groups, log_ratio = groups[is_possible], log_ratio[is_possible]
        shape = (len(samples), len(groups))
        nobody = cls(
            groups,
            log_ratio,
            np.zeros(shape, np.float32),
            np.zeros(len(samples)),
            np.zeros((len(groups), REPLICATES)),
        )
        return nobody.with_people({at: (None, sample) for at, sample in enumerate(samples)})

    def with_people(
        self, changes: Mapping[int, tuple[PersonSample | None, PersonSample]]
    ) -> "GroupSample":
        """From each one's old sample to their new one. It takes over this one's arrays."""
        jackknife = self.jackknife
        for at, (old, new) in changes.items():
            if old:
                gone = old.log_marginals(self.groups)
                jackknife -= gone[:, 1:] - gone[:, :1]
            own = new.log_marginals(self.groups)
            jackknife += own[:, 1:] - own[:, :1]
            self.log_scales[at] = own[:, 0].max()
            self.log_marginals[at] = own[:, 0] - self.log_scales[at]
        return replace(self)

    @cached_property
    def log_weights(self) -> Floats:
        return np.asarray(
            special.log_softmax(self.log_ratio + self.log_marginals.sum(axis=0, dtype=float))
        )

    @cached_property
    def weights(self) -> Floats:
        return np.exp(self.log_weights)

    @property
    def ess(self) -> float:
        return effective_size(self.weights)

    def without(self, person: int) -> tuple[float, Floats]:
        """Their held-out score, and the weights of the posterior given everyone else."""
        log_weights = self.log_weights - self.log_marginals[person]
        weights = np.exp(log_weights - (highest := log_weights.max()))
        total = weights.sum()
        return float(highest + np.log(total) - self.log_scales[person]), weights / total

    def error_of_moving_to(self, weights: Floats) -> float:
        """Of a log normaliser under other weights: from the groups drawn, and people's points."""
        change = weights - self.weights
        return math.sqrt(change @ change + (REPLICATES - 1) * (change @ self.jackknife).var())

    @cached_property
    def ess_without(self) -> Floats:
        return np.array([effective_size(self.without(at)[1]) for at in range(len(self.log_scales))])

    @cached_property
    def to_cover(self) -> Floats:
        """The posterior, mixed with those that leave a person out, the worst covered the most."""
        needs = special.softmax(-2 * np.log(self.ess_without))
        others = sum(need * self.without(at)[1] for at, need in enumerate(needs))
        return np.asarray(0.6 * self.weights + 0.4 * others)
