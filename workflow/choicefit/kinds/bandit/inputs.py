"""What planning, and the comparison, leave in a run's folder for its later jobs."""

from functools import cached_property
from typing import Any

import numpy as np
import orjson

from choicefit.files import to_json, write_whole
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.trials.dataset import Dataset
from choicefit.kinds.bandit.trials.layout import Layout
from choicefit.kinds.bandit.trials.trials import Trials
from choicefit.kinds.bandit.trials.world import World

_FIELDS: list[tuple[object, ...]] = [
    ("step", "i4"),
    ("choice", "i4"),
    ("reward", "f8"),
    ("scored", "i4"),
]


class Inputs:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.plan = Plan.read(work.record)

    def trials(self, who: str) -> Trials:
        person, task = self.plan.participants[who], self.plan.study.task
        rows = self._everyones_trials[slice(*person.rows)]
        columns = {name: np.array(rows[name]) for name in rows.dtype.names}
        further = {key: columns.pop(key) for key in person.columns}
        cues = len(self.plan.labels.get("cue", [""]))
        stages = self.plan.stages
        return Trials(
            len(task.arms), task.count_offset, **columns, columns=further, cues=cues, stages=stages
        )

    def everyone(self) -> dict[str, Trials]:
        return {who: self.trials(who) for who in self.plan.participants}

    @cached_property
    def layout(self) -> Layout:
        with np.load(self.work.input("layout.npz")) as arrays:
            return Layout(**arrays)

    @cached_property
    def world(self) -> World:
        return World.load(self.work.input("world.npz"))

    @cached_property
    def posterior_models(self) -> list[str]:
        """Known once there is a winner."""
        return list(orjson.loads(self.work.input("posterior_models.json").read_bytes()))

    def name_winner(self, winner: str | None) -> None:
        models = self.plan.posterior_models(winner)
        write_whole(self.work.input("posterior_models.json"), to_json(models))

    @cached_property
    def _everyones_trials(self) -> Any:
        return np.load(self.work.input("trials.npy"), mmap_mode="r")


def save_dataset(dataset: Dataset, work: Work) -> None:
    everyone = list(dataset.participants.values())
    fields = list(_FIELDS)
    if width := everyone[0].offered.shape[1]:
        fields.append(("offered", "i4", (width,)))
    fields += [(key, "f8") for key in everyone[0].columns]
    table = np.empty(sum(len(trials.step) for trials in everyone), np.dtype(fields))
    for name in table.dtype.names or ():
        table[name] = np.concatenate([(vars(trials) | trials.columns)[name] for trials in everyone])
    np.save(work.input("trials.npy"), table)
    layout = dataset.layout
    np.savez(work.input("layout.npz"), rows=layout.rows, people=layout.people, blocks=layout.blocks)
    if dataset.world:
        dataset.world.save(work.input("world.npz"))
