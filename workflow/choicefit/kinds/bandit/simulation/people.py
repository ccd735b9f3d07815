"""Let simulated people with given parameters play a study's task."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from choicefit.errors import StudyError
from choicefit.files import digest
from choicefit.kinds.bandit.learner_checks import check_learner
from choicefit.kinds.bandit.simulation.design import TaskDesign
from choicefit.kinds.bandit.simulation.trials_table import SECOND, trials_table
from choicefit.kinds.bandit.study.checked import checked_study
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel, parameter_of
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.limits import MAX_AGENTS
from choicefit.words import suggestion


def simulate_study(
    keys: Mapping[str, Any], parameters: Mapping[str, Any], name: str | None, count: int | None
) -> pd.DataFrame:
    """Its `attrs` have the keys under `data` that read it, and say that it is simulated."""
    study = checked_study(keys, "the study")
    if not name and len(study.models) == 1:
        (name,) = study.models
    if not name or name not in study.models:
        raise StudyError(f"name the model to simulate. {suggestion(str(name), study.models)}")
    if study.models[name].written:
        check_learner(study.models[name])
    if not (dataset := study_dataset(study)).world:
        raise StudyError(
            f"add task.payoffs, to say what the arms pay. {dataset.about_world}".strip()
        )
    model = study.models[name].with_labels(dataset.labels)
    people = _people(model, parameters, count)
    # Groups that are simulated one at a time must not share their luck.
    seed = int(digest([study.file.seed, name, people])[:7], 16)
    table = simulated_people(study.file.model_copy(update={"seed": seed}), dataset, model, people)
    columns: dict[str, object] = {
        each: each for each in ("condition", "cue", "forgone") if each in table
    }
    columns |= {"offered": [each for each in table if each.startswith("offered_")]}
    if SECOND["choice"] in table:
        columns["second"] = SECOND
    table.attrs["choicefit"] = {
        "simulated": True,
        "columns": columns,
        "blank_reward": "no_feedback",
    }
    return table


def _people(
    model: SubModel, parameters: Mapping[str, Any], count: int | None
) -> list[dict[str, float]]:
    if set(parameters) != set(model.free):
        raise StudyError(
            f"give a value for each free parameter, and no other: {', '.join(model.free)}."
        )
    try:
        shape = np.broadcast_shapes(*map(np.shape, parameters.values()), (count or 1,))
        values = {
            name: np.broadcast_to(np.asarray(each, float), shape)
            for name, each in parameters.items()
        }
    except ValueError:
        raise StudyError("give each parameter one number, or one for each of the people.") from None
    if len(shape) > 1 or not 0 < shape[0] <= MAX_AGENTS:
        raise StudyError(f"there can be 1 to {MAX_AGENTS:,} simulated people.")
    for name, own in values.items():
        parameter = model.learner.by_name[parameter_of(name)]
        if not (np.isfinite(own).all() and all(map(parameter.allows, own.tolist()))):
            raise StudyError(f"{name} must be {parameter.range_in_words}.")
    return [{name: float(own[at]) for name, own in values.items()} for at in range(shape[0])]


def simulated_people(
    study: StudyFile, dataset: Dataset, model: SubModel, people: Sequence[Mapping[str, float]]
) -> pd.DataFrame:
    """The participants' tasks are dealt out in turn, each with all of its conditions."""
    assert dataset.world, "callers check for one"
    keys_of, layout, parts = defaultdict(list), dataset.layout, []
    for key in dataset.participants:
        keys_of[dataset.identity(key)[0]].append(key)
    ids = [f"simulated{at + 1:0{len(str(len(people)))}}" for at in range(len(people))]
    blocks = layout.blocks.tolist() if study.data or study.task.blocks > 1 else []
    for at, keys in enumerate(list(keys_of.values())[: len(people)]):
        share = slice(at, None, len(keys_of))
        for visit, key in enumerate(keys):
            design = TaskDesign.of(
                key, dataset.participants[key], layout, dataset.world, study.task
            )
            played = design.played_by(model, people[share], ["people", study.seed, at, visit])
            condition = dataset.identity(key)[1]
            parts.append(trials_table(ids[share], played, blocks, dataset.labels, condition))
    table = pd.concat(parts).sort_values("participant", kind="stable", ignore_index=True)
    return table if table["forced"].any() else table.drop(columns="forced")
