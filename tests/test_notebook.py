"""Fitting and simulating from Python, the draws, the regressors, and AIC and BIC."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import arviz_stats
import numpy as np
import pandas as pd
import psutil
import pytest
import xarray
from scipy import optimize, special
from snakemake.cli import parse_args

import choicefit
import oracle
from choicefit import notebook
from choicefit.cli import snakemake_arguments
from choicefit.files import PROJECT
from choicefit.fitting.draws import as_netcdf
from choicefit.kept_draws import merged
from choicefit.kinds.bandit.jobs import regressors
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.study.checked import checked_study
from choicefit.kinds.bandit.study.learner import CHOICE_RULE, built_in, built_in_names
from choicefit.kinds.bandit.trials.own_columns import own_columns
from choicefit.kinds.bandit.trials.scans import times_and_runs
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.report.credits import cited_in, references
from choicefit.study.yaml_file import read_keys
from helpers import MEANS, TYPICAL, all_tables, run, simulated_table, study, study_keys, table

GIVEN = Path("results/.given/small.yaml")
PLAIN = [{"name": "plain", "free": ["alpha", "beta"]}]


def test_the_notebook(here):
    names = {}
    for cell in json.loads((PROJECT / "docs/notebook.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    results, draws = names["results"], names["draws"]
    assert results.winner == "sticky"
    assert "SIMULATED" in (shown := results._repr_html_())
    assert "<img" in shown
    assert float(draws.log_likelihood.choice.sum("observation")[1, 2]) == pytest.approx(
        float(draws.posterior.log_lik[1, 2]), abs=1e-3
    )
    assert -arviz_stats.loo(draws).elpd < 150 * np.log(2)
    assert "@article{wilson2019" in (results.folder / "references.bib").read_text()
    assert "forced" not in (results.folder / "report.html").read_text()


def test_a_data_frame_gives_the_tables_of_its_csv(small, tmp_path):
    run(small, models=PLAIN)
    trials, folder = pd.read_csv("trials.csv"), tmp_path / "other"
    choicefit.fit("study.yaml", trials, folder, cores=1)
    assert all_tables(folder) == all_tables(small)
    assert Path.cwd() == small
    with pytest.raises(choicefit.DataError, match='No column is named "reward"'):
        choicefit.fit(study_keys(name="b"), trials.drop(columns="reward"), folder)


def test_the_number_of_cores_reaches_snakemake(small, monkeypatch):
    def stop(arguments, *_):
        raise InterruptedError(parse_args(snakemake_arguments(arguments)[1])[1].cores)

    monkeypatch.setattr(notebook, "_run", stop)
    with pytest.raises(InterruptedError, match=r"^37$"):
        choicefit.fit(study_keys(), cores=np.int64(37))
    with pytest.raises(choicefit.StudyError, match="cores must be"):
        choicefit.fit(study_keys(), cores=0)


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"alpha": 0.5}, "each free parameter"),
        ({"alpha": 2, "beta": 1}, "alpha must be from 0 to 1"),
        ({"alpha": [0.1, 0.2], "beta": [1, 2, 3]}, "one for each"),
    ],
)
def test_parameters_that_cannot_be_simulated(parameters, words):
    task = {"arms": 2, "trials": 9, "payoffs": {"means": [0, 1], "sd": 1}}
    with pytest.raises(choicefit.StudyError, match=words):
        choicefit.simulate(study_keys(data=None, task=task, models=PLAIN), parameters)


def test_an_interrupt_stops_every_process(here):
    simulated_table(list(map(str, range(40)))).to_csv("trials.csv")
    code = (
        "import signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it\n"
        f"sys.path[:0] = {sys.path}; import choicefit; choicefit.fit({study_keys()})"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stderr=subprocess.PIPE, text=True
    ) as caller:
        while not list(here.glob("results/.store/*/*.json")) and caller.poll() is None:
            time.sleep(0.1)
        children = psutil.Process(caller.pid).children(recursive=True)
        caller.send_signal(signal.SIGINT)
        assert caller.stderr.read().endswith("KeyboardInterrupt\n")
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_peaks_are_merged_by_their_mass(tmp_path):
    rng, paths = np.random.default_rng(1), [tmp_path / "a.nc", tmp_path / "b.nc"]
    for path, centre, length in zip(paths, (0, 50), (300, 600), strict=True):
        x = rng.normal(centre, 1, (4, length))
        path.write_bytes(
            as_netcdf(posterior={"x": x}, log_likelihood={"choice": np.dstack([x, -x])})
        )
    draws = merged(paths, [0.8, 0.2])
    x = draws.posterior.x
    assert (x > 25).mean("draw").values == pytest.approx([0.2] * 4, abs=0.003)
    assert len(np.unique(x)) > 0.99 * x.size
    xarray.testing.assert_equal(draws.log_likelihood.choice.sel(observation=0, drop=True), x)


def test_regressors_and_the_maximum_likelihood(here):
    trials = simulated_table(["sub-1", "sub-2", "a b", "ab", "=5"], n_trials=30)
    trials = trials.assign(cue_at=trials.trial % 15 * 2.5, scan=1 + trials.trial // 15)
    trials.to_csv("trials.csv", sep=";", decimal=",", index=False)
    keys = {"at": ["map", "pooled", "group"], "events": {"onset": "CUE_AT", "run": "scan"}}
    run(here, models=PLAIN, regressors=keys, data__decimal="comma")
    results, own = choicefit.load("results/small"), trials[trials.participant == "sub-2"]
    estimates = {
        "map": results.rows("estimates", participant="sub-2")["map"],
        "pooled": results.rows("pooled_people", participant="sub-2")["median"],
        "group": results.rows("pooled_group", term="typical")["median"],
    }
    for at, (alpha, beta) in estimates.items():
        q, values = np.full(3, 0.95), []
        for row in own.itertuples():
            values.append(q.copy())
            q[row.choice - 1] += alpha * (row.reward - q[row.choice - 1])
        rows = results.rows("regressors", participant="sub-2", at=at)
        np.testing.assert_allclose(rows.filter(like="q["), values, rtol=1e-7)
        np.testing.assert_allclose(
            rows.filter(like="probability["), special.softmax(beta * np.array(values), 1), rtol=1e-6
        )
        assert rows.cue_at.tolist() == own.cue_at.tolist()
    folder = results.folder / "events/plain_group"
    assert sorted(path.name[4:] for path in folder.iterdir()) == ["1", "2", "5", "ab", "abx2"]
    events = pd.read_csv(folder / "sub-2/func/sub-2_task-small_run-2_events.tsv", sep="\t")
    assert list(events)[:2] == ["onset", "duration"]
    assert events.input_trial.tolist() == pytest.approx(own.trial[14:29].tolist())
    assert events["q[3]"].tolist() == pytest.approx(np.array(values)[14:29, 2])

    def loss(x):
        return -oracle.log_lik(TYPICAL | {"alpha": x[0], "beta": x[1]}, own.choice, own.reward, 3)[
            0
        ]

    least = min(
        optimize.minimize(loss, [a, 5], bounds=[(0, 1), (0, None)]).fun for a in (0.1, 0.5, 0.9)
    )
    fit = table(here, "fits").set_index("participant").loc["sub-2"]
    assert [fit.aic, fit.bic] == pytest.approx(
        [4 + 2 * least, 2 * np.log(30) + 2 * least], abs=0.01
    )


def test_every_source_of_a_learner_is_in_the_references():
    learners = list(map(built_in, built_in_names()))
    texts = [each.description for each in learners]
    texts += [
        each.source for each in (*CHOICE_RULE, *(p for own in learners for p in own.parameters))
    ]
    for text in texts:
        assert len(cited_in(text)) == len(re.findall(r"\d{4}", text)), text
    assert (
        "author = {den Ouden, H. E. M. and Daw, N. D. and"
        in references()["den Ouden et al. 2013"].bibtex
    )


def test_results_stay_those_of_their_own_run(small):
    run(small, models=PLAIN)
    first, summary = choicefit.load("results/small"), Path("results/small/summary.txt").read_text()
    run(small, models=PLAIN, data__exclude_participants=["p1"])
    assert choicefit.load("results/small")["fits"].participant.tolist() == ["p2", "p3"]
    assert first["fits"].participant.tolist() == ["p1", "p2", "p3"]
    assert (first.summary, len(first.record["participants"])) == (summary, 3)


def test_a_simulated_table_obeys_the_keys_that_are_new(small, monkeypatch):
    """The stand-in for the run reads the trials as the run would."""
    real = simulated_table().rename(columns={"choice": "key"}).assign(bad=lambda t: t.trial > 30)
    real.to_csv("trials.csv", index=False)
    keys = study_keys(
        models=PLAIN,
        data__columns={"choice": "key"},
        data__exclude_rows={"bad": 1},
        task__payoffs={"means": MEANS, "sd": 0.1},
    )
    slow, fast = (
        choicefit.simulate(keys, {"alpha": alpha, "beta": 0}, people=4) for alpha in (0.1, 0.9)
    )
    assert (slow.choice == fast.choice).mean() < 0.5  # at chance, the same luck would give 1

    def read_only(_arguments, _folder, overrides):
        read.append(study_dataset(checked_study(read_keys(GIVEN) | overrides, "the study")))
        raise InterruptedError

    monkeypatch.setattr(notebook, "_run", read_only)
    read, frame = [], slow.assign(group=lambda t: t.participant > "simulated2")
    added = {"columns": {"choice": "key", "condition": "group"}}
    of_files = {"participant_from_file_name": "{id}"}
    for more in ({}, added | {"exclude_rows": {"trial": {"above": 20}}}, of_files):
        with pytest.raises(InterruptedError):
            choicefit.fit(keys | {"data": keys["data"] | more}, frame)
    lengths = [[len(own.step) for own in each.participants.values()] for each in read]
    assert lengths == [[30] * 4, [20] * 4, [30] * 4]
    assert [len(each.identities) for each in read] == [0, 4, 0]


def test_a_rule_that_shaped_a_simulated_table_is_not_applied_again():
    old = {"derive": {"reward": {"sum": ["a", "b"]}}, "confirmed": ["q_init"]}
    frame = pd.DataFrame({"participant": ["simulated1"], "age": [30]})
    frame.attrs = {"choicefit": {"columns": {}}, "choicefit_from": old}
    added = {"twice": {"sum": ["age", "age"]}}
    reading = notebook._reading(old | {"derive": old["derive"] | added}, frame)
    assert (reading["derive"], reading["confirmed"]) == (added, ["q_init"])
    with pytest.raises(choicefit.DataError, match="look simulated"):
        notebook._reading(old, frame.merge(pd.DataFrame({"age": [30]})))


def test_nobody_is_filed_under_another_subjects_label():
    expected = {"1.0": "1", "1_1": "11x2", "11": "11", "sub-07": "07", "2-34": "234x2"}
    expected |= {"23-4": "234x3", "a b": "ab"}
    assert regressors._labels(list(expected)) == expected
    assert regressors._labels(list(expected)[::-1]) == expected


def scans_of(events, **data):
    planner = BanditPlanner(study(models=PLAIN, regressors={"events": events}, **data))
    planner.record()
    return times_and_runs(own_columns(planner.file.data), planner.file.regressors.events)


def test_a_run_keeps_its_own_number(here):
    trials = simulated_table(n_trials=30).assign(onset=lambda t: (t.trial - 1) % 10)
    for labels, numbers in [
        (["02", "03", "04"], ["02", "03", "04"]),
        (["run1", "run2", "run10"], ["1", "2", "10"]),
    ]:
        trials.assign(scan=np.tile(np.repeat(labels, 10), 3)).to_csv("trials.csv", index=False)
        assert scans_of({"onset": "onset", "run": "scan"}).run.unique().tolist() == numbers
    with pytest.raises(choicefit.DataError, match='onsets of "p1" go backwards'):
        scans_of({"onset": "onset"})
    trials.assign(scan="first").to_csv("trials.csv", index=False)
    with pytest.raises(choicefit.DataError, match="is not a run's number"):
        scans_of({"onset": "onset", "run": "scan"})


def test_runs_from_file_names_and_onsets_in_any_case(here):
    for number, (who, own) in enumerate(simulated_table().groupby("participant")):
        for scan in (1, 2):
            part = own.drop(columns="participant")[20 * scan - 20 : 20 * scan]
            part[["ms", "MS", "Ms"][number]] = 2000 * np.arange(20)
            part.to_csv(f"sub-{who}_run-0{scan}.csv", index=False)
    data = {
        "path": "sub-*.csv",
        "participant_from_file_name": "sub-{id}_run-{block}",
        "derive": {
            "at": {"column": "ms", "values": {str(2000 * n): str(2 * n) for n in range(1, 20)}}
        },
    }
    scans = scans_of({"onset": "at", "run": "block"}, data=data, task__reset_between_blocks=False)
    assert scans.onset.tolist() == list(range(0, 40, 2)) * 6
    assert scans.run.tolist() == (["01"] * 20 + ["02"] * 20) * 3
    del data["derive"]
    assert own_columns(study(data=data).file.data)["ms"].notna().all()
