"""The group's model: on the unbounded scale, people are normal around what covariates predict.

A group is a row of numbers: a coefficient for each term and value, then the log of each sd, and
then the atanh of each partial correlation.

One person's values under several labels, or at several visits, are not independent. So what
varies independently is their mean and their contrasts (Helmert's), with one sd for all contrasts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from choicefit.arrays import Floats, Mask
from choicefit.fitting.scale import constrained, unbounded_log_density, unbounded_quantiles
from choicefit.fitting.shape import Shape
from choicefit.pooling.design import Design, FreeParameter, name_of

_LKJ = 2
_FARTHEST = 8
"""Of a log sd, or an atanh, from where the fit starts. The priors leave no mass beyond."""


class Hierarchy:
    def __init__(self, parameters: Sequence[FreeParameter], design: Design) -> None:
        self.parameters, self.design = parameters, design
        self.priors = {name: each.prior for each in parameters for name in each.values}
        low, self.centre, high = np.transpose(
            [unbounded_quantiles(prior, (0.16, 0.5, 0.84)) for prior in self.priors.values()]
        )
        self.width: Floats = (high - low) / 2
        counts = [len(each.values) for each in parameters]
        self.rotation: Floats = linalg.block_diag(*(linalg.helmert(n, full=True) for n in counts))
        owner = np.repeat(range(len(counts)), counts)
        self.means = np.flatnonzero(np.diff(owner, prepend=-1))
        """Where each parameter's mean is among the rotated values."""
        self.is_linked: Mask = (owner == owner[:, None]) | design.correlations
        is_contrast = ~np.isin(range(len(owner)), self.means)
        _, first, self.sd_of = np.unique(
            2 * owner + is_contrast, return_index=True, return_inverse=True
        )
        self._sd_widths = np.tile(self.width[first], min(design.n_visits, 2))
        self.partials = np.tril_indices(len(counts) if design.correlations else 0, -1)
        self.n_coefficients = len(design.terms) * len(self.priors)
        self.log_sds = range(self.n_coefficients, self.n_coefficients + len(self._sd_widths))

    @property
    def most_values(self) -> int:
        """Of one person."""
        return len(self.priors) * max(map(len, self.design.people.values()))

    @property
    def widest(self) -> Floats:
        """A group as wide as the priors, to start from."""
        effects = np.zeros(self.n_coefficients - len(self.priors))
        uncorrelated = np.zeros(len(self.partials[0]))
        return np.concatenate([self.centre, effects, np.log(self._sd_widths), uncorrelated])

    @property
    def scale(self) -> Floats:
        """About how wide the prior of each number of a group is."""
        others = np.ones(len(self.widest) - self.n_coefficients)
        return np.concatenate([np.tile(self.width, len(self.design.terms)), others])

    def is_possible(self, rows: Floats) -> Mask:
        return np.asarray((np.abs(rows - self.widest)[:, self.n_coefficients :] < _FARTHEST).all(1))

    def log_prior(self, rows: Floats) -> Floats:
        """Up to a constant."""
        coefficients = Groups(self, rows).coefficients
        typical = zip(self.priors.values(), coefficients[:, 0].T, strict=True)
        log_sds = rows[:, self.log_sds] - np.log(self._sd_widths / 2)
        # Under LKJ, each partial correlation has a beta of its own.
        shapes = _LKJ + (len(self.parameters) - 2 - self.partials[1]) / 2
        return np.asarray(
            sum(unbounded_log_density(*each) for each in typical)
            - ((coefficients[:, 1:] / self.width) ** 2).sum(axis=(1, 2)) / 2
            - (log_sds**2).sum(axis=1) / 2
            - 2 * np.log(np.cosh(rows[:, self.log_sds.stop :])) @ shapes
        )

    def products(self, n_visits: int) -> tuple[NDArray[np.intp], ...]:
        """The pairs of a person's values whose product enters their density."""
        return np.nonzero(np.triu(np.tile(self.is_linked, (n_visits, n_visits))))


@dataclass(frozen=True)
class Groups:
    """Arrays are by group first. `terms` are one person's: see Design.rows_of."""

    hierarchy: Hierarchy
    rows: Floats
    _normals: dict[int, tuple[Floats, Floats, Floats]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: NDArray[np.intp] | Mask) -> "Groups":
        return Groups(self.hierarchy, self.rows[which])

    @cached_property
    def coefficients(self) -> Floats:
        """By term and value."""
        own = self.rows[:, : self.hierarchy.n_coefficients]
        return own.reshape(len(own), -1, len(self.hierarchy.priors))

    def covariance(self, n_visits: int) -> Floats:
        """Of a person's values, with the visit varying slowest."""
        return self._over_visits(self._of_mean(n_visits), self._of_contrasts, n_visits)

    @cached_property
    def sd(self) -> Floats:
        """Between people with the same covariates, at one visit."""
        return np.sqrt(self.covariance(1).diagonal(axis1=1, axis2=2))

    @cached_property
    def quantities(self) -> dict[tuple[str, str], Floats]:
        """Those that are reported, by parameter and term."""
        found = dict[tuple[str, str], Floats]()
        for at, (name, prior) in enumerate(self.hierarchy.priors.items()):
            typical, *effects = self.coefficients[:, :, at].T
            found |= {(name, "typical"): constrained(prior, typical), (name, "sd"): self.sd[:, at]}
            for term, effect in zip(self.hierarchy.design.terms[1:], effects, strict=True):
                found[name, name_of(term)] = effect
        return found

    @property
    def covariance_of_means(self) -> Floats:
        """Of people's means over the visits, up to a factor."""
        return np.asarray(self.hierarchy.rotation.T @ self._of_means @ self.hierarchy.rotation)

    def means(self, terms: Floats) -> Floats:
        by_visit = np.tensordot(self.coefficients, terms, (1, 1))
        return by_visit.transpose(0, 2, 1).reshape(len(self), -1)

    def people_like(self, terms: Floats) -> Shape:
        """Under all of these groups together."""
        means = self.means(terms)
        spread = np.cov(means.T, ddof=0) + self.covariance(len(terms)).mean(axis=0)
        return Shape.normal(means.mean(axis=0), spread)

    def natural_parameters(self, terms: Floats) -> tuple[Floats, Floats]:
        """An origin, and the coefficients of x, its products and 1 in the log density.

        Here x is less the origin, which is near the groups' means.
        """
        precision, of_products, log_height = self._normal(len(terms))
        origin = (means := self.means(terms)).mean(axis=0)
        linear = np.einsum("gij,gj->gi", precision, offset := means - origin)
        constant = log_height - np.einsum("gi,gi->g", linear, offset) / 2
        return origin, np.column_stack([linear, of_products, constant])

    def _normal(self, n_visits: int) -> tuple[Floats, Floats, Floats]:
        if n_visits not in self._normals:
            mean, contrasts = self._of_mean(n_visits), self._of_contrasts
            precision = self._over_visits(np.linalg.inv(mean), 1 / contrasts, n_visits)
            first, second = self.hierarchy.products(n_visits)
            log_volume = np.linalg.slogdet(mean)[1] + (n_visits - 1) * np.log(contrasts).sum(axis=1)
            self._normals[n_visits] = (
                precision,
                precision[:, first, second] * np.where(first == second, -0.5, -1),
                -(log_volume + precision.shape[1] * math.log(2 * math.pi)) / 2,
            )
        return self._normals[n_visits]

    def _over_visits(self, of_mean: Floats, of_contrasts: Floats, n_visits: int) -> Floats:
        rotation, averaging = self.hierarchy.rotation, np.full((n_visits, n_visits), 1 / n_visits)
        whole = np.kron(averaging, rotation.T @ of_mean @ rotation)
        if n_visits > 1:
            contrasts = (rotation.T * of_contrasts[:, None]) @ rotation
            whole += np.kron(np.eye(n_visits) - averaging, contrasts)
        return np.asarray(whole, float)

    def _of_mean(self, n_visits: int) -> Floats:
        """For someone who made only some visits, the mean takes in some of the contrasts."""
        share = n_visits / self.hierarchy.design.n_visits
        identity = np.eye(len(self.hierarchy.sd_of))
        return share * self._of_means + (1 - share) * self._of_contrasts[:, None] * identity

    @cached_property
    def _variances(self) -> Floats:
        """By visits' mean or contrast, and rotated value."""
        log_sds, sd_of = self.rows[:, self.hierarchy.log_sds], self.hierarchy.sd_of
        return np.exp(2 * log_sds.reshape(len(self), -1, sd_of.max() + 1)[:, :, sd_of])

    @property
    def _of_contrasts(self) -> Floats:
        return self._variances[:, -1]

    @cached_property
    def _of_means(self) -> Floats:
        hierarchy, sd = self.hierarchy, np.sqrt(self._variances[:, 0])
        factor = np.tile(np.eye(sd.shape[1]), (len(self), 1, 1))
        partials = np.tanh(self.rows[:, hierarchy.log_sds.stop :]).T
        for row, column, partial in zip(
            *hierarchy.means[[*hierarchy.partials]], partials, strict=True
        ):
            factor[:, row, column] = partial * factor[:, row, row]
            factor[:, row, row] *= np.sqrt(1 - partial**2)
        factor *= sd[:, :, None]
        return np.asarray(factor @ factor.transpose(0, 2, 1))
