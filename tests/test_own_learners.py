"""Learners that users write: the manual's, mistakes in it, an upgraded one and a published one."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import special

import oracle
from choicefit.errors import StudyError
from choicefit.files import PROJECT
from choicefit.fitting.fit import fit_tempered
from choicefit.kinds.bandit.learner_checks import check_learner
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.play import replay
from choicefit.kinds.bandit.programs import program, program_of
from choicefit.kinds.bandit.study.learner import built_in, built_in_names
from choicefit.kinds.bandit.study.learner_text import LearnerText
from choicefit.study.effort import Effort
from choicefit.study.yaml_file import read_keys
from helpers import ONE_CORE, code_in_manual, read, run, simulated_table, stored, study, table


@pytest.fixture
def own(small):
    """The page's study keys, with its Stan file saved."""
    (small / "decay_rule.stan").write_text(code_in_manual("write-a-learner.md", "stan")[0])
    return yaml.safe_load(code_in_manual("write-a-learner.md", "yaml")[0])


def decay_rule_log_liks(keep, beta, person):
    value, rows = np.zeros((np.size(keep), 3)), []
    for arm, reward in zip(person.choice - 1, person.reward, strict=True):
        rows.append(special.log_softmax(np.reshape(beta, (-1, 1)) * value, axis=1)[:, arm])
        value *= np.reshape(keep, (-1, 1))
        value[:, arm] += reward
    return np.array(rows)


@pytest.fixture
def trapped(small, own):
    """With a fault that only a large loss reaches, so that two tests share one compile."""
    edit(small, "+= reward;", "+= reward;\n  if (reward < -5) value[cue, arms + 1] = 0;")
    return own


@pytest.mark.usefixtures("trapped")
def test_the_page_on_learners(small, own):
    payoffs = {"means": [0.6, 0.9, 1.2], "sd": 0.2}
    keys = own | {"task__payoffs": payoffs, "demonstrator": {"model": "decay"}}
    run(small, **keys)
    assert table(small, "agents").participant.nunique() == 185
    person, fit = simulated_table().query("participant == 'p1'"), table(small, "fits").iloc[1]
    keep, beta = (
        each.ravel()
        for each in np.meshgrid((np.arange(200) + 0.5) / 200, (np.arange(600) + 0.5) / 20)
    )
    log_lik = decay_rule_log_liks(keep, beta, person).sum(axis=0)
    log_prior = sum(
        oracle.distribution(own["parameters"][n]["prior"]).logpdf(v)
        for n, v in {"keep": keep, "beta": beta}.items()
    )
    assert fit.wbic == pytest.approx(
        -special.softmax(log_lik / np.log(40) + log_prior) @ log_lik, abs=0.25
    )
    assert fit.neg_log_evidence == pytest.approx(
        -special.logsumexp(log_lik + log_prior) + np.log(4000), abs=0.15
    )

    run(small, **keys | {"models": own["models"][1:]})
    estimates, values = table(small, "estimates"), table(small, "trial_values")[:40]
    assert values.log_lik.tolist() == pytest.approx(
        decay_rule_log_liks(*estimates["map"][:2], person)[:, 0], abs=1e-6
    )
    assert (values.prediction_error + values.chosen_value).tolist() == pytest.approx(
        person.reward.tolist()
    )

    edit(small, "+= reward;", "+= 2 * reward;")
    assert {model for _, model in BanditPlanner(study(**own)).workload.tempered} == {"decay"}


def edit(folder, right, wrong):
    path = folder / "decay_rule.stan"
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("beta * value[cue, k]", "beta * valu[cue, k]", r"line 5: Identifier .valu. not in scope"),
        ("+= reward;", "+= reward", r"line 11: .*\n +value\[cue, choice\] \+= reward$"),
        ("value[cue, k] *= keep", "value[cue, k] *= N", "line 10: Identifier .N. not in scope"),
        ("beta * value[cue, k]", "beta * value[cue, choice]", "line 5: choose cannot see choice"),
        ("rep_array(0,", "rep_array(t,", "line 2: start cannot see t"),
        ("value[cue, k] *= keep", "keep *= 0.9", "line 10: keep cannot be changed"),
        ("learn {", "learn { real reward = 1;", "line 7: reward is given to the learner"),
        ("+= reward", "+= 1 / t * reward", "line 11: one whole number divided by another"),
        ("choose {", "choose {{", "line 4: this { is never closed"),
        ("learn {", "choose {", "line 7: there is a second choose block"),
        ("learn {", "update {", "has no learn block"),
        ("*= keep", "*= 0.5 /* keep */", "never uses keep, which learners.decay_rule declares"),
    ],
)
def test_a_mistake_is_shown_in_the_users_file(small, own, right, wrong, words):
    edit(small, right, wrong)
    with pytest.raises(StudyError, match=f"^decay_rule.stan,? {words}"):
        BanditPlanner(study(**own)).overview(ONE_CORE)


def test_a_column_that_is_never_used_or_that_gives_the_outcome_away(small, own):
    own["learners"]["decay_rule"]["columns"] = ["size"]
    with pytest.raises(StudyError, match="never uses size"):
        BanditPlanner(study(**own)).overview(ONE_CORE)
    with pytest.raises(StudyError, match="cannot be known before the choice"):
        study(**own, data__columns={"size": "Reward"})


def test_a_model_named_after_a_learner_must_say_which_it_uses(own):
    with pytest.raises(StudyError, match="Add learner: decay_rule"):
        study(**own | {"models": [{"name": "decay_rule", "free": ["alpha", "beta"]}]})


def test_a_value_that_follows_a_loop_is_reported(small, own):
    edit(small, "+= reward;", "+= reward;\n  for (k in 1:arms) { real inner; }\n  real last = 1;")
    named = LearnerText.of(study(**own).models["decay"].learner).named_values
    assert ("last" in named, "inner" in named) == (True, False)


def test_every_value_of_one_declaration_is_reported(small, own):
    before = LearnerText.of(study(**own).models["decay"].learner).named_values
    edit(small, "+= reward;", "+= reward;\n  real low = fmin(reward, t), mid = [t, 1][1], high;")
    named = LearnerText.of(study(**own).models["decay"].learner).named_values
    assert named == [*before, "low", "mid", "high"]


def test_a_users_names_never_collide_with_ours(small, own):
    plain = (small / "decay_rule.stan").read_text()
    ours = set(re.findall(r"\b[A-Za-z]\w*", re.sub(r"//.*|(?s:/\*.*?\*/)", "", program().source)))
    names = {"N", "theta", "i", "b", "step", "recent", "first", "kappa", "z", "powers", "menu_of"}
    assert names <= ours
    state = "".join(f"real {name} = 1;" for name in sorted(names))
    text = plain.replace("start {", f"start {{ {state}").replace("*= keep", "*= constrained(keep)")
    (small / "decay_rule.stan").write_text(
        f"functions {{ real constrained(real u) {{ return u; }} }}{text}"
    )
    assert "Models" in BanditPlanner(study(**own)).overview(ONE_CORE)


def test_a_fault_at_run_time_points_at_the_users_file(small, trapped):
    simulated_table().assign(reward=-6).to_csv("trials.csv")
    shown = run(small, succeeds=False, **trapped).stderr
    assert re.search(r"out of range.*\(decay_rule.stan, line 12\)", shown)
    assert not stored(small)


@pytest.mark.parametrize("name", built_in_names())
def test_a_built_in_learner_can_be_copied_as_a_start(small, name):
    shutil.copy(PROJECT / f"stan/learners/{name}.stan", small)
    declared = yaml.safe_load((PROJECT / f"stan/learners/{name}.yaml").read_text())
    fixed = {each["name"]: 1 for each in declared["parameters"] if "neutral" not in each}
    models = [{"name": "copy", "learner": "mine", "fixed": fixed}]
    copy = study(learners={"mine": declared}, models=models).models["copy"]
    check_learner(copy)
    assert copy.learner == built_in(name)


@pytest.fixture
def of_three_functions(small):
    shutil.copy(PROJECT / "tests/formats/2/own.stan", small)
    keys = {"learners": read_keys(PROJECT / "tests/formats/2/study.yaml")["learners"]}
    keys["models"] = [{"name": "m", "learner": "own", "fixed": {"pull": 2}}]
    shown = run(small, succeeds=False, **keys).stderr
    heading, _, lines = shown.partition("\n\n")
    assert heading.endswith("Add these lines at the end of own.stan:")
    with (small / "own.stan").open("a") as file:
        file.write(lines)
    return keys


def test_a_learner_of_three_functions_is_upgraded_by_the_lines_shown(small, of_three_functions):
    assert "learner: own" in BanditPlanner(study(**of_three_functions)).overview(ONE_CORE)


@pytest.mark.slow
def test_an_upgraded_learner_has_the_likelihood_that_it_had(small, of_three_functions):
    run(small, **of_three_functions)
    person = simulated_table().query("participant == 'p1'")
    utility = 2 * np.eye(3)[person.choice - 1] * person.reward.to_numpy()[:, None]
    log_liks = special.log_softmax(utility[:-1], axis=1)[range(39), person.choice[1:] - 1]
    assert table(small, "fits").wbic[0] == pytest.approx(np.log(3) - log_liks.sum())


RANGE = """\
start {
  array[cues, arms] real q = rep_array(0, cues, arms);
  array[cues] real top = rep_array(0, cues);
}
choose {
  for (k in 1:arms) utility[k] = beta * q[cue, k];
}
learn {
  real worth = {10, 10, 1, 1}[to_int(context)];
  real best = worth * (is_nan(forgone) ? reward : fmax(reward, forgone));
  int other = 3 - choice;
  if (best > top[cue]) top[cue] += alpha_range * (best - top[cue]);
  q[cue, choice] += alpha_chosen * (worth * paid / (1 + top[cue]) - q[cue, choice]);
  if (!is_nan(forgone)) {
    q[cue, other] += alpha_unchosen * (worth * forgone / (1 + top[cue]) - q[cue, other]);
  }
}
"""
RANGE_FREE = ["beta", "alpha_chosen", "alpha_unchosen", "alpha_range"]


def range_keys(folder):
    """`paid` is the reward again, to have a further outcome."""
    (folder / "range.stan").write_text(RANGE)
    rate = {"lower": 0, "upper": 1, "unit_power": 0, "prior": {"dist": "beta", "a": 1.1, "b": 1.1}}
    parameters = [{"name": "beta", "lower": 0, "unit_power": 0}]
    parameters += [{"name": name, **rate} for name in RANGE_FREE[1:]]
    declared = {"file": "range.stan", "parameters": parameters}
    return {
        "learners": {"ranged": declared | {"columns": ["context"], "outcomes": ["paid"]}},
        "parameters": {"beta": {"prior": {"dist": "gamma", "shape": 1.2, "rate": 0.2}}},
        "data__columns": {"context": "points", "paid": "reward"},
    }


@pytest.fixture
def bavard2021(here, outside):
    """Each person's trials, model and published row."""
    columns = {"participant": "subject", "choice": "chose_better", "reward": "outcome"}
    columns |= {"paid": "outcome", "cue": "context", "forgone": "forgone"}
    keys = range_keys(here) | {"data__columns": columns, "task__arms": [0, 1]}
    keys["data__path"] = str(outside / "data/bavard2021/trials.csv")
    partial = {"free": ["beta", "alpha_chosen", "alpha_range"], "fixed": {"alpha_unchosen": 0}}
    keys["models"] = [
        {"name": "0", "learner": "ranged", **partial},
        {"name": "1", "learner": "ranged", "free": RANGE_FREE},
    ]
    models, people = study(**keys).models, read(**keys).participants
    published = pd.read_csv(outside / "reference/bavard2021_published.csv")
    assert len(published) == len(people) == 200
    return [
        (people[str(row.subject)], models[str(row.complete)], row) for row in published.itertuples()
    ]


@pytest.mark.slow
def test_the_range_model_gives_the_published_likelihoods(bavard2021):
    assert len(RANGE.splitlines()) < 25
    for trials, model, row in bavard2021:
        log_lik = replay(model, row._asdict(), trials)["log_lik"].sum()
        assert -log_lik == pytest.approx(row.neg_loglik, abs=1e-6)


@pytest.mark.slow
def test_our_maps_are_as_high_as_the_published_ones(bavard2021):
    gains = []
    for seed, (trials, model, row) in enumerate(bavard2021):
        fit, _ = fit_tempered(program_of(model).compiled(), trials, model, Effort(), seed)
        gains.append((fit.map_log_posterior or -np.inf) + row.neg_log_posterior)
    print(np.sort(gains)[[0, 1, 2, 3, 4, -1]])
    assert np.mean(np.array(gains) >= -0.01) >= 0.98
