"""Agents play at the median MAP, and are compared with the people (the paper's Fig. S1)."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from choicefit.comparison.two_samples import Difference
from choicefit.kinds.bandit.simulation import behaviour
from choicefit.kinds.bandit.simulation.design import Played, TaskDesign
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel, parameter_of

_FEWEST_FOR_LIKENESS = 10


@dataclass(frozen=True)
class Group:
    """A row of each table for each individual."""

    measures: pd.DataFrame
    curves: pd.DataFrame

    @classmethod
    def of(cls, parts: list[tuple[list[str], Played]], high_above: float) -> "Group":
        """Someone who comes twice, in two conditions, counts once."""
        measures, curves = [], []
        for ids, played in parts:
            own, payoffs = behaviour.measures(played, high_above), played.design.task.payoffs
            if payoffs and payoffs.categories:
                own["mean_quality"] = behaviour.mean_quality(played, payoffs.categories)
            measures.append(own.set_axis(ids))
            curves.append(behaviour.learning_curves(played).set_axis(ids))
        return cls(
            *(pd.concat(each).groupby(level=0, sort=False).mean() for each in (measures, curves))
        )


def play_agents(
    study: StudyFile,
    model: SubModel,
    values: Mapping[str, float],
    people: list[list[str]],
    design_of: Callable[[str], TaskDesign],
) -> Iterator[tuple[str, list[str], Played]]:
    """Each design's key, its agents and their play. An agent plays all of one person's keys."""
    count, done = study.demonstrator.agents, 0
    order = np.random.default_rng(study.seed).permutation(len(people))
    shares = np.bincount(np.resize(order, count), minlength=len(people))
    for keys, share in zip(people, shares.tolist(), strict=True):
        ids = [f"simulated_agent{n + 1:0{len(str(count))}}" for n in range(done, done + share)]
        for visit, key in enumerate(keys if share else []):
            seed = ["agents", study.seed, done + visit * count]
            yield key, ids, design_of(key).played_by(model, [values] * share, seed)
        done += share


def curves_table(groups: dict[str, Group]) -> pd.DataFrame:
    """With 95% t-intervals over individuals."""
    parts = []
    for name, group in groups.items():
        n, mean = group.curves.count(), group.curves.mean()
        margin = special.stdtrit(n - 1.0, 0.975) * group.curves.sem()
        columns = {"n": n, "mean_reward": mean, "lower": mean - margin, "upper": mean + margin}
        parts.append(pd.DataFrame({"group": name, "trial": n.index, **columns}).sort_index())
    return pd.concat(parts)


def performance_table(groups: dict[str, Group]) -> pd.DataFrame:
    parts = {name: group.measures for name, group in groups.items()}
    return pd.concat(parts, names=["group", "individual"]).reset_index()


def likeness_table(agents: Group, people: Group, margin: float) -> pd.DataFrame:
    measure = "mean_quality" if "mean_quality" in people.measures else "mean_reward"
    first, second = (group.measures[measure] for group in (agents, people))
    difference = Difference.of_groups(first, second)
    tests, p_equivalence = difference.as_columns(), difference.equivalence_p(margin)
    verdict = (
        "equivalent" if p_equivalence < 0.05 else "different" if tests["p"] < 0.05 else "undecided"
    )
    row = {"measure": measure, "n_agents": len(first), "n_people": len(second)}
    row |= {"mean_agents": first.mean(), "mean_people": second.mean(), **tests}
    row |= {"margin": margin, "p_equivalence": p_equivalence, "verdict": verdict}
    return pd.DataFrame([row | {"note": _unlike_anyone(agents.measures, people.measures)}])


def _unlike_anyone(agents: pd.DataFrame, people: pd.DataFrame) -> str:
    """Whether the average agent is in the people's tails, or in a gap between them."""
    if len(people) < _FEWEST_FOR_LIKENESS:
        return ""
    people = people[list(behaviour.MEASURES)]
    agent, slack = agents[people.columns].mean(), 0.01 * people.abs().mean()
    is_extreme = (agent < people.quantile(0.025) - slack) | (agent > people.quantile(0.975) + slack)
    if is_extreme.any():
        extremes = ", ".join(behaviour.MEASURES[name] for name in people.columns[is_extreme])
        finding = f"The agent lies outside the central 95% of the people in: {extremes}."
    elif _is_in_a_gap(agent, people):
        finding = "The agent behaves unlike anyone: it lies in a gap between the people."
    else:
        return ""
    return f"{finding} Medians taken one parameter at a time can do this, and so can a poor model."


def _is_in_a_gap(agent: pd.Series, people: pd.DataFrame) -> bool:
    from scipy.spatial import KDTree  # slow to import

    points = ((people - agent) / people.std().replace(0, math.inf)).fillna(0).to_numpy()
    to_neighbour = KDTree(points).query(points, k=[2])[0]
    return bool(np.linalg.norm(points, axis=1).min() > np.quantile(to_neighbour, 0.95))


def parameters_record(
    study: StudyFile, name: str, model: SubModel, table: pd.DataFrame
) -> dict[str, object]:
    """For an experiment's software."""
    units = {0: "none", 1: "reward", -1: "1 / reward"}
    powers = {
        name: model.learner.by_name[parameter_of(name)].unit_power for name in table["parameter"]
    }
    return {
        "model": name,
        "learner": model.learner_name,
        "fitted_to_simulated_data": study.is_simulated,
        "arms": study.task.arms,
        "count_offset": study.task.count_offset,
        "reward_unit": study.task.reward_unit,
        "parameters": {
            row.parameter: {
                "value": row.median_map_raw,
                "unit": units.get(powers[row.parameter], f"reward ^ {powers[row.parameter]}"),
                "value_in_model_units": row.median_map,
                "free": row.free,
            }
            for row in table.itertuples()
        },
    }
