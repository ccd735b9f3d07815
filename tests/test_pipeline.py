"""Whole runs, through Snakemake."""

import hashlib
import json
import subprocess

import arviz_stats
import pytest
import xarray

from choicefit import cli
from choicefit.fitting import fit
from choicefit.pipeline import fit_jobs, table_jobs
from choicefit.pipeline.bandit_run import BanditRun
from helpers import SNAKEMAKE, all_tables, run, simulated_table, stored, study, table, undocumented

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
    done = run(small, cores=2, data__simulated=True)
    for name, columns in PROMISED.items():
        assert set(columns.split()) <= set(table(small, name))
    assert undocumented(small, "results") == []
    models, estimates = table(small, "model_comparison"), table(small, "estimates")
    sums = table(small, "fits").groupby("model").wbic.sum()
    assert models.wbic_sum.tolist() == pytest.approx(sums[models.model].tolist())
    assert estimates["map"].notna().all()
    assert (estimates["median"].notna() == (estimates.model == sums.idxmin())).all()
    for words in ("SIMULATED", f"Winner by WBIC: {sums.idxmin()}", "Demonstrator", "results/small"):
        assert words in done.stdout
    assert "jobid" not in done.stderr  # Snakemake's account of each job

    record = json.loads((small / "results/small/record.json").read_text())
    checksum = hashlib.sha256((small / "trials.csv").read_bytes()).hexdigest()
    assert record["data_sha256"] == {"trials.csv": checksum}
    assert (record["store_format"], record["study"]["seed"]) == (2, 1)
    assert record["study"]["task"]["reward_unit"] == 1  # not config/config.yaml's 100
    assert record["versions"]["cmdstan"].startswith("2.")

    written = (small / "results/small/fits.csv").stat().st_mtime_ns
    assert run(small, data__simulated=True).stdout == done.stdout
    assert (small / "results/small/fits.csv").stat().st_mtime_ns == written


def test_cores_and_file_format_do_not_change_the_tables(small, tmp_path):
    run(small, cores=1)
    simulated_table()[::-1].to_excel(tmp_path / "t.xlsx")
    run(tmp_path, cores=2, data__path="t.xlsx")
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
    run(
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
    shown = run(small, "check").stdout
    for words in ("3 participants", "120 scored trials", "0 missed", "alpha_f ~ beta(a 2, b 2)"):
        assert words in shown
    assert "6 of 6 fits are still to do: roughly" in shown
    assert not (small / "results").exists()


@pytest.mark.parametrize("targets", [[], ["check"]])
@pytest.mark.parametrize(
    ("changes", "words"),
    [({"task__armz": 3}, "task.armz"), ({"task__arms": 2}, "trials.csv, line")],
)
def test_faults_end_with_a_message_alone(small, targets, changes, words):
    shown = run(small, *targets, succeeds=False, **changes).stderr
    assert shown.startswith("Error: ")
    assert words in shown
    assert "Traceback" not in shown
    assert not stored(small)


def test_config_on_the_command_line_is_applied_or_refused(small):
    run(small, "check")
    start = [*SNAKEMAKE, "check", "--cores", "1", "--configfile", "study.yaml", "--config"]
    assert b"Study b" in subprocess.run([*start, "name=b"], capture_output=True).stdout
    assert b"as a number" in subprocess.run([*start, "name=007"], capture_output=True).stderr
    assert b"sead: unknown key" in subprocess.run([*start, "sead=2"], capture_output=True).stderr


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
def test_slips_on_the_command_line(here, capsys, arguments, words):
    (here / "tabs.yaml").write_text("task:\n\tarms: 3\n")
    with pytest.raises(SystemExit):
        cli.main(arguments.split())
    assert words in capsys.readouterr().err


def test_one_persons_error_does_not_stop_the_others(small, monkeypatch):
    simulated_table([f"p{n}" for n in range(10)], n_trials=10).to_csv("trials.csv")
    one_model = study(models=[{"name": "m", "free": ["alpha", "beta"]}])
    this_run, real = BanditRun(one_model), fit.fit_tempered
    this_run.prepare()
    unlucky = this_run.workload.dataset.participants["p4"].reward.tolist()

    def failing(program, trials, *rest, **options):
        if trials.reward.tolist() == unlucky:
            raise FloatingPointError("overflow")
        return real(program, trials, *rest, **options)

    monkeypatch.setattr(fit, "fit_tempered", failing)
    fit_jobs.fit_batch(this_run.folder, "tempered", "1")
    table_jobs.compare_models(this_run.folder)
    assert table(small, "model_comparison").n_participants.tolist() == [9]
    assert table(small, "excluded").participant.tolist() == ["p4"]
    assert list(BanditRun(one_model).workload.tempered) == [("p4", "m")]
