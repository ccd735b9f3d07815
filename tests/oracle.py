"""The method in plain NumPy and SciPy, sharing no code with the product."""

import numpy as np
from scipy import special, stats

NAMES = ["alpha", "beta", "q_init", "tau", "alpha_f"]


def log_lik(theta, choice, reward, arms, block=None, forced=None, count_offset=1):
    """`theta` maps names to numbers or equal-length arrays. Choice 0 is a missed trial."""
    columns = np.broadcast_arrays(*(np.atleast_1d(theta[name]).astype(float) for name in NAMES))
    alpha, beta, q_init, tau, alpha_f = (column[:, None] for column in columns)
    total, current_block = np.zeros(len(alpha)), object()
    for row, arm in enumerate(np.asarray(choice) - 1):
        if arm < 0:
            continue
        if current_block != (this_block := None if block is None else block[row]):
            current_block, t = this_block, 0
            q, count = q_init * np.ones(arms), np.full(arms, float(count_offset))
        t += 1
        if forced is None or not forced[row]:
            value = q + tau * np.sqrt(np.log(t) / count)
            total += special.log_softmax(beta * value, axis=1)[:, arm]
        learnt = q + alpha * (reward[row] - q)
        q = np.where(np.arange(arms) == arm, learnt, q + (1 - alpha_f) * (q_init - q))
        count[arm] += 1
    return total


def distribution(prior):
    p = dict(prior)
    return {
        "beta": lambda: stats.beta(p["a"], p["b"]),
        "gamma": lambda: stats.gamma(p["shape"], scale=1 / p["rate"]),
        "normal": lambda: stats.norm(p["mean"], p["sd"]),
        "half_normal": lambda: stats.halfnorm(scale=p["scale"]),
        "half_cauchy": lambda: stats.halfcauchy(scale=p["scale"]),
        "log_normal": lambda: stats.lognorm(p["sigma"], scale=np.exp(p["mu"])),
        "exponential": lambda: stats.expon(scale=1 / p["rate"]),
        "uniform": lambda: stats.uniform(p["lower"], p["upper"] - p["lower"]),
    }[p["dist"]]()


def play(theta, means, n_trials, seed, sd=0.2):
    """A simulated person's choices, from 1, and rewards."""
    rng, arms = np.random.default_rng(seed), len(means)
    q, count, choices, rewards = np.full(arms, float(theta["q_init"])), np.ones(arms), [], []
    for t in range(1, n_trials + 1):
        value = q + theta["tau"] * np.sqrt(np.log(t) / count)
        arm = rng.choice(arms, p=special.softmax(theta["beta"] * value))
        reward = round(rng.normal(means[arm], sd), 2)
        learnt = q[arm] + theta["alpha"] * (reward - q[arm])
        q += (1 - theta["alpha_f"]) * (theta["q_init"] - q)
        q[arm], count[arm] = learnt, count[arm] + 1
        choices.append(int(arm) + 1)
        rewards.append(reward)
    return np.array(choices), np.array(rewards)


class Grid:
    """Midpoint quadrature over a model's free parameters, between the given edges."""

    def __init__(self, model, trials, edges):
        middles = np.meshgrid(*((e[1:] + e[:-1]) / 2 for e in edges), indexing="ij")
        widths = np.meshgrid(*map(np.diff, edges), indexing="ij")
        self.edges = dict(zip(model.free, edges, strict=True))
        self.shape = middles[0].shape
        self.theta = {name: m.ravel() for name, m in zip(model.free, middles, strict=True)}
        self.log_lik = log_lik(self.theta | model.fixed, trials.choice, trials.reward, trials.arms)
        self.log_cell = np.log(widths).sum(axis=0).ravel()
        self.log_prior = sum(
            distribution(prior).logpdf(self.theta[name]) for name, prior in model.priors.items()
        )

    def weights(self, power, prior_power=1):
        return special.softmax(power * self.log_lik + prior_power * self.log_prior + self.log_cell)

    def mean_loss(self, power, prior_power=1):
        return -self.weights(power, prior_power) @ self.log_lik

    def neg_log_evidence(self):
        return -special.logsumexp(self.log_lik + self.log_prior + self.log_cell)

    def probability_below(self, name, value):
        others = tuple(at for at, other in enumerate(self.edges) if other != name)
        margin = self.weights(1).reshape(self.shape).sum(axis=others)
        return np.interp(value, self.edges[name], np.r_[0, margin.cumsum()])


NEUTRAL = {"tau": 0, "alpha_f": 1, "alpha_u": 0, "rho": 1, "kappa": 0, "alpha_c": 1, "lapse": 0}
NEUTRAL |= {"sd_drift": 0, "decay": 1, "alpha_forgone": 0, "by_outcome": 0}


def by_trial(learner, theta, choice, reward, arms, first=(), offered=None, cue=None, forgone=None):
    """Any learner, one arm and one trial at a time. A parameter may have a value for each trial.

    Each row has the choice's probability, its value, the prediction error and the bonus.
    `first` lists the rows that start a block, and `offered` has each row's arms, from 1.
    """
    rows = []
    for row, (arm, r) in enumerate(zip(np.asarray(choice) - 1, reward, strict=True)):
        p = {name: each[row] if np.ndim(each) else each for name, each in (NEUTRAL | theta).items()}
        if row == 0 or row in first:
            bandits = {}
        bandit = bandits.setdefault(None if cue is None else cue[row], Bandit(learner, p, arms))
        menu = list(range(arms)) if offered is None else sorted({k - 1 for k in offered[row] if k})
        chance, bonus = bandit.chance_and_bonus(p, arm, menu)
        values = [np.nan] * 3
        if not np.isnan(r):
            values = [bandit.q[arm], felt(p, r) - bandit.q[arm], bonus]
            bandit.learn(p, arm, menu, r, np.nan if forgone is None else forgone[row])
        rows.append([chance, *values])
        bandit.trace += p["alpha_c"] * ((np.arange(arms) == arm) - bandit.trace)
        bandit.count[arm] += 1
    return np.array(rows)


def felt(p, outcome):
    return p["rho"] * outcome if outcome < 0 else outcome


def step_towards(p, rate, outcome, value):
    error = felt(p, outcome) - value
    is_bad = outcome <= 0 if p["by_outcome"] else error < 0
    return (p.get(f"{rate}_neg", p[rate]) if is_bad else p[rate]) * error


class Bandit:
    """What is remembered about one cue."""

    def __init__(self, learner, p, arms):
        self.learner, self.last = learner, None
        self.q = np.full(arms, p.get("q_init", np.nan), float)
        self.variance = np.full(arms, p.get("sd_init", np.nan) ** 2, float)
        self.count, self.trace = np.ones(arms), np.zeros(arms)

    def chance_and_bonus(self, p, arm, menu):
        arms, last, t = len(self.q), self.last, 1 + (self.count - 1).sum()
        bonus, utility = np.full(arms, np.nan), np.zeros(arms)
        if self.learner in ("delta_rule", "kalman"):
            doubt = self.variance if self.learner == "kalman" else np.log(t) / self.count
            bonus = p["tau"] * np.sqrt(doubt)
            utility = p["beta"] * (self.q + bonus)
        elif self.learner == "win_stay_lose_shift" and last and last[0] in menu and len(menu) > 1:
            stay = p["p_win"] if last[1] > p["threshold"] else 1 - p["p_lose"]
            utility = np.log(
                np.where(np.arange(arms) == last[0], stay, (1 - stay) / (len(menu) - 1))
            )
        chance = special.softmax((utility + p["kappa"] * self.trace)[menu])[menu.index(arm)]
        return (1 - p["lapse"]) * chance + p["lapse"] / len(menu), bonus[arm]

    def learn(self, p, arm, menu, r, forgone):
        q, variance, self.last = self.q, self.variance, (arm, r)
        for k in range(len(q)):
            if self.learner == "kalman":
                gain = variance[k] / (variance[k] + p["sd_noise"] ** 2) if k == arm else 0
                q[k] = p["q_init"] + p["decay"] * (q[k] + gain * (r - q[k]) - p["q_init"])
                variance[k] = p["decay"] ** 2 * variance[k] * (1 - gain) + p["sd_drift"] ** 2
            elif self.learner == "delta_rule" and k == arm:
                q[k] += step_towards(p, "alpha", r, q[k])
            elif self.learner == "delta_rule":
                if k in menu and not np.isnan(forgone):
                    q[k] += step_towards(p, "alpha_forgone", forgone, q[k])
                q[k] += p["alpha_u"] * (2 * p["q_init"] - felt(p, r) - q[k]) * (k in menu)
                q[k] += (1 - p["alpha_f"]) * (p["q_init"] - q[k])
