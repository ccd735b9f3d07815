"""The pooled model by quadrature over each person's parameters, without the product's code."""

import numpy as np
from scipy import special, stats

import oracle


class Scale:
    """One parameter's unbounded scale."""

    def __init__(self, prior):
        self.prior = oracle.distribution(prior)
        self.own, self.unbounded = {
            (0, 1): (special.expit, special.logit),
            (0, np.inf): (np.exp, np.log),
            (-np.inf, np.inf): (np.asarray, np.asarray),
        }[self.prior.support()]
        self.width = np.diff(self.unbounded(self.prior.ppf([0.16, 0.84])))[0] / 2

    def log_prior(self, mean, log_sd):
        slope = (self.own(mean + 1e-5) - self.own(mean - 1e-5)) / 2e-5
        of_sd = stats.norm.logpdf(log_sd, np.log(self.width / 2))
        return self.prior.logpdf(self.own(mean)) + np.log(slope) + of_sd

    def draw(self, rng):
        """A mean and an sd from the prior."""
        return self.unbounded(self.prior.rvs(random_state=rng)), self.width / 2 * rng.lognormal()


class Pooled:
    """`log_liks` is by person and then by each parameter's axis of unbounded values.

    Groups are importance-sampled, with a proposal that is refitted and widened a few times.
    """

    def __init__(self, priors, axes, log_liks, size=8000):
        self.without = lambda at: Pooled(priors, axes, np.delete(log_liks, at, axis=0), size)
        self.names, self.scales, self.axes = list(priors), list(map(Scale, priors.values())), axes
        self.highest = log_liks.reshape(len(log_liks), -1).max(axis=1)
        self.likelihoods = [
            np.exp(own - top) for own, top in zip(log_liks, self.highest, strict=True)
        ]
        centre = [each.unbounded(each.prior.median()) for each in self.scales]
        centre += [np.log(each.width / 2) for each in self.scales]
        shape = np.diag([each.width**2 for each in self.scales] + [1] * len(axes))
        for seed, count in enumerate([2000] * 5 + [size]):
            proposal = stats.multivariate_t(centre, shape, df=4, seed=seed)
            self.groups = proposal.rvs(count)
            means, log_sds = np.split(self.groups.T, 2)
            with np.errstate(all="ignore"):
                self.cells = list(map(self._cells, axes, means, np.exp(log_sds)))
                self.log_marginals = (
                    np.log([self._summed(each) for each in self.likelihoods])
                    + self.highest[:, None]
                )
                log_prior = sum(map(Scale.log_prior, self.scales, means, log_sds))
                log_weights = (
                    log_prior + self.log_marginals.sum(axis=0) - proposal.logpdf(self.groups)
                )
            self.weights = special.softmax(np.nan_to_num(log_weights, nan=-np.inf))
            flatter = np.minimum(self.weights, np.sort(self.weights)[-30])
            centre, shape = (
                np.average(self.groups, 0, flatter),
                1.3 * np.cov(self.groups.T, aweights=flatter),
            )
        self.log_evidence = special.logsumexp(log_weights[self.weights > 0]) - np.log(size)
        assert 1 / (self.weights**2).sum() > size / 16

    @staticmethod
    def _cells(axis, means, sds):
        """By group: the normal's mass around each value of the axis."""
        edges = np.r_[-np.inf, (axis[1:] + axis[:-1]) / 2, np.inf]
        z = (edges - means[:, None]) / sds[:, None]
        return np.maximum(np.diff(special.ndtr(z)), -np.diff(special.ndtr(-z)))

    def _summed(self, likelihood):
        partial = np.tensordot(self.cells[0], likelihood, 1)
        for cells in self.cells[1:]:
            partial = np.einsum("gu,gu...->g...", cells, partial)
        return partial

    @property
    def held_out(self):
        """The ratio of two evidences. Someone who moves the group far needs a fit without them."""
        usable = self.weights > 0
        log_weights = np.log(self.weights[usable]) - self.log_marginals[:, usable]
        found = special.logsumexp(log_weights, axis=1)
        for at in np.flatnonzero((special.softmax(log_weights, axis=1) ** 2).sum(axis=1) > 1 / 500):
            found[at] = self.without(at).log_evidence - self.log_evidence
        return found

    def group(self, name, term):
        """The median, the 95% interval's ends and the sd of the posterior."""
        at = self.names.index(name)
        mean, log_sd = self.groups[:, at], self.groups[:, len(self.names) + at]
        with np.errstate(over="ignore"):
            values = self.scales[at].own(mean) if term == "typical" else np.exp(log_sd)
        values, weights = values[self.weights > 0], self.weights[self.weights > 0]
        ends = np.quantile(values, [0.5, 0.025, 0.975], weights=weights, method="inverted_cdf")
        return ends, np.sqrt(np.cov(values, aweights=weights))

    def mass_below(self, person, name, value):
        """In that person's posterior, on an evenly spaced axis."""
        at = self.names.index(name)
        axis, shape = self.axes[at], [-1 if each == name else 1 for each in self.names]
        share = np.clip((self.scales[at].unbounded(value) - axis) / (axis[1] - axis[0]) + 0.5, 0, 1)
        likelihood, usable = self.likelihoods[person], self.weights > 0
        below, whole = (
            self._summed(each)[usable] for each in (likelihood * share.reshape(shape), likelihood)
        )
        return self.weights[usable] @ (below / whole)


def of_bandit(model, people, axes, **options):
    """`people` are Trials of the paper's learner."""
    grids = np.meshgrid(*axes, indexing="ij")
    theta = {
        name: Scale(prior).own(u.ravel())
        for (name, prior), u in zip(model.priors.items(), grids, strict=True)
    }
    log_liks = [
        oracle.log_lik(theta | model.fixed, each.choice, each.reward, each.arms) for each in people
    ]
    return Pooled(
        model.priors, axes, np.reshape(log_liks, (len(people), *grids[0].shape)), **options
    )
