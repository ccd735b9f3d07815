"""The study file of a well-known task, and its simulated example."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from choicefit.kinds.bandit.study.checked import checked_study
from choicefit.study.yaml_file import read_keys

if TYPE_CHECKING:
    import pandas as pd

    from choicefit.kinds.bandit.starter.examples import Example

_TASKS = Path(__file__).with_name("tasks")


def task_names() -> list[str]:
    return sorted(path.stem for path in _TASKS.glob("*.yaml"))


def task_study(task: str, name: str, data: Mapping[str, object]) -> str:
    """With these keys under `data`."""
    lines = "".join(
        f"  {key}: {json.dumps(each, ensure_ascii=False)}\n" for key, each in data.items()
    )
    heading, _, rest = (_TASKS / f"{task}.yaml").read_text("utf-8").partition("\n")
    rest = rest.replace("  path: trials.csv\n", lines)
    return f"{heading}\nname: {json.dumps(name, ensure_ascii=False)}\n\n{rest}"


def simulated_example(
    task: str, example: "Example | None" = None
) -> "tuple[pd.DataFrame, pd.DataFrame]":
    """The trials, and the people's true values. Those differ by a third of each prior's width."""
    import numpy as np
    import pandas as pd

    from choicefit.fitting.scale import constrained, unbounded, unbounded_quantiles
    from choicefit.kinds.bandit.simulation.people import simulated_people
    from choicefit.kinds.bandit.starter.examples import EXAMPLES, PEOPLE
    from choicefit.kinds.bandit.trials.study_data import task_of

    example, rng = example or EXAMPLES[task], np.random.default_rng(1)
    trials, schedule = example.frames(rng)
    keys: dict[str, Any] = read_keys(_TASKS / f"{task}.yaml") | {"name": task}
    with tempfile.TemporaryDirectory(prefix="choicefit-") as folder:
        keys["data"]["path"] = f"{folder}/trials.csv"
        keys["task"]["payoffs"] = {"schedule": f"{folder}/schedule.csv", "sd": 0}
        reward = float(keys["task"].get("reward_unit", 1))
        trials.assign(participant="anyone", choice=1, reward=reward).to_csv(keys["data"]["path"])
        schedule.to_csv(keys["task"]["payoffs"]["schedule"], index=False)
        dataset = task_of(study := checked_study(keys, task))
    model, people = study.models[example.model], {}
    for name, prior in model.priors.items():
        sd = np.ptp(unbounded_quantiles(prior, (0.16, 0.84))) / 6
        people[name] = constrained(
            prior, rng.normal(unbounded(prior, np.array(example.typical[name])), sd, PEOPLE)
        )
    truth = pd.DataFrame(people)
    return simulated_people(study.file, dataset, model, truth.to_dict("records")), truth
