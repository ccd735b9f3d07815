"""The jobs in which agents play the participants' task."""

from collections import defaultdict
from functools import partial

import numpy as np
import orjson
import pandas as pd

from choicefit.files import write_whole
from choicefit.fitting.records import PosteriorFit
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.stored import (
    counted_people,
    save_tables,
    stored_fit,
    trusted_pooled_people,
)
from choicefit.kinds.bandit.simulation import demonstrator
from choicefit.kinds.bandit.simulation.behaviour import mean_reward
from choicefit.kinds.bandit.simulation.design import TaskDesign
from choicefit.kinds.bandit.simulation.predictive import predictive_tables
from choicefit.kinds.bandit.simulation.trials_table import trials_table
from choicefit.results import Results
from choicefit.tables import write_tables

_DEMONSTRATOR_TABLES = ("agents", "learning_curves", "performance", "demonstrator_test")
_PREDICTIVE_TABLES = ("predictive_checks", "predictive_people", "predictive_curve")


def design_of(inputs: Inputs, who: str, in_full: bool = False) -> TaskDesign:
    return TaskDesign.of(
        who,
        inputs.trials(who),
        inputs.layout,
        inputs.world,
        inputs.plan.study.task,
        in_full=in_full,
    )


def play_demonstrator(work: Work) -> None:
    """Its tables stay empty where there is no winner, or no MAP."""
    inputs, results = Inputs(work), Results(work.results)
    plan = inputs.plan
    medians, counted = results["demonstrator"], counted_people(results, plan)
    tables, record = dict.fromkeys(_DEMONSTRATOR_TABLES, pd.DataFrame()), None
    name = plan.study.demonstrator.model or results.winner
    if name and counted and medians["median_map"].notna().all():
        values = dict(zip(medians["parameter"], medians["median_map"], strict=True))
        tables = _demonstrator_tables(inputs, name, values, counted)
        record = demonstrator.parameters_record(plan.study, name, plan.models[name], medians)
    write_tables(work.results, tables)
    write_whole(
        work.results / "demonstrator.json", orjson.dumps(record, option=orjson.OPT_INDENT_2)
    )


def _demonstrator_tables(
    inputs: Inputs, name: str, values: dict[str, float], counted: list[str]
) -> dict[str, pd.DataFrame]:
    plan, keys_of = inputs.plan, defaultdict(list)
    for key in counted:
        keys_of[plan.id_of(key)].append(key)
    in_full = partial(design_of, inputs, in_full=True)
    agents = list(
        demonstrator.play_agents(
            plan.study, plan.models[name], values, list(keys_of.values()), in_full
        )
    )
    people = [([plan.id_of(key)], design_of(inputs, key).as_played) for key in counted]
    high_above = float(np.nanmean([mean_reward(played) for _, played in people]))
    parts = {"agents": [(ids, played) for _, ids, played in agents], "people": people}
    groups = {group: demonstrator.Group.of(own, high_above) for group, own in parts.items()}
    blocks = inputs.layout.blocks.tolist()
    trials = (
        trials_table(ids, played, blocks, plan.labels, plan.identity(key)[1])
        for key, ids, played in agents
    )
    return {
        "agents": pd.concat(trials),
        "learning_curves": demonstrator.curves_table(groups),
        "performance": demonstrator.performance_table(groups),
        "demonstrator_test": demonstrator.likeness_table(
            **groups, margin=plan.study.demonstrator.margin
        ),
    }


def check_predictions(work: Work) -> None:
    inputs, results = Inputs(work), Results(work.results)
    plan = inputs.plan
    tables = dict.fromkeys(_PREDICTIVE_TABLES, pd.DataFrame())
    if winner := results.winner:
        pooled, draws = trusted_pooled_people(plan, winner), {}
        for who in counted_people(results, plan):
            if who in pooled:
                draws[who] = pooled[who].draws
                continue
            own = stored_fit(plan.key("posterior", who, winner), PosteriorFit)
            if own.checks.status != "failed":
                draws[who] = own.draws
        if draws:
            people = ((who, design_of(inputs, who), each) for who, each in draws.items())
            tables = predictive_tables(
                plan.models[winner], people, plan.study.seed, plan.study.pictures, plan.labels
            )
    save_tables(inputs, tables)
