"""The package, its `init`, and the cluster."""

import os
import platform
import re
import shutil
import subprocess
import sys
import time
import tomllib
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from choicefit import cli
from choicefit.errors import ChoicefitError
from choicefit.files import PROJECT
from choicefit.jobs.job import Machine
from choicefit.kinds.bandit import programs
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.stan import build, cmdstan
from helpers import (
    all_tables,
    command,
    planned,
    run,
    save_study,
    simulated_table,
    stored,
    study,
    table,
)


def test_the_locks_hold_names_and_versions_within_our_ranges():
    locked = {}
    for name in ("conda.lock", "requirements.lock"):
        lines = (PROJECT / name).read_text().splitlines()[1:]
        assert all(re.fullmatch(r"[\w.-]+==[\w.!+]+", line) for line in lines)
        locked |= {canonicalize_name(line.split("==")[0]): line.split("==")[1] for line in lines}
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    wanted = project["project"]["dependencies"] + project["dependency-groups"]["development"]
    for requirement in map(Requirement, wanted):
        assert locked[canonicalize_name(requirement.name)] in requirement.specifier
    assert locked["cmdstan"].startswith("2.39.")


def test_nothing_private_of_snakemakes_is_used():
    files = [
        PROJECT / "Snakefile",
        *PROJECT.glob("workflow/**/*.py"),
        *PROJECT.glob("workflow/rules/*"),
    ]
    private = r"(workflow|settings|snakemake)\._|persistence|snakemake\.logging|atexit"
    assert [path for path in files if re.search(private, path.read_text())] == []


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
    simulated_table(["only"], n_trials=15).to_csv("my trials.csv")
    for arguments in (["init", "my trials.csv"], ["check"], ["run"]):
        subprocess.run(
            [sys.executable, "-m", "choicefit.cli", *arguments], env=variables, check=True
        )
    assert len(table(here, "model_comparison", "my_trials")) == 4
    assert (here / "results/my_trials/report.html").exists()

    trials = "pandas.read_csv('my trials.csv', index_col=0)"
    code = f"import choicefit, pandas; choicefit.fit('study.yaml', {trials}, 'from a frame')"
    subprocess.run([sys.executable, "-c", code], env=variables, check=True)
    assert all_tables(here / "from a frame", "my_trials") == all_tables(here, "my_trials")


def test_init_fills_in_a_labs_own_file(here, capsys):
    trials = simulated_table().assign(Run=1, reward=lambda t: 300 * t.reward)
    trials["choice"] = trials.choice.map({1: "no", 2: 'a: "b', 3: "#3"})
    trials.iloc[3, 2:4] = ["timeout", 0]
    text = trials.rename(
        columns={"participant": "Subj_ID", "choice": "Response", "reward": "Points"}
    ).to_csv(sep=";", decimal=",", float_format="%.1f")
    (here / "lab.csv").write_text(f"Exported on Monday\n{text}")
    cli.run_command(["init", "lab.csv"])
    assert "task.reset_between_blocks: is required" in capsys.readouterr().out
    with pytest.raises(ChoicefitError, match="reset_between_blocks: is required"):
        study_dataset(load_study(Path("study.yaml")))
    with pytest.raises(SystemExit):
        cli.run_command(["init", "lab.csv", "--reset-between-blocks", "true"])
    assert "FILL IN" in (here / "study.yaml").read_text()

    cli.run_command(["init", "lab.csv", "--reset-between-blocks", "true", "--configfile", "b.yaml"])
    study = load_study(Path("b.yaml"))
    assert (study.file.task.arms, study.file.task.reward_unit) == (["#3", 'a: "b', "no"], 380)
    assert [each.n_scored for each in study_dataset(study).participants.values()] == [39, 40, 40]


def test_init_leaves_what_it_cannot_guess_to_the_user(here, capsys):
    simulated_table().rename(columns={"choice": "what", "reward": "Outcome_pts"}).to_csv("a.csv")
    cli.run_command(["init", "a.csv"])
    assert "data.columns.choice: none is clear" in capsys.readouterr().out
    with pytest.raises(ChoicefitError, match="choice is still to FILL IN"):
        load_study(Path("study.yaml"))
    assert 'reward: "Outcome_pts"' in (here / "study.yaml").read_text()


def test_init_without_trials_writes_a_valid_study(here):
    cli.run_command(["init"])
    assert len(load_study(Path("study.yaml")).models) == 4


def test_without_cmdstan_the_command_is_named(monkeypatch, tmp_path):
    monkeypatch.delenv("CMDSTAN")
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(ChoicefitError, match=r"install_cmdstan\(version='2\.39\.0'\)"):
        cmdstan.cmdstan_home.__wrapped__()


@pytest.mark.parametrize("version", ["2.38.0", "2.40.0"])
def test_only_the_cmdstan_whose_output_we_read_is_taken(monkeypatch, tmp_path, version):
    def install(number):
        (home := tmp_path / f".cmdstan/cmdstan-{number}").joinpath("bin").mkdir(parents=True)
        (home / "bin/stanc").touch()
        (home / "makefile").write_text(f"CMDSTAN_VERSION := {number}\n")
        return home

    monkeypatch.delenv("CMDSTAN")
    monkeypatch.setenv("HOME", str(tmp_path))
    install(version)
    with pytest.raises(ChoicefitError, match="no other version will do"):
        cmdstan.cmdstan_home.__wrapped__()
    assert install("2.39.0") == cmdstan.cmdstan_home.__wrapped__()


def test_init_gives_each_study_a_name_of_its_own(here):
    def name(data, file):
        Path(data).parent.mkdir(exist_ok=True)
        simulated_table().to_csv(data)
        Path(file).unlink(missing_ok=True)
        cli.run_command(["init", data, "--configfile", file])
        return load_study(Path(file)).file.name

    assert name("exp1/trials.csv", "study.yaml") == "exp1_trials"
    assert name("exp2/trials.csv", "study.yaml") == "exp2_trials"
    assert name("exp2/trials.csv", "exp2/pilot.yaml") == "exp2_pilot"
    (here / "results/exp1_trials").mkdir(parents=True)
    assert name("exp1/trials.csv", "study.yaml") == "exp1_trials_2"


@pytest.mark.parametrize("profile", [["--profile", "slurm"], ["--profile=slurm"]])
def test_our_profile_is_known_by_its_name(profile):
    _, arguments = cli.snakemake_arguments(profile)
    assert f"--profile={PROJECT}/workflow/profiles/slurm" in arguments
    assert not any("cores" in argument for argument in arguments)


def test_the_manual_advises_no_option_that_the_plugin_ignores():
    assert "--slurm-no-account" not in (PROJECT / "docs/cluster.md").read_text()


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors have one variant")
def test_no_node_of_a_cluster_has_to_compile(small, monkeypatch):
    monkeypatch.setattr(build.Program, "is_compiled", False)
    jobs = planned(save_study(small), machine=Machine(100, is_cluster=True)).jobs
    compiling = [job for job in jobs if job.name.startswith("compile")]
    compiled = {build.Program(*job.arguments) for job in compiling}
    for needed in programs.programs(study().models):
        assert {replace(needed, uses_avx2=each) for each in (True, False)} <= compiled
    assert {job.rule for job in compiling} == {"step"}
    assert set(next(job for job in jobs if job.fits).needs) == {job.name for job in compiling}
    assert not any("x86-64-v" in each._flags for each in compiled)  # which GCC 10 does not know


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
    run(tmp_path)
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
