"""What an earlier release saved still opens, whole."""

import json
from pathlib import Path

import pytest

from choicefit.fitting.store import FORMAT_VERSION, Store
from choicefit.pipeline.plan import KINDS, Plan
from choicefit.study.load import load_study

FOLDERS = [Path(__file__).parent / "formats" / str(n + 1) for n in range(FORMAT_VERSION)]


@pytest.mark.parametrize("folder", FOLDERS)
def test_study_files(folder):
    study = load_study(folder / "study.yaml")
    assert study.models["a"].fixed == {"q_init": 0.5, "tau": 1, "alpha_f": 1}
    assert study.models["b"].priors["beta"].dist == "log_normal"
    assert study.file.data.exclude_participants == ["007"]


@pytest.mark.parametrize("folder", FOLDERS)
@pytest.mark.parametrize("stage", KINDS)
def test_a_record_leads_to_its_stored_fits(folder, stage):
    key = Plan.read(folder / "record.json").key(stage, "simulated1", "m")
    saved = json.loads((folder / "store" / key[:2] / f"{key}.json").read_text())["fit"]
    assert Store(folder / "store").read(key, KINDS[stage]).model_dump(include=set(saved)) == saved
