"""A small simulated example of each well-known task: its design, its payoffs and its players."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

Frames = tuple[pd.DataFrame, pd.DataFrame]
"""One person's trials, less what they chose and got; and a schedule of lotteries."""
PEOPLE = 20


@dataclass(frozen=True)
class Example:
    frames: Callable[[np.random.Generator], Frames]
    model: str
    typical: dict[str, float]


def _either(keys: pd.DataFrame, chance: object, high: object, low: object = 0) -> pd.DataFrame:
    return pd.concat(
        [
            keys.assign(chance=chance, mean=high),
            keys.assign(chance=1 - np.asarray(chance), mean=low),
        ]
    )


def _grid(**levels: object) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(
        index=False
    )


def _drifting(rng: np.random.Generator, trials: int, count: int, low: float, high: float) -> object:
    """Random walks that are reflected at the ends, with the trial varying slowest."""
    walks = rng.random(count) + rng.normal(0, 0.06, (trials, count)).cumsum(axis=0)
    return (low + (high - low) * np.abs((walks + 1) % 2 - 1)).ravel()


def _two_step(rng: np.random.Generator) -> Frames:
    trials = range(1, 201)
    first = _grid(trial=trials, cue=["first"], arm=[1, 2], state=[1, 2])
    first = first.assign(chance=np.where(first["arm"] == first["state"], 0.7, 0.3), mean=0)
    second = _either(
        _grid(trial=trials, cue=[1, 2], arm=[1, 2]), _drifting(rng, 200, 4, 0.2, 0.8), 1
    )
    return pd.DataFrame(
        {"trial": trials, "state": np.resize([1, 2], 200), "choice_2": 1}
    ), pd.concat([first, second])


def _go_no_go(rng: np.random.Generator) -> Frames:
    cues = _grid(valence=["win", "lose"], action=["go", "no-go"]).assign(cue=range(1, 5))
    keys = cues.merge(_grid(arm=[0, 1]), "cross")
    is_right = (keys["arm"] == 1) == (keys["action"] == "go")
    can_win = 1 * (keys["valence"] == "win")
    schedule = _either(keys[["cue", "arm"]], np.where(is_right, 0.8, 0.2), can_win, can_win - 1)
    return cues.iloc[rng.permutation(240) % 4].assign(trial=range(1, 241)), schedule


def _iowa(rng: np.random.Generator) -> Frames:
    gain, loss = np.array([100, 100, 50, 50]), np.array([250, 1250, 50, 250])
    return _grid(trial=range(1, 101)), _either(
        _grid(arm=range(1, 5)), [0.5, 0.1, 0.5, 0.1], gain - loss, gain
    )


def _working_memory(rng: np.random.Generator) -> Frames:
    blocks = [
        _grid(block=[at], set_size=[size], cue=range(1, size + 1))
        for at, size in enumerate([2, 6, 3, 5, 4, 6, 2, 3], 1)
    ]
    cues = pd.concat(blocks).assign(right_action=lambda rows: rng.integers(1, 4, len(rows)))
    keys = cues.merge(_grid(arm=[1, 2, 3]), "cross")
    trials = pd.concat([cues.sample(frac=1, random_state=rng) for _ in range(10)]).sort_values(
        "block", kind="stable"
    )
    schedule = keys[["block", "cue", "arm"]].assign(mean=1 * (keys["arm"] == keys["right_action"]))
    return trials.assign(trial=range(1, len(trials) + 1)), schedule


def _gains_losses(rng: np.random.Generator) -> Frames:
    keys = _grid(trial=range(1, 201), arm=range(1, 5))
    keys = keys.assign(
        wins=_drifting(rng, 200, 4, 0.1, 0.9), loses=_drifting(rng, 200, 4, 0.1, 0.9)
    )
    rows = keys.merge(_grid(gain=[0, 1], loss=[0, -1]), "cross")
    chance = (1 - rows["gain"] - rows.pop("wins")).abs() * (
        1 + rows["loss"] - rows.pop("loses")
    ).abs()
    return _grid(trial=range(1, 201)).assign(gain=1, loss=0), rows.assign(
        chance=chance, mean=rows["gain"] + rows["loss"]
    )


def _reversal(rng: np.random.Generator) -> Frames:
    keys = _grid(trial=range(1, 201), arm=[1, 2])
    is_good = (keys["trial"] - 1) // 25 % 2 + 1 == keys["arm"]
    return _grid(trial=range(1, 201)), _either(keys, np.where(is_good, 0.8, 0.2), 1, -1)


def _contexts(rng: np.random.Generator) -> Frames:
    keys = _grid(cue=["large_1", "large_2", "small_1", "small_2"], arm=[1, 2])
    schedule = _either(keys, np.where(keys["arm"] == 1, 0.75, 0.25), np.repeat([10, 1], 4))
    return pd.DataFrame(
        {"trial": range(1, 161), "cue": rng.permutation(np.resize(keys["cue"], 160)), "forgone": 0}
    ), schedule


EXAMPLES = {
    "two_step": Example(_two_step, "ts_par4", {"alpha": 0.5, "beta": 5, "w": 0.5, "pi": 0.7}),
    "go_no_go": Example(
        _go_no_go, "gng_m3", {"alpha": 0.2, "beta": 4, "bias": 0.5, "pi": 0.4, "lapse": 0.05}
    ),
    "iowa": Example(
        _iowa,
        "igt_orl",
        {"alpha": 0.3, "alpha_neg": 0.1, "stay_decay": 0.5, "beta_frequency": 1.5, "beta_stay": 1},
    ),
    "working_memory": Example(
        _working_memory,
        "rlwm",
        {
            "alpha": 0.04,
            "reliance": 0.85,
            "capacity": 3.5,
            "forget": 0.15,
            "stick": 0.01,
            "bias_wm": 0.6,
            "lapse": 0.02,
        },
    ),
    "gains_losses": Example(
        _gains_losses,
        "bandit4arm_4par",
        {"alpha_gain": 0.4, "alpha_loss": 0.25, "beta_gain": 5, "beta_loss": 4},
    ),
    "reversal": Example(_reversal, "prl_fictitious", {"alpha": 0.35, "beta": 1.8, "indecision": 0}),
    "contexts": Example(
        _contexts, "range", {"alpha": 0.3, "alpha_forgone": 0.2, "alpha_range": 0.2, "beta": 4}
    ),
}
