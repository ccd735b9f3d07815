"""Pairs of agents play games, knowing only their design."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special

from choicefit.arrays import Floats
from choicefit.kinds.cooperation.counts import terms
from choicefit.kinds.cooperation.fewa import Attractions
from choicefit.kinds.cooperation.schema import PAYOFFS, GameModel, Simulation

_PLAYERS_AT_ONCE = 500_000


def series(
    model: GameModel,
    by_part: Mapping[str, Floats],
    games: pd.DataFrame,
    settings: Simulation,
    seed: int,
) -> Floats:
    """The mean chance of cooperating, by game and period.

    A part's coefficients are one row for all the games, or a row for each.
    """
    rng, size = np.random.default_rng(seed), max(_PLAYERS_AT_ONCE // (2 * settings.pairs), 1)
    rows = {part: np.broadcast_to(b, (len(games), b.shape[-1])) for part, b in by_part.items()}
    parts = []
    for start in range(0, len(games), size):
        some = slice(start, start + size)
        own = {part: b[some] for part, b in rows.items()}
        coins = rng.integers(2, size=(2, len(games[some]), settings.pairs)).astype(float)
        if model.fewa:
            parts.append(_by_attraction(own["all"], games[some], coins, settings, rng))
        else:
            parts.append(
                _by_formula(
                    _logits(model, own, games[some], settings.periods), coins, settings, rng
                )
            )
    return np.vstack(parts)


def _logits(
    model: GameModel, by_part: Mapping[str, Floats], games: pd.DataFrame, periods: int
) -> Floats:
    """By period, my previous move, the other's, and game."""
    axes = {"period": range(1, periods + 1), "my_previous": [0.0, 1], "other_previous": [0.0, 1]}
    grid = pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
    grid = grid.merge(games, how="cross")
    logits = np.empty((periods, 2, 2, len(games)))
    for part, formula in model.parts.items():
        span = {"first": slice(1), "later": slice(1, None), "all": slice(None)}[part]
        rows = np.arange(len(grid)).reshape(periods, -1)[span].ravel()
        x = terms(formula, grid.iloc[rows]).to_numpy().reshape(*logits[span].shape, -1)
        logits[span] = (x * by_part[part]).sum(axis=-1)
    return logits


def _by_formula(
    logits: Floats, moves: Floats, settings: Simulation, rng: np.random.Generator
) -> Floats:
    """`moves` is by player, game and pair. Between and beyond 0 and 1, each move acts linearly."""
    mine, means = moves, []
    for (neither, only_other), (only_mine, both) in logits[..., None]:
        other, together = mine[::-1], both - only_mine - only_other + neither
        p = special.expit(
            neither
            + mine * (only_mine - neither + other * together)
            + other * (only_other - neither)
        )
        means.append(p.mean(axis=(0, 2)))
        if settings.feedback == "actions":
            mine = (rng.random(p.shape) < p).astype(float)
        else:
            mine = p + rng.normal(0, settings.noise, p.shape)
    return np.transpose(means)


def _by_attraction(
    sensitivity: Floats,
    games: pd.DataFrame,
    moves: Floats,
    settings: Simulation,
    rng: np.random.Generator,
) -> Floats:
    players, means = Attractions.before_play(moves.shape), []
    payoffs = games[list(PAYOFFS)].to_numpy().T[..., None]
    for _ in range(settings.periods):
        players = players.after(moves, moves[::-1], payoffs)
        p = special.expit(sensitivity * players.lead)
        means.append(p.mean(axis=(0, 2)))
        moves = (rng.random(p.shape) < p).astype(float)
    return np.transpose(means)
