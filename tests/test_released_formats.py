"""What an earlier release saved still opens, whole."""

import json
import shutil
from pathlib import Path

import pytest

import choicefit
from choicefit.fitting.records import StoredLandscape
from choicefit.fitting.store import FORMAT_VERSION, METHOD_REVISION, Store
from choicefit.kinds.bandit.plan import KINDS, Plan
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.pipeline.planning import open_study
from choicefit.pipeline.prune import prune
from choicefit.pooling.records import PooledFit
from helpers import contents, run, study_keys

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


@pytest.mark.parametrize("folder", FOLDERS[2:])
def test_a_record_leads_to_its_peaks_and_its_pooled_fit(folder):
    plan = Plan.read(folder / "record.json")
    keys = plan.key("peaks", "simulated1", "m"), plan.pool("m").key
    for key, kind in zip(keys, (StoredLandscape, PooledFit), strict=True):
        saved = json.loads((folder / "store" / key[:2] / f"{key}.json").read_text())["fit"]
        assert Store(folder / "store").read(key, kind).model_dump(exclude_unset=True) == saved


def test_a_later_method_repeats_the_pooled_fits_and_keeps_the_separate_ones():
    old = Plan.read(FOLDERS[-1] / "record.json")
    new = old.model_copy(update={"method_revision": METHOD_REVISION})
    assert new.pool("m").key != old.pool("m").key
    assert new.key("tempered", "simulated1", "m") == old.key("tempered", "simulated1", "m")


def test_the_other_kinds_of_study():
    games, pairs = (
        open_study(FOLDERS[1] / f"{kind}.yaml", {}).planner.file
        for kind in ("cooperation", "social_learning")
    )
    assert (games.new_games[0].error, games.models[0].shrinkage) == (0.1, True)
    assert (pairs.watching.phases, pairs.task.grid[1]) == (("observe", "play"), ["c", None])


@pytest.fixture
def of_format_2(small):
    """A results folder and its store, as that release left them, and a file of the user's."""
    shutil.copytree(FOLDERS[1] / "store", small / "results/.store")
    record = json.loads((FOLDERS[1] / "record.json").read_text())
    (folder := small / "results" / record["study"]["name"]).joinpath("figures").mkdir(parents=True)
    shutil.copy(FOLDERS[1] / "record.json", folder)
    for name in ("fits.csv", "agents.csv", "figures/old.pdf", "figures/mine.pdf", "pairs.csv"):
        (folder / name).write_text(f"name\n{name}\n")
    (folder / "report.html").write_text("See figures/old.pdf.")
    shutil.copy("trials.csv", record["study"]["data"]["path"][0])
    return folder, {"name": folder.name, "data__path": record["study"]["data"]["path"]}


def test_a_folder_without_a_manifest_is_run_in_again_and_loses_nothing(small, of_format_2):
    folder, keys = of_format_2
    before = contents(folder)
    assert choicefit.load(folder)["fits"].name.tolist() == ["fits.csv"]
    assert "a study of other data" in run(small, succeeds=False, name=folder.name).stderr
    for model in study_keys()["models"]:
        run(small, **keys, models=[model])
        assert "Dropped 0" in prune()
    mine = {path: before.pop(path) for path in map(Path, ["figures/mine.pdf", "pairs.csv"])}
    assert mine.items() <= contents(folder).items()
    assert contents(folder / ".previous.kept") == before
    assert not (folder / "agents.csv").exists()
