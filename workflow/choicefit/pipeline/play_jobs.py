"""The jobs in which agents play the participants' task."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np
import orjson
import pandas as pd

from choicefit.files import write_whole
from choicefit.fitting.records import PosteriorFit
from choicefit.pipeline.folders import TABLES, StudyFolder
from choicefit.pipeline.plan import Plan, load_trials
from choicefit.pipeline.stored import counted_people, stored_fit, write_tables
from choicefit.results import Results
from choicefit.simulation import demonstrator
from choicefit.simulation.design import Design
from choicefit.simulation.predictive import predictive_tables
from choicefit.tables import write_table
from choicefit.trials.layout import Layout


def designs(folder: StudyFolder, plan: Plan) -> Callable[..., Design]:
    """From a participant's key, and Design.of's options."""
    layout = Layout.load(folder.layout)

    def design_of(who: str, **options: bool) -> Design:
        trials = load_trials(folder.trials, plan, who)
        return Design.of(who, trials, layout, plan.study.task, **options)

    return design_of


def play_demonstrator(folder: StudyFolder) -> None:
    """Its tables stay empty where there is no winner, or no MAP."""
    plan, results = Plan.read(folder.plan), Results(folder.path)
    medians, counted = results["demonstrator"], counted_people(results, plan)
    tables, record = dict.fromkeys(TABLES["demonstrator"], pd.DataFrame()), None
    name = plan.study.demonstrator.model or results.winner
    if name and counted and medians["median_map"].notna().all():
        values = dict(zip(medians["parameter"], medians["median_map"], strict=True))
        tables = _demonstrator_tables(folder, plan, name, values, counted)
        record = demonstrator.parameters_record(plan.study, name, plan.models[name], medians)
    for table_name, table in tables.items():
        write_table(folder.table(table_name), table)
    write_whole(folder.demonstrator, orjson.dumps(record, option=orjson.OPT_INDENT_2))


def _demonstrator_tables(
    folder: StudyFolder, plan: Plan, name: str, values: dict[str, float], counted: list[str]
) -> dict[str, pd.DataFrame]:
    design_of, keys_of = designs(folder, plan), defaultdict(list)
    for key in counted:
        keys_of[plan.id_of(key)].append(key)
    in_full = partial(design_of, in_full=True)
    agents = list(
        demonstrator.play_agents(
            plan.study, plan.models[name], values, list(keys_of.values()), in_full
        )
    )
    people = [([plan.id_of(key)], design_of(key).as_played) for key in counted]
    high_above = float(np.mean([played.reward.mean() for _, played in people]))
    parts = {"agents": [(ids, played) for _, ids, played in agents], "people": people}
    groups = {group: demonstrator.Group.of(own, high_above) for group, own in parts.items()}
    blocks = Layout.load(folder.layout).blocks.tolist()
    trials = (
        demonstrator.trials_table(ids, played, blocks, plan.identities.get(key, ("", ""))[1])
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


def check_predictions(folder: StudyFolder) -> None:
    plan, results = Plan.read(folder.plan), Results(folder.path)
    tables = dict.fromkeys(TABLES["predictive"], pd.DataFrame())
    if winner := results.winner:
        keys = {who: plan.key("posterior", who, winner) for who in counted_people(results, plan)}
        fits = {who: stored_fit(key, PosteriorFit) for who, key in keys.items()}
        if usable := [who for who, fit in fits.items() if fit.checks.status != "failed"]:
            design_of = designs(folder, plan)
            people = ((who, design_of(who), fits[who].draws) for who in usable)
            tables = predictive_tables(plan.models[winner], people, plan.study.seed)
    write_tables(folder, plan, tables)
