"""Let simulated people with given parameters play a study's task."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from choicefit.kinds.bandit.simulation.design import Design
from choicefit.kinds.bandit.simulation.trials_table import trials_table
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.kinds.bandit.trials.dataset import Dataset


def simulated_people(
    study: StudyFile, dataset: Dataset, model: SubModel, people: Sequence[Mapping[str, float]]
) -> pd.DataFrame:
    """The participants' tasks are dealt out in turn, each with all of its conditions."""
    assert dataset.world, "callers check for one"
    keys_of, layout, parts = defaultdict(list), dataset.layout, []
    for key in dataset.participants:
        keys_of[dataset.identities.get(key, (key, ""))[0]].append(key)
    ids = [f"simulated{at + 1:0{len(str(len(people)))}}" for at in range(len(people))]
    blocks = layout.blocks.tolist() if study.data or study.task.blocks > 1 else []
    for at, keys in enumerate(list(keys_of.values())[: len(people)]):
        share = slice(at, None, len(keys_of))
        for visit, key in enumerate(keys):
            design = Design.of(key, dataset.participants[key], layout, dataset.world, study.task)
            played = design.played_by(model, people[share], ["people", study.seed, at, visit])
            condition = dataset.identities.get(key, (key, ""))[1]
            parts.append(trials_table(ids[share], played, blocks, dataset.labels, condition))
    table = pd.concat(parts).sort_values("participant", kind="stable", ignore_index=True)
    return table if table["forced"].any() else table.drop(columns="forced")
