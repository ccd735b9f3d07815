"""What an earlier release saved still opens, whole."""

import json
from pathlib import Path

import pytest

from choicefit.fitting.store import FORMAT_VERSION, Store
from choicefit.pipeline.kinds import run_of
from choicefit.pipeline.plan import KINDS, Plan
from choicefit.study.load import load_study, read_keys

FOLDERS = [Path(__file__).parent / "formats" / str(n + 1) for n in range(FORMAT_VERSION)]


@pytest.mark.parametrize("folder", FOLDERS)
def test_study_files(folder, monkeypatch):
    monkeypatch.chdir(folder)
    study = load_study(folder / "study.yaml")
    assert study.models["a"].fixed == {"q_init": 0.5, "tau": 1, "alpha_f": 1}
    assert study.models["b"].priors["beta"].dist == "log_normal"
    assert study.file.data.exclude_participants == ["007"]


@pytest.mark.parametrize("folder", FOLDERS)
@pytest.mark.parametrize("stage", KINDS)
def test_a_record_leads_to_its_stored_fits(folder, stage):
    key = Plan.read(folder / "record.json").key(stage, "simulated1", "m")
    saved = json.loads((folder / "store" / key[:2] / f"{key}.json").read_text())["fit"]
    opened = Store(folder / "store").read(key, KINDS[stage])
    assert opened.model_dump(exclude_unset=True) == saved


def test_the_other_kinds_of_study():
    games, pairs = (
        run_of(read_keys(FOLDERS[1] / f"{kind}.yaml"), kind).study
        for kind in ("cooperation", "social_learning")
    )
    assert (games.new_games[0].error, games.models[0].shrinkage) == (0.1, True)
    assert (pairs.watching.phases, pairs.task.grid[1]) == (("observe", "play"), ["c", None])
