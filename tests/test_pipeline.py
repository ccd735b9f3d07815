"""Whole runs. Those that launch go through Snakemake."""

import hashlib
import json
import subprocess
from pathlib import Path

import arviz_stats
import pytest
import xarray

from choicefit.errors import StudyError
from choicefit.fitting import fit
from choicefit.jobs.job import Machine
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.pipeline.planning import open_study
from helpers import (
    CLI,
    all_tables,
    command,
    contents,
    launch,
    read,
    run,
    run_file,
    save_study,
    simulated_table,
    stored,
    study,
    study_keys,
    table,
    undocumented,
)

PROMISED = {
    "model_comparison": "model q_init tau alpha_f n_participants wbic_sum wbic_sum_mcse "
    "wbic_mcmc_sum delta_wbic rank neg_log_evidence_sum n_best pxp",
    "fits": "participant model n_trials wbic wbic_mcse wbic_mcmc neg_log_evidence "
    "neg_log_evidence_mcse rhat_max ess_min divergences status",
    "estimates": "participant model parameter map median lower upper mean sd",
    "demonstrator": "model parameter free median_map median_map_raw",
    "excluded": "participant reason",
}


def test_a_small_study(small):
    done = launch(small, cores=2, data__simulated=True)
    for name, columns in PROMISED.items():
        assert set(columns.split()) <= set(table(small, name))
    assert undocumented(small, "results") == []
    models, estimates = table(small, "model_comparison"), table(small, "estimates")
    sums = table(small, "fits").groupby("model").wbic.sum()
    assert models.wbic_sum.tolist() == pytest.approx(sums[models.model].tolist())
    assert estimates["map"].notna().all()
    winner = table(small, "fits").groupby("model").neg_log_evidence.sum().idxmin()
    assert (estimates["median"].notna() == (estimates.model == winner)).all()
    for words in (
        "SIMULATED",
        f"Winner by the evidence: {winner}",
        "Demonstrator",
        "results/small",
    ):
        assert words in done.stdout
    assert "jobid" not in done.stderr  # Snakemake's account of each job

    record = json.loads((small / "results/small/record.json").read_text())
    checksum = hashlib.sha256((small / "trials.csv").read_bytes()).hexdigest()
    assert record["data_sha256"] == {"trials.csv": checksum}
    assert (record["store_format"], record["study"]["seed"]) == (4, 1)
    assert record["study"]["task"]["reward_unit"] == 1  # not config/config.yaml's 100
    assert record["versions"]["cmdstan"].startswith("2.")

    logs = {path.name: path.read_text() for path in small.glob("results/.work/small/*/logs/*")}
    assert {"compare_models.log", "write_report.log"} <= set(logs)
    assert "tempered fit of 'p1' under 'plain': ok" in "".join(logs.values())

    written = (small / "results/small/fits.csv").stat().st_mtime_ns
    assert launch(small, data__simulated=True).stdout == done.stdout
    assert (small / "results/small/fits.csv").stat().st_mtime_ns == written


def test_cores_and_file_format_do_not_change_the_tables(small, tmp_path):
    run(small)
    simulated_table()[::-1].to_excel(tmp_path / "t.xlsx")
    run_file(tmp_path, save_study(tmp_path, data__path="t.xlsx"), machine=Machine(workers=2))
    first, second = all_tables(small), all_tables(tmp_path)
    # This one follows the order of the input's rows.
    values, reversed_values = (
        tables.pop("trial_values.csv").splitlines()[1:] for tables in (first, second)
    )
    assert (first, values) == (second, reversed_values[::-1])


def test_one_person_and_one_model_with_draws(small):
    simulated_table(["only"]).to_csv("trials.csv")
    run(small, models=[{"name": "m", "free": ["alpha", "beta"]}], fitting__keep_draws=True)
    index, fits = table(small, "draws"), table(small, "fits")
    assert index.stage.tolist() == ["tempered", "posterior"]
    draws = xarray.load_datatree(index.file[0])
    assert -float(draws.posterior.log_lik.mean()) == pytest.approx(fits.wbic_mcmc[0])
    assert float(arviz_stats.rhat(draws).log_lik) <= fits.rhat_max[0] + 1e-9
    assert 0 < float(draws.posterior.alpha.min()) < float(draws.posterior.alpha.max()) < 1


def test_users_text_stays_text(here):
    ids, name = ["=1+1", "../../up", "$(touch ran)", "-5", "'quoted"], "@x; touch ran {y}"
    simulated_table(ids, n_trials=10).to_csv("my {trials} $HOME.csv")
    launch(
        here,
        name="two words",
        data__path="my {trials} $HOME.csv",
        models=[{"name": name, "free": ["alpha", "beta"]}],
        fitting={"posterior": "all", "keep_draws": True},
    )
    fits = table(here, "fits", "two words")
    assert set(fits.participant) == {"'=1+1", "../../up", "$(touch ran)", "'-5", "''quoted"}
    assert set(fits.model) == {f"'{name}"}
    assert (fits.map_log_posterior < 0).all()
    expected = {"results", ".snakemake", "study.yaml", "my {trials} $HOME.csv"}
    assert {path.name for path in here.iterdir()} == expected
    assert [path.name for path in here.parent.iterdir()] == [here.name]


def test_check_shows_what_was_read_and_fits_nothing(small):
    shown = launch(small, "check").stdout
    for words in ("3 participants", "120 scored trials", "0 missed", "alpha_f ~ beta(a 2, b 2)"):
        assert words in shown
    assert "6 of 6 fits are still to do: roughly" in shown
    assert not (small / "results").exists()


@pytest.mark.parametrize(
    ("targets", "changes", "words"),
    [
        ([], {"task__armz": 3}, "task.armz"),
        ([], {"task__arms": 2}, "trials.csv, line"),
        (["check"], {"task__armz": 3}, "task.armz"),
        (["check"], {"task__arms": 2}, "trials.csv, line"),
        (["results/small/fits.csv"], {}, "published whole"),
    ],
)
def test_faults_end_with_a_message_alone(small, targets, changes, words):
    shown = launch(small, *targets, succeeds=False, **changes).stderr
    assert shown.startswith("Error: ")
    assert words in shown
    assert "Traceback" not in shown
    assert not stored(small)


def test_config_on_the_command_line_is_applied_or_refused(small):
    shown = subprocess.run([*command(small, "check"), "--config", "name=b"], capture_output=True)
    assert b"Study b" in shown.stdout
    for overrides, words in [({"name": 7}, "as a number"), ({"sead": 2}, "sead: unknown key")]:
        with pytest.raises(StudyError, match=words):
            open_study(Path("study.yaml"), overrides)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--configfile absent.yaml", "there is no study file absent.yaml"),
        ("--configfile tabs.yaml", "tabs.yaml, line 2: not valid YAML"),
        ("--configfile tabs.yaml check", "Put targets such as check before it"),
        ("check tabs.yaml", "--configfile tabs.yaml"),
        ("--config tabs.yaml", "--configfile tabs.yaml"),
    ],
)
def test_slips_on_the_command_line(here, arguments, words):
    (here / "tabs.yaml").write_text("task:\n\tarms: 3\n")
    done = subprocess.run([*CLI, *arguments.split()], capture_output=True, text=True)
    assert (done.returncode, done.stderr[:7]) == (1, "Error: ")
    assert words in done.stderr


def test_a_name_that_looks_like_a_date(small):
    text = (small / save_study(small)).read_text().replace("name: small", "name: 2024-13-45")
    (small / "study.yaml").write_text(text)
    done = subprocess.run([*CLI, "check", "--configfile", "study.yaml"], capture_output=True)
    assert b"Study 2024-13-45" in done.stdout


def test_a_dry_run_writes_nothing(small):
    run(small)
    save_study(small, seed=2)
    before = contents(small)
    assert "fit " in launch(small, "--dry-run", seed=2).stdout
    assert contents(small) == before
    address = {"path": "http://127.0.0.1:9/trials.csv", "sha256": "0" * 64}
    assert "would download" in launch(small, "--dry-run", data=address).stdout
    assert not (small / "data").exists()


def failing_for(monkeypatch, is_unlucky):
    real = fit.fit_tempered

    def failing(program, trials, *rest, **options):
        if is_unlucky(trials):
            raise FloatingPointError("overflow")
        return real(program, trials, *rest, **options)

    monkeypatch.setattr(fit, "fit_tempered", failing)


def test_one_persons_error_does_not_stop_the_others(small, monkeypatch):
    simulated_table([f"p{n}" for n in range(10)], n_trials=10).to_csv("trials.csv")
    keys = {"models": [{"name": "m", "free": ["alpha", "beta"]}]}
    unlucky = read().participants["p4"].reward.tolist()
    failing_for(monkeypatch, lambda trials: trials.reward.tolist() == unlucky)
    run(small, **keys)
    assert table(small, "model_comparison").n_participants.tolist() == [9]
    assert table(small, "excluded").participant.tolist() == ["p4"]
    assert list(BanditPlanner(study(**keys)).workload.tempered) == [("p4", "m")]


def test_a_fit_that_always_errors_displaces_nothing(small, monkeypatch):
    unlucky, keys = (
        read().participants["p2"].reward.tolist(),
        {"models": study_keys()["models"][:1]},
    )
    failing_for(monkeypatch, lambda trials: trials.reward.tolist() == unlucky)
    run(small, **keys, seed=2)
    run(small, "sensitivity", **keys)
    before = contents(small / "results/small")
    assert {Path("prior_sensitivity.csv"), Path(".previous/fits.csv")} <= set(before)
    run(small, **keys)
    assert contents(small / "results/small") == before


def test_a_run_in_which_every_fit_fails_is_a_failure(small):
    keys = {"models": study_keys()["models"][:1], "fitting": {"draws": 10, "retries": 0}}
    for start in (run, launch):  # the second finds nothing to do
        assert "Error: every fit failed" in start(small, succeeds=False, **keys).stderr
    assert set(table(small, "fits").status) == {"failed"}
