"""The built-in learners and the named models. Whatever needs a compile is in the slow tier."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import named_oracle
from choicefit import cli
from choicefit.errors import ChoicefitError
from choicefit.files import PROJECT
from choicefit.fitting.density import Density
from choicefit.fitting.scale import constrained
from choicefit.kinds.bandit import catalogue
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.programs import program, program_of
from choicefit.kinds.bandit.starter.examples import EXAMPLES
from choicefit.kinds.bandit.starter.task import simulated_example, task_names, task_study
from choicefit.kinds.bandit.study.checked import checked_study
from choicefit.kinds.bandit.study.learner import built_in, built_in_names
from choicefit.kinds.bandit.study.named import named_models
from choicefit.stan.build import stanc_says
from helpers import code_in_manual, read, run, run_file, simulated_table, study, table, undocumented

slow = pytest.mark.slow
HBAYESDM = [name for name, each in named_models().items() if "Not hBayesDM" not in each.note]


@pytest.mark.parametrize("name", built_in_names())
def test_each_learner_is_short_valid_stan_with_its_equations(name):
    assert stanc_says(program(name).source) == (True, "")
    assert len(built_in(name).text.splitlines()) <= 60
    assert built_in(name).equations


def generated(name, rng):
    """Random trials of the model's task, and the keys that read them."""
    arms = 6 if "pst" in name else 2 if name[:3] in ("gng", "prl", "ts_") else 4
    rows = pd.DataFrame(
        {"participant": "p", "trial": range(60), "choice": rng.integers(1, arms + 1, 60)}
    )
    rows = rows.assign(gain=rng.choice([0, 0.5, 1], 60), loss=rng.choice([0, -0.5, -2], 60))
    rows["reward"], keys = rows.gain + rows.loss, {"task": {"arms": arms}}
    if "pst" in name:
        rows = rows.assign(left=rows.choice, right=(rows.choice + rng.integers(0, 5, 60)) % 6 + 1)
        keys["data__columns"] = {"offered": ["left", "right"]}
    elif "gng" in name:
        rows["cue"], keys["data__columns"] = rng.integers(1, 5, 60), {"cue": "cue"}
    elif "ts_" in name:
        rows["state"], rows["choice_2"] = rng.integers(1, 3, (2, 60))
        keys["data__columns"] = {"second": {"cue": "state", "choice": "choice_2"}}
    elif "multipleB" in name:
        rows["block"], keys["task"]["reset_between_blocks"] = rows.trial // 20, True
    elif "kalman" in name:
        rows["reward"], keys["task"]["reward_unit"] = rng.integers(40, 60, 60), 100
    rows.to_csv("trials.csv")
    return rows, keys | {"parameters": {}}


def assert_scores(entry, name, expected):
    rng = np.random.default_rng(1)
    rows, keys = generated(name, rng)
    (model,) = study(models=[entry], **keys).models.values()
    points = rng.normal(-0.5, 0.8, (5, len(model.free)))
    density = Density(
        program_of(model).compiled(), read(models=[entry], **keys).participants["p"], model
    )
    for point, ours in zip(points, density.score(points).log_lik, strict=True):
        values = {
            n: constrained(prior, u)
            for (n, prior), u in zip(model.priors.items(), point, strict=True)
        }
        assert ours == pytest.approx(expected(values, rows), rel=1e-8)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(n, marks=() if named_models()[n].learner == "delta_rule" else slow)
        for n in HBAYESDM
    ],
)
def test_each_named_model_equals_numpy(here, name):
    def expected(values, rows):
        theirs = named_models()[name].theirs
        return named_oracle.log_lik(name, {theirs.get(n, n): v for n, v in values.items()}, rows)

    assert_scores(name, name, expected)


@slow
def test_pearce_hall_equals_numpy(here):
    entry = {"name": "m", "learner": "pearce_hall", "free": ["alpha", "eta", "beta"]}
    assert_scores(entry, "", named_oracle.pearce_hall)


def test_the_manual_and_the_command_list_them_all(capsys):
    assert len(HBAYESDM) == 35
    assert (PROJECT / "docs/models.md").read_text() == catalogue.page()
    cli.run_command(["models"])
    shown = capsys.readouterr().out
    assert all(name in shown for name in [*named_models(), *built_in_names(), "loss_aversion"])


def test_a_named_model_is_changed_by_the_usual_keys():
    keys = yaml.safe_load(code_in_manual("models.md", "yaml")[0])
    models = study(
        **keys, parameters={"pi": {"prior": {"dist": "normal", "mean": 0, "sd": 3}}}
    ).models
    assert (models["model_free"].free, models["model_free"].fixed["w"]) == (
        ["alpha", "beta", "pi"],
        0,
    )
    assert models["with_lapses"].free == ["alpha", "beta", "w", "pi", "lapse"]
    assert models["ts_par7"].priors["pi"].sd == 3
    with pytest.raises(ChoicefitError, match='Did you mean "ts_par7"'):
        study(models=["ts_par77"])


@pytest.mark.parametrize(("name", "words"), [("ts_par4", "is for 2 arms"), ("rlwm", '"set_size"')])
def test_a_model_of_another_task_is_refused(here, name, words):
    simulated_table().to_csv("trials.csv")
    with pytest.raises(ChoicefitError, match=words):
        BanditPlanner(study(models=[name])).record()


@pytest.mark.parametrize("task", task_names())
def test_each_task_has_a_valid_study_and_an_example(task):
    checked = checked_study(yaml.safe_load(task_study(task, "x", {"path": "a.csv"})), task)
    assert set(checked.models[EXAMPLES[task].model].free) == set(EXAMPLES[task].typical)


@slow
@pytest.mark.parametrize("task", task_names())
def test_each_example_runs_and_its_own_model_wins(here, task):
    cli.run_command(["init", "--task", task])
    text = Path("study.yaml").read_text().replace(f'"simulated_{task}"', "small")
    Path("study.yaml").write_text(text)
    done = run_file(here, "study.yaml")
    print(done.stdout, done.stderr)
    assert "SIMULATED" in done.stdout
    assert table(here, "model_comparison").query("rank == 1").model.item() == EXAMPLES[task].model
    assert (table(here, "fits").status == "ok").mean() >= 0.95
    assert table(here, "predictive_pictures").outside.mean() < 0.3
    assert set(undocumented(here, "results")) <= set(table(here, "estimates").parameter)


IOWA = {"shape": 0.5, "consistency": 1, "loss_aversion": 1}
OTHER_PLAYERS = [
    ("iowa", "igt_pvl_delta", IOWA | {"alpha": 0.2}),
    ("reversal", "prl_ewa", {"keep": 0.6, "keep_experience": 0.4, "beta": 2}),
    ("reversal", "pearce_hall", {"alpha": 0.5, "eta": 0.4, "beta": 2.5}),
]
NOT_RECOVERED = {  # as docs/benchmarks.md says
    "gng_m3": {"lapse"},
    "igt_orl": {"alpha", "stay_decay"},
    "igt_pvl_delta": {"alpha"},
    "rlwm": {"bias_wm", "lapse"},
    "range": {"alpha_forgone", "alpha_range"},
    "pearce_hall": {"alpha"},
}


@slow
@pytest.mark.parametrize(
    ("task", "name", "typical"),
    [*((task, each.model, each.typical) for task, each in EXAMPLES.items()), *OTHER_PLAYERS],
)
def test_parameters_are_recovered_on_the_examples(here, task, name, typical):
    trials, truth = simulated_example(task, replace(EXAMPLES[task], model=name, typical=typical))
    trials.to_csv("trials.csv", index=False)
    keys = yaml.safe_load(task_study(task, "small", {"path": "trials.csv"}))
    keys["models"] = [
        each
        for each in keys["models"]
        if name == (each["name"] if isinstance(each, dict) else each)
    ]
    run(here, "pooled", parameters={}, **keys)
    found = table(here, "pooled_people").pivot(
        index="participant", columns="parameter", values="median"
    )
    correlations = truth.corrwith(found.reset_index(drop=True), method="spearman")
    print(name, correlations.round(2).to_dict())
    assert set(correlations.index[~(correlations >= 0.5)]) <= NOT_RECOVERED.get(name, set())
