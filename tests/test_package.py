"""The package, its `init`, and the cluster."""

import os
import shutil
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml

from choicefit import cli
from choicefit.errors import ChoicefitError
from choicefit.files import PROJECT
from choicefit.pipeline.batches import Machine
from choicefit.stan import cmdstan
from choicefit.study.load import load_study
from choicefit.trials.study_data import study_dataset
from helpers import all_tables, command, run, simulated_table, stored, table


def test_the_two_lists_of_dependencies_are_equal():
    for_users = (PROJECT / "environment.yml").read_text().partition("# For tests")[0]
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    assert yaml.safe_load(for_users)["dependencies"][-1]["pip"] == project["dependencies"]


def test_the_wheel_runs_a_study_without_the_checkout(here, tmp_path, program):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=PROJECT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    (tmp_path / "choicefit").mkdir()
    (tmp_path / "choicefit/programs").symlink_to(program.parent)
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "XDG_CACHE_HOME": str(tmp_path)}
    simulated_table(["only"]).to_csv("my trials.csv")
    for arguments in (["init", "my trials.csv"], ["check"], ["run"]):
        subprocess.run(
            [sys.executable, "-m", "choicefit.cli", *arguments], env=variables, check=True
        )
    assert len(table(here, "model_comparison", "my_trials")) == 8
    assert (here / "results/my_trials/report.html").exists()


def test_init_fills_in_a_labs_own_file(here, capsys):
    trials = simulated_table().assign(Run=1, reward=lambda t: 300 * t.reward)
    trials["choice"] = trials.choice.map({1: "no", 2: 'a: "b', 3: "#3"})
    trials.iloc[3, 2:4] = ["timeout", 0]
    text = trials.rename(
        columns={"participant": "Subj_ID", "choice": "Response", "reward": "Points"}
    ).to_csv(sep=";", decimal=",", float_format="%.1f")
    (here / "lab.csv").write_text(f"Exported on Monday\n{text}")
    cli.main(["init", "lab.csv"])
    assert "must also fill in task.reset_between_blocks" in capsys.readouterr().out
    with pytest.raises(ChoicefitError, match="reset_between_blocks: is required"):
        study_dataset(load_study(Path("study.yaml")))
    with pytest.raises(SystemExit):
        cli.main(["init", "lab.csv", "--reset-between-blocks", "true"])
    assert "FILL IN" in (here / "study.yaml").read_text()

    cli.main(["init", "lab.csv", "--reset-between-blocks", "true", "--configfile", "b.yaml"])
    study = load_study(Path("b.yaml"))
    assert (study.file.task.arms, study.file.task.reward_unit) == (["#3", 'a: "b', "no"], 300)
    assert [each.n_scored for each in study_dataset(study).participants.values()] == [39, 40, 40]


def test_init_leaves_what_it_cannot_guess_to_the_user(here, capsys):
    simulated_table().rename(columns={"choice": "picked", "reward": "Outcome_pts"}).to_csv("a.csv")
    cli.main(["init", "a.csv"])
    assert "No column looks like the choice" in capsys.readouterr().out
    with pytest.raises(ChoicefitError, match=r"data\.columns\.choice: has no value"):
        load_study(Path("study.yaml"))
    assert 'reward: "Outcome_pts"' in (here / "study.yaml").read_text()


def test_init_without_trials_writes_a_valid_study(here):
    cli.main(["init"])
    assert len(load_study(Path("study.yaml")).models) == 8


def test_without_cmdstan_the_command_is_named(monkeypatch, tmp_path):
    monkeypatch.delenv("CMDSTAN")
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(ChoicefitError, match=r"install_cmdstan\(version='2\.39\.0'\)"):
        cmdstan.cmdstan_home.__wrapped__()


def test_a_cluster_gets_jobs_of_some_minutes():
    cluster = Machine(100, is_cluster=True)
    assert [cluster.job_count(seconds) for seconds in (5, 600, 40_000, 400_000)] == [
        1,
        10,
        100,
        700,
    ]


@pytest.mark.slow
@pytest.mark.skipif("CHOICEFIT_SLURM_OPTIONS" not in os.environ, reason="submits Slurm jobs")
def test_slurm_gives_the_local_tables_though_a_job_is_cancelled(here, tmp_path):
    simulated_table([f"p{n}" for n in range(20)]).to_csv("trials.csv")
    shutil.copy("trials.csv", tmp_path)
    run(tmp_path, cores=2)
    command(here)
    options = os.environ["CHOICEFIT_SLURM_OPTIONS"].split()
    arguments = [sys.executable, "-m", "choicefit.cli", "--profile", "slurm", *options]
    with subprocess.Popen(
        [*arguments, "--configfile", "study.yaml"], stderr=subprocess.PIPE, text=True
    ) as process:
        while len(stored(here)) < 5 and process.poll() is None:
            time.sleep(0.02)
        jobs = subprocess.check_output(
            ["squeue", "--me", "--noheader", "--format=%i|%Z"], text=True
        )
        (ours,) = [line.partition("|")[0] for line in jobs.splitlines() if line.endswith(str(here))]
        subprocess.run(["scancel", ours], check=True)
        finished = stored(here)
        shown = process.communicate()[1]
    assert process.returncode == 0, shown
    assert len(finished) < 40
    assert finished.items() <= stored(here).items()
    assert all_tables(here) == all_tables(tmp_path)
