"""The simulated studies on which choicefit meets its peers."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measure import arm_means
from choicefit.examples.bandit import example_agents, trials_table
from choicefit.files import PROJECT
from choicefit.study.yaml_file import read_keys

_CUES = 4
_OWN_LEARNER = """
start {
  array[arms] real q = rep_array(q_init, arms);
}
choose {
  for (k in 1:arms) utility[k] = beta * (q[k] + tau * sqrt(log(t) / counts[k]));
}
learn {
  real chosen_value = q[choice];
  for (k in 1:arms) q[k] += (1 - alpha_f) * (q_init - q[k]);
  q[choice] = chosen_value + alpha * (reward - chosen_value);
}
"""
"""The paper's model as a user would write it, with no thought for speed."""
_UNIT_POWERS = {"alpha": 0, "beta": -1, "q_init": 1, "tau": 1, "alpha_f": 0}


@dataclass(frozen=True)
class Shape:
    arms: int
    trials: int
    variant: str
    """Empty, "own" for a learner that a user wrote, or "cues"."""

    @classmethod
    def named(cls, text: str) -> "Shape":
        if not (found := re.fullmatch(r"(\d+)x(\d+)(|own|cues)", text)):
            raise ValueError(text)
        return cls(int(found[1]), int(found[2]), found[3])

    def __str__(self) -> str:
        return f"{self.arms}x{self.trials}{self.variant}"

    def simulated(self, people: int, seed: int) -> pd.DataFrame:
        """Cues take turns, and each is a bandit of its own."""
        cues, agents = _CUES if self.variant == "cues" else 1, example_agents(people, seed)
        by_cue = [
            trials_table(agents, arm_means(self.arms), self.trials // cues, seed + cue)
            for cue in range(cues)
        ]
        table = pd.concat(by_cue, keys=range(cues), names=["cue"]).reset_index("cue")
        table["trial"] = cues * table["trial"] + table["cue"]
        return table.sort_values(["participant", "trial"]).drop(columns=[] if cues > 1 else "cue")

    def study_keys(self, folder: Path) -> dict[str, Any]:
        """Those that replace the default study's."""
        study = read_keys(PROJECT / "config/config.yaml")
        keys: dict[str, Any] = {"data": {"path": str(folder / "simulated.csv"), "simulated": True}}
        if self.variant == "cues":
            keys["data"]["columns"] = {"cue": "cue"}
        if self.variant == "own":
            (path := folder / "own.stan").write_text(_OWN_LEARNER)
            own = [{"name": name, "unit_power": power} for name, power in _UNIT_POWERS.items()]
            keys["learners"] = {"own": {"file": str(path), "parameters": own}}
            keys["models"] = [model | {"learner": "own"} for model in study["models"]]
        return keys
