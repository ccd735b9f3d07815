"""Draw people's points and the group's in turn, until nobody's weights are thin."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from choicefit.arrays import Floats, moved
from choicefit.fitting.peaks import Peak
from choicefit.fitting.shape import Shape
from choicefit.fitting.weights import resampled, truncated
from choicefit.pooling.aims import MARGINAL, Aims
from choicefit.pooling.group import GroupSample
from choicefit.pooling.hierarchy import Groups, Hierarchy
from choicefit.pooling.mixture import Parts, fewest_to_fit, with_share
from choicefit.pooling.mode import group_mode
from choicefit.pooling.outliers import far_from_the_rest, most_influential
from choicefit.pooling.person import PersonSample, PersonSampler, Weights

_FIRST_POINTS = 512
_FIRST_GROUPS = 1024
_GROUPS_FOR_WEIGHTS = 64
_PILOT_GROWTH = (1, 1, 1, 2, 2, 4)
"""Of each round's size. Few people leave the group uncertain, so their points must cover more."""
_PILOT_ESS = 250
_MARGIN = 2
_MOST_GROWTH = 2
"""A pilot that is thinner than this says little of the proposal that will be fitted to it."""
_ROUNDS_FOR_ODD = 3
_MOST_EXPLAINED = 4  # one by one, as each takes dozens of climbs
_MODE_SHARE = 0.15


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
        self.modes, self.odd_people = list[Peak](), set[int]()

    def run(self) -> GroupSample:
        self.modes.append(mode := self._pilot())
        # Drawing again until a sample looks even would favour those that miss the rare heavy
        # points. So all are drawn once more, with a margin that makes another try unusual.
        self._redraw(self._around(mode), self._size_with_margin)
        at_mode = Groups(self.hierarchy, mode.centre[None])
        self._explain(far_from_the_rest(at_mode, self.samples), mode.centre)
        size, parts = _FIRST_GROUPS, self._at_modes()
        group = GroupSample.drawn(self.hierarchy, self.samples, parts, size, self.rng)
        terms = 0.0
        for _ in range(self.aims.rounds):
            terms += size * float(np.mean([len(sample.points) for sample in self.samples]))
            if terms > self.aims.most_terms:
                break
            size_for = partial(self._size_if_thin, self.aims.needs_more_points(group))
            for_odd = {at: self._some_of(group, at) for at in sorted(self.odd_people)}
            if changes := self._redraw(self._some_of(group), size_for, for_odd):
                group = group.with_people(changes)
            if not self.aims.is_met_by(group):
                size, parts = min(2 * size, self.aims.most_groups), self._group_parts(group)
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

    def _some_of(self, group: GroupSample, person: int | None = None) -> Groups:
        weights = truncated(group.to_cover(person), _GROUPS_FOR_WEIGHTS)
        return group.groups[resampled(weights, _GROUPS_FOR_WEIGHTS, self.rng)]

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
        self,
        groups: Groups,
        size_for: Callable[[int, Weights], int | None],
        for_odd: Mapping[int, Groups] = {},
    ) -> dict[int, tuple[PersonSample, PersonSample]]:
        """Those for whom there is a size. Returns each one's old and new sample."""
        changes = {}
        for at, (person, old) in enumerate(zip(self.people, self.samples, strict=True)):
            own = for_odd.get(at, groups)
            if size := size_for(len(old.points), weights := old.weights(own)):
                self.samples[at] = person.next_sample(old, weights.by_point, own, size)
                changes[at] = (old, self.samples[at])
        return changes

    def _group_parts(self, group: GroupSample) -> Parts:
        """An odd person's absence moves the group far, so it is fitted again without them."""
        for at in most_influential(group):
            start = group.groups.rows[group.without(at)[1].argmax()]
            self._keep_if_new(self._mode_without([at], start))
            if at not in self.odd_people and len(self.odd_people) < _MOST_EXPLAINED:
                self._explain([at], start)
        # A log sd is skewed, which one shape can follow. A mixture would overfit so many axes.
        rows = group.groups.rows
        fitted = Shape.fitted(rows, truncated(group.to_cover(), fewest_to_fit(rows.shape[1])))
        share = min(_MODE_SHARE * len(self.modes), 1)
        return [(fitted, 1), *with_share(self._at_modes(), share)]

    def _at_modes(self) -> Parts:
        return [(Shape.normal(each.centre, each.covariance), 1.0) for each in self.modes]

    def _explain(self, odd: list[int], start: Floats) -> None:
        """A wide sd of any one parameter might explain the odd people.

        Each explanation has its own mode, which their points miss unless they are drawn for it.
        """
        if not odd:
            return
        hierarchy, samples, size = self.hierarchy, self.samples, self.aims.most_points // 2
        self.odd_people.update(odd)
        self._keep_if_new(without := self._mode_without(odd, start))
        rows = [moved(without.centre, axis, without.centre[axis] + 2) for axis in hierarchy.log_sds]
        for row in rows:  # someone else may be odd too
            self._keep_if_new(self._mode_without(odd, row))
        for _ in range(_ROUNDS_FOR_ODD):
            groups = Groups(hierarchy, np.array([*rows, *(each.centre for each in self.modes)]))
            for at in odd:
                weights = samples[at].weights(groups).by_point
                samples[at] = self.people[at].next_sample(samples[at], weights, groups, size)
            found = [group_mode(hierarchy, samples, row) for row in rows]
            rows = [each.centre for each in found]
        for mode in found:
            self._keep_if_new(mode)

    def _mode_without(self, people: list[int], start: Floats) -> Peak:
        others = [sample for at, sample in enumerate(self.samples) if at not in people]
        return group_mode(self.hierarchy, others or self.samples, start)

    def _keep_if_new(self, mode: Peak) -> None:
        if not any(each.holds(mode.centre) for each in self.modes):
            self.modes.append(mode)
