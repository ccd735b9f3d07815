"""Draw people's points and the group's in turn, until nobody's weights are thin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from choicefit.arrays import moved
from choicefit.fitting.peaks import Peak
from choicefit.fitting.shape import Shape
from choicefit.fitting.weights import resampled, truncated
from choicefit.pooling.group import GroupSample
from choicefit.pooling.hierarchy import Groups, Hierarchy
from choicefit.pooling.mixture import Parts, fewest_to_fit
from choicefit.pooling.mode import group_mode
from choicefit.pooling.person import PersonSample, PersonSampler, Weights
from choicefit.study.effort import Effort

_FIRST_POINTS = 512
_FIRST_GROUPS = 1024
_GROUPS_FOR_WEIGHTS = 64
_PILOT_GROWTH = (1, 1, 1, 2, 2, 4)
"""Of each round's size. Few people leave the group uncertain, so their points must cover more."""
_PILOT_ESS = 250
_MARGIN = 2
_MOST_GROWTH = 2
"""A pilot that is thinner than this says little of the proposal that will be fitted to it."""
MARGINAL = 4
"""A fit is marginal with down to this many times fewer effective points than its aim."""
MOST_ERROR = 0.1
"""Of a group's median, in posterior sds."""
_MOST_BYTES = 1e9
_MOST_TERMS = 2**26
_MOST_REFITS = 4


@dataclass(frozen=True)
class Aims:
    """The effective sample sizes to reach, and how many points may be spent on that."""

    person_ess: float
    group_ess: float
    held_out_ess: float
    marginal_variance: float
    """The most that one person may add to the variance of the group's log-likelihood."""
    most_points: int
    most_groups: int
    most_terms: float
    """Groups times points, for a person over all rounds. The time goes with it."""
    rounds: int

    @classmethod
    def of(cls, effort: Effort, n_people: int, dimensions: int) -> "Aims":
        affordable = _MOST_BYTES / (4 * (dimensions + 2) * n_people)
        return cls(
            person_ess=1.5 / effort.wbic_mcse**2,
            group_ess=effort.chains * effort.draws * 2 / 3,
            held_out_ess=1 / effort.wbic_mcse**2,
            marginal_variance=min(1 / n_people, 0.01),
            most_points=min(2048 * 2**effort.retries, 2 ** max(int(np.log2(affordable)), 12)),
            most_groups=2048 * 2**effort.retries,
            # Late rounds can still rescue a fit, and with few people they are cheap.
            most_terms=_MOST_TERMS * max(128 / n_people, 1) * 2**effort.retries,
            rounds=4 + 2 * effort.retries,
        )

    def shortfall(self, weights: Weights) -> float:
        """How many times as many points this person needs."""
        return max(
            self.person_ess / weights.ess,
            (weights.marginal_variance - 1 / weights.ess) / self.marginal_variance,
        )

    def is_met_by(self, group: GroupSample) -> bool:
        return group.ess >= self.group_ess and bool(group.ess_without.min() >= self.held_out_ess)

    def needs_more_points(self, group: GroupSample) -> bool:
        """From everyone: where the likelihood is flat, their errors add up to move a median."""
        return self.is_met_by(group) and bool(group.median_errors[:, 1].max() > 0.85 * MOST_ERROR)


class Sampler:
    def __init__(
        self,
        hierarchy: Hierarchy,
        people: Sequence[PersonSampler],
        aims: Aims,
        rng: np.random.Generator,
    ) -> None:
        self.hierarchy, self.people, self.aims, self.rng = hierarchy, people, aims, rng
        widest = Groups(hierarchy, hierarchy.widest[None])
        self.samples = [person.first_sample(widest, _FIRST_POINTS) for person in people]

    def run(self) -> GroupSample:
        mode = self._pilot()
        # Drawing again until a sample looks even would favour those that miss the rare heavy
        # points. So all are drawn once more, with a margin that makes another try unusual.
        self._redraw(self._around(mode), self._size_with_margin)
        size, parts = _FIRST_GROUPS, [(Shape.normal(mode.centre, mode.covariance), 1.0)]
        group = GroupSample.drawn(self.hierarchy, self.samples, parts, size, self.rng)
        terms = 0.0
        for _ in range(self.aims.rounds):
            terms += size * float(np.mean([len(sample.points) for sample in self.samples]))
            if terms > self.aims.most_terms:
                break
            rows = resampled(
                truncated(group.to_cover, _GROUPS_FOR_WEIGHTS), _GROUPS_FOR_WEIGHTS, self.rng
            )
            size_for = partial(self._size_if_thin, self.aims.needs_more_points(group))
            if changes := self._redraw(group.groups[rows], size_for):
                group = group.with_people(changes)
            if not self.aims.is_met_by(group):
                size, parts = min(2 * size, self.aims.most_groups), self._group_parts(group, mode)
                group = GroupSample.drawn(self.hierarchy, self.samples, parts, size, self.rng)
            elif not changes:
                break
        return group

    def _pilot(self) -> Peak:
        """Bring everyone's points near their place, and find the group's mode.

        Points that miss the far end of a ridge can look even, so every round redraws everyone.
        """
        mode = group_mode(self.hierarchy, self.samples, self.hierarchy.widest)
        for growth in _PILOT_GROWTH:
            groups = self._around(mode)
            thin = sum(sample.weights(groups).ess < _PILOT_ESS for sample in self.samples)
            if thin < len(self.people) / 10:
                break
            self._redraw(groups, partial(self._size_in_pilot, growth))
            mode = group_mode(self.hierarchy, self.samples, mode.centre)
        return mode

    def _around(self, mode: Peak) -> Groups:
        """Wider than the posterior, so that people's points also serve its intervals' ends."""
        rows = self.rng.multivariate_normal(mode.centre, 2 * mode.covariance, _GROUPS_FOR_WEIGHTS)
        return Groups(self.hierarchy, rows[self.hierarchy.is_possible(rows)])

    def _size_in_pilot(self, growth: int, *_: object) -> int:
        first = 1024 << min(max(self.hierarchy.most_values - 4, 0), 2)
        return min(first * growth, max(first, self.aims.most_points))

    def _size_with_margin(self, points: int, weights: Weights) -> int:
        wanted = _MARGIN * points * min(self.aims.shortfall(weights), _MOST_GROWTH)
        return min(int(2 ** np.ceil(np.log2(max(wanted, 1024)))), self.aims.most_points)

    def _size_if_thin(self, is_everyone_thin: bool, points: int, weights: Weights) -> int | None:
        shortfall, most = self.aims.shortfall(weights), self.aims.most_points
        if points >= most:
            return most if shortfall > MARGINAL else None
        return min(2 * points, most) if is_everyone_thin or shortfall > 1 else None

    def _redraw(
        self, groups: Groups, size_for: Callable[[int, Weights], int | None]
    ) -> dict[int, tuple[PersonSample, PersonSample]]:
        """Those for whom there is a size. Returns each one's old and new sample."""
        changes = {}
        for at, (person, old) in enumerate(zip(self.people, self.samples, strict=True)):
            if size := size_for(len(old.points), weights := old.weights(groups)):
                self.samples[at] = person.next_sample(old, weights.by_point, groups, size)
                changes[at] = (old, self.samples[at])
        return changes

    def _group_parts(self, group: GroupSample, mode: Peak) -> Parts:
        """An odd person's absence moves the group far, so it is fitted again without them."""
        defences = [mode]
        for at in group.ess_without.argsort()[:_MOST_REFITS]:
            if group.ess_without[at] < min(group.ess / 20, np.median(group.ess_without) / 10):
                others = [*self.samples[:at], *self.samples[at + 1 :]]
                defences.append(without := group_mode(self.hierarchy, others, mode.centre))
                for other in self._modes_from(without):
                    if not any(each.holds(other.centre) for each in defences):
                        defences.append(other)
        # A log sd is skewed, which one shape can follow. A mixture would overfit so many axes.
        rows = group.groups.rows
        fitted = Shape.fitted(rows, truncated(group.to_cover, fewest_to_fit(rows.shape[1])))
        return [
            (fitted, 1),
            *((Shape.normal(each.centre, each.covariance), 0.15) for each in defences),
        ]

    def _modes_from(self, without: Peak) -> list[Peak]:
        """A wide sd of any one parameter might explain the odd person, and each has its mode."""
        log_sds = self.hierarchy.log_sds
        starts = [moved(without.centre, axis, without.centre[axis] + 2) for axis in log_sds]
        return [group_mode(self.hierarchy, self.samples, start) for start in starts]
