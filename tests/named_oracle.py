"""Each named model's log-likelihood, from its equations and in its source's own terms.

`p` has the parameters under the source's names, and `rows` is one person's table of trials.
"""

import numpy as np
from scipy.special import expit, softmax


def delta(p, rows):
    q, total = np.zeros(6), 0
    for row in rows.itertuples():
        menu, a = (
            [row.left - 1, row.right - 1] if "left" in rows else list(range(4)),
            row.choice - 1,
        )
        total += np.log(softmax(p.get("tau", p.get("beta")) * q[menu])[menu.index(a)])
        error = row.reward - q[a]
        q[a] += error * p.get(
            "A", p.get("alpha", p.get("alpha_pos" if error >= 0 else "alpha_neg"))
        )
    return total


def gains_losses(p, rows):
    q, total = np.zeros((2, 4)), 0
    rates = np.array([p.get("Arew", p.get("A")), p.get("Apun", p.get("A"))])
    for row in rows.itertuples():
        a, xi = row.choice - 1, p.get("xi", 0)
        total += np.log((1 - xi) * softmax(q.sum(axis=0))[a] + xi / 4)
        learnt = q[:, a] + rates * ([p.get("R", 1) * row.gain, p.get("P", 1) * row.loss] - q[:, a])
        q *= 1 - p.get("d", rates[:, None])
        q[:, a] = learnt
    return total


def kalman(p, rows):
    m, v, total = np.full(4, p["mu0"]), np.full(4, p["sigma0"] ** 2), 0
    for row in rows.itertuples():
        a = row.choice - 1
        total += np.log(softmax(p["beta"] * m)[a])
        gain = v[a] / (v[a] + 0.04**2)
        m[a] += gain * (row.reward / 100 - m[a])
        v[a] *= 1 - gain
        m, v = (
            p["lambda"] * m + (1 - p["lambda"]) * p["theta"],
            p["lambda"] ** 2 * v + p["sigmaD"] ** 2,
        )
    return total


def go_no_go(p, rows):
    q, v, total = np.zeros((5, 2)), np.zeros(5), 0
    for row in rows.itertuples():
        s, a = row.cue, row.choice - 1
        go = p["xi"] / 2 + (1 - p["xi"]) * expit(
            q[s, 1] - q[s, 0] + p.get("b", 0) + p.get("pi", 0) * v[s]
        )
        total += np.log(go if a else 1 - go)
        felt = row.reward * p.get("rho", p.get("rhoRew" if row.reward >= 0 else "rhoPun"))
        q[s, a] += p["ep"] * (felt - q[s, a])
        v[s] += p["ep"] * (felt - v[s])
    return total


def prospect(p, rows, decays=False):
    e, s, total, w = np.zeros(4), np.zeros(4), 0, p.get("w", 1)
    for row in rows.itertuples():
        a, x = row.choice - 1, row.reward
        total += np.log(softmax((3 ** p["cons"] - 1) * (w * e + (1 - w) * s))[a])
        u = abs(x) ** p["alpha"] * (1 if x >= 0 else -p["lambda"])
        if decays:
            e *= p["A"]
        e[a] += u if decays else p["A"] * (u - e[a])
        s *= p.get("K", 0)
        s[a] += p.get("epP" if x >= 0 else "epN", 0)
    return total


def orl(p, rows):
    (e, f, s), total = np.zeros((3, 4)), 0
    for row in rows.itertuples():
        a, x = row.choice - 1, row.reward
        total += np.log(softmax(e + p["betaF"] * f + p["betaP"] * s)[a])
        own, other = (p["Arew"], p["Apun"])[:: 1 if x >= 0 else -1]
        chosen = f[a] + own * (np.sign(x) - f[a])
        f += other * (-np.sign(x) / 3 - f)
        f[a], s[a] = chosen, 1
        e[a] += own * (x - e[a])
        s /= 3 ** p["K"]
    return total


def reversal(p, rows):
    q, n, total = np.zeros(2), np.zeros(2), 0
    for row in rows.itertuples():
        a, r = row.choice - 1, np.sign(row.reward)
        first = expit(p["beta"] * (q[0] - q[1] - p.get("alpha", 0)))
        total += np.log(1 - first if a else first)
        if "phi" in p:
            q[a], n[a] = (p["phi"] * n[a] * q[a] + r) / (p["rho"] * n[a] + 1), p["rho"] * n[a] + 1
        elif "Arew" in p:
            q[a] += p["Arew" if r > 0 else "Apun"] * (r - q[a])
        else:
            rate = p.get("eta", p.get("eta_pos" if r >= q[a] else "eta_neg"))
            q += rate * (np.array([r, -r] if a == 0 else [-r, r]) - q)
    return total


def two_step(p, rows):
    q1, q2, last, total = np.zeros(2), np.zeros((2, 2)), np.zeros(2), 0
    a1, a2, beta1, beta2 = (
        p.get(f"{name}{n}", p.get(name)) for name in ("a", "beta") for n in (1, 2)
    )
    for row in rows.itertuples():
        a, s, b = row.choice - 1, row.state - 1, row.choice_2 - 1
        planned = np.array([[0.7, 0.3], [0.3, 0.7]]) @ q2.max(axis=1)
        total += np.log(softmax(beta1 * (p["w"] * planned + (1 - p["w"]) * q1) + p["pi"] * last)[a])
        total += np.log(softmax(beta2 * q2[s])[b])
        q1[a] += a1 * (q2[s, b] - q1[a])
        q2[s, b] += a2 * (row.reward - q2[s, b])
        q1[a] += p.get("lambda", 1) * a1 * (row.reward - q2[s, b])
        last = np.eye(2)[a]
    return total


def log_lik(name, p, rows):
    if name.endswith("multipleB"):
        return sum(reversal(p, own) for _, own in rows.groupby("block"))
    by_word = {"kalman": kalman, "arm_delta": delta, "pst": delta, "bandit": gains_losses}
    by_word |= {"gng": go_no_go, "orl": orl, "prl": reversal, "ts_": two_step}
    function = next((each for word, each in by_word.items() if word in name), None)
    return function(p, rows) if function else prospect(p, rows, name == "igt_pvl_decay")


def pearce_hall(p, rows):
    q, attention, total = np.zeros(4), np.ones(4), 0
    for row in rows.itertuples():
        a = row.choice - 1
        total += np.log(softmax(p["beta"] * q)[a])
        error = row.reward - q[a]
        q[a] += min(p["alpha"] * attention[a], 1) * error
        attention[a] += p["eta"] * (abs(error) - attention[a])
    return total
