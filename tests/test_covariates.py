"""Covariates: reading them, refusing them, and what a study makes of them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml

import choicefit
import oracle
from choicefit.errors import ChoicefitError
from choicefit.kinds.bandit.planner import BanditPlanner
from helpers import (
    MEANS,
    ONE_CORE,
    TYPICAL,
    code_in_manual,
    run,
    simulated_table,
    study,
    table,
    undocumented,
)

IDS = [f"00{n}" for n in range(8)]
PLAIN = [{"name": "plain", "free": ["alpha", "beta"]}]
PEOPLE = pd.DataFrame(
    {
        "participant": IDS,
        "age": [21.5, 40, 33, 25, 61, 19, 45, 30],
        "group": ["patient", "control"] * 4,
    }
)


def planner(people=PEOPLE, **keys):
    simulated_table(IDS, n_trials=6).to_csv("trials.csv", index=False)
    if people is not None:
        people.to_csv("people.csv", index=False)
    covariates = {"path": "people.csv", "columns": ["age", "group"]} | keys
    return BanditPlanner(study(covariates=covariates, models=PLAIN))


def covariates(*given, **keys):
    return planner(*given, **keys).workload.plan.covariates


def changed(column, values):
    people = PEOPLE.astype(object)
    people.loc[list(values), column] = list(values.values())
    return people


def test_a_table_as_people_save_it(here):
    clean = covariates()
    assert clean[0].values == dict(zip(IDS, PEOPLE.age, strict=True))
    assert (clean[1].labels, clean[1].values["000"]) == (["control", "patient"], 1)
    messy = changed("group", {2: " patient "}).assign(participant=range(8))[::-1]
    text = messy.rename(columns=str.upper).to_csv(sep=";", index=False).replace(".", ",")
    (here / "people.csv").write_text(f"Our people\n\n{text};;\n99;1;x\n")
    assert covariates(None) == clean
    assert "match nobody: 99" in planner(None).overview(ONE_CORE)
    PEOPLE.to_excel("people.xlsx")
    assert covariates(path="people.xlsx") == clean


def test_people_on_several_sheets_are_not_dropped(here):
    with pd.ExcelWriter("people.xlsx") as book:
        for group, own in PEOPLE.groupby("group"):
            own.to_excel(book, sheet_name=group)
    with pytest.raises(ChoicefitError, match=r"covariates\.sheet: matches 2 sheets"):
        covariates(path="people.xlsx", sheet="{id}", blank="leave_out")


@pytest.mark.parametrize("column", ["phase", "cue"])
def test_a_label_leaves_with_the_only_person_who_had_it(here, column):
    trials = simulated_table(IDS, n_trials=12)
    trials[column] = np.where(trials.trial > 6, "b", "c")
    trials.loc[(trials.participant == "000") & (trials.trial < 4), column] = "a"
    trials[(trials.participant != "000") | (trials.trial < 9)].to_csv("trials.csv", index=False)
    PEOPLE.to_csv("people.csv", index=False)
    keys = {"models": [PLAIN[0] | {"vary": {"alpha": column}}], "data__columns": {column: column}}
    by_rule = {"path": "people.csv", "exclude_rows": {"age": "21.5"}}
    asked, *others = (
        BanditPlanner(study(**keys, **way)).workload.plan
        for way in (
            {"data__exclude_participants": ["000"]},
            {"data__min_trials": 9},
            {"covariates": by_rule},
        )
    )
    for plan in others:
        assert plan.models["plain"].free == ["alpha[b]", "alpha[c]", "beta"]
        assert plan.participants == asked.participants


def test_codes_that_were_saved_as_fractions(here):
    people = PEOPLE.assign(group=[1.0, 2.0] * 4, dose=[0.5] * 4 + [1.125] * 4, failed=0.0)
    people.loc[0, "failed"] = 1.0
    pyreadstat.write_sav(people, "people.sav")
    labels = {"group": ["2", "1"], "dose": ["1.125", "0.5"]}
    keys = {"columns": list(labels), "labels": labels, "exclude_rows": {"failed": "1"}}
    group, dose = covariates(None, path="people.sav", **keys)
    assert list(group.values.values()) == [0, 1, 0, 1, 0, 1, 0]
    assert (dose.labels, list(dose.values.values())) == (["1.125", "0.5"], [1, 1, 1, 0, 0, 0, 0])


def test_a_bound_on_people_takes_the_trials_decimal_mark(here):
    trials = simulated_table(IDS, n_trials=6).merge(PEOPLE)
    trials["income"] = np.where(trials.participant == "000", "900", "1.000")
    trials.to_csv("trials.csv", sep=";", decimal=",", index=False)
    keys = {"columns": ["age"], "include_rows": {"income": {"above": 950}}}
    plan = BanditPlanner(study(covariates=keys, data__decimal="comma")).workload.plan
    assert list(plan.participants) == IDS[1:]


def test_from_the_trial_files(here):
    clean = covariates()
    trials = simulated_table(IDS, n_trials=6).merge(PEOPLE)
    trials.assign(age=trials.age.where(trials.trial == 2)).to_csv("trials.csv")
    from_trials = study(covariates={"columns": ["age", "group"]})
    assert BanditPlanner(from_trials).workload.plan.covariates == clean
    trials.assign(age=trials.age + (trials.trial == 3)).to_csv("trials.csv")
    with pytest.raises(ChoicefitError, match='line 4: participant "000" has another age'):
        BanditPlanner(from_trials).record()


@pytest.mark.parametrize(
    ("people", "keys", "words"),
    [
        (changed("participant", {3: "x3"}), {}, 'no row for "003".*match nobody are "x3"'),
        (changed("age", {3: "NA"}), {}, 'line 5: participant "003" has a blank for age'),
        (changed("age", {3: "old"}), {}, 'line 5: age "old" is not a number'),
        (changed("age", {3: 999}), {}, "line 5: age is 999"),
        (changed("age", {3: 999, 4: 777}), {}, r"line 5: age is 999.* 19 to 45.*\(999, 777\)"),
        (changed("age", {3: 99, 4: 98}), {}, "line 5: age is 99,"),
        (changed("age", {3: -9, 4: -8}), {}, "line 5: age is -9,"),
        (changed("age", {3: -9}), {}, "line 5: age is -9"),
        (changed("group", {3: "contrl"}), {}, 'only participant "003" has the group "contrl"'),
        (PEOPLE.assign(age=30), {}, 'age is "30" for everyone'),
        (PEOPLE.assign(age=[1, 2, 3, 1, 2, 3, 1, 2]), {}, "age has only the values 1, 2, 3"),
        (PEOPLE.assign(age=[20, 60] * 4), {}, r"age, group\[patient\] are collinear"),
        (PEOPLE, {"labels": {"group": ["control", "ill"]}}, '"ill", but the .* have .*"patient"'),
        (PEOPLE, {"exclude_rows": {"group": "ill"}}, 'exclude_rows.group: no row has "ill"'),
        (PEOPLE, {"columns": ["iq"]}, 'No column is named "iq"'),
        (PEOPLE, {"participant": "id"}, "give its name in covariates.participant"),
        (PEOPLE, {"path": "gone.csv"}, "covariates.path: no file matches"),
        (pd.concat([PEOPLE, changed("age", {3: 26})]), {}, '"003" has another age'),
    ],
)
def test_what_is_refused(here, people, keys, words):
    with pytest.raises(ChoicefitError, match=words):
        covariates(people, **keys)


def test_people_leave_only_when_that_is_asked_for(here):
    people = changed("age", {3: ""})[:-1].assign(failed=[1] + [0] * 6)
    plan = planner(people, blank="leave_out", exclude_rows={"failed": "1"}).workload.plan
    assert list(plan.excluded) == ["000", "003", "007"]
    assert list(plan.participants) == list(plan.covariates[0].values)
    assert len(plan.participants) == 5


def test_a_pooled_fit_depends_on_covariates_and_not_on_their_rows(here):
    def key(*given, **keys):
        return planner(*given, **keys).workload.plan.pool("plain").key

    order = {"labels": {"group": ["patient", "control"]}}
    assert key() == key(PEOPLE[::-1])
    assert len({key(), key(changed("age", {3: 26})), key(**order), key(columns="age")}) == 4


def test_the_page_on_comparing_groups(here):
    rng, parts = np.random.default_rng(1), []
    people = pd.DataFrame({"participant": [f"p{n}" for n in range(14)]})
    people = people.assign(group=["patient", "control"] * 7, anxiety=rng.integers(0, 22, 14))
    for who, group in zip(people.participant, people.group, strict=True):
        theta = TYPICAL | {"beta": {"patient": 2, "control": 8}[group] * rng.lognormal(0, 0.2)}
        choice, reward = oracle.play(theta, MEANS, 80, rng)
        parts.append(pd.DataFrame({"participant": who, "choice": choice, "reward": reward}))
    pd.concat(parts).to_csv("trials.csv", index_label="trial")
    people.to_csv("people.csv", index=False)
    keys = yaml.safe_load(code_in_manual("compare-groups.md", "yaml")[0])
    shown = " ".join(run(here, models=PLAIN, correlations=True, **keys).stdout.split())
    results = choicefit.load("results/small")
    beta = results.rows("effects", parameter="beta", term="group[patient]").iloc[0]
    assert beta["median"] == pytest.approx(np.log(2 / 8), abs=0.6)
    assert (beta.step, beta.p_positive < 0.01) == ("from control to patient", True)
    assert "group[patient] on beta" in shown
    assert (here / "results/small/figures/covariate_2.pdf").exists()
    assert undocumented(here, "results") == []


def test_power_with_no_data(here):
    power = {"effect": {"beta": 3}, "people": 12, "studies": 3, "design": "visits"}
    task = {"arms": 3, "trials": 60, "payoffs": {"means": MEANS, "sd": 0.2}}
    run(here, "power", data=None, task=task, models=PLAIN, recovery={"power": power})
    rows = table(here, "recovery_power").set_index("parameter")
    assert (rows.power.beta, rows.d.beta, rows.effect.alpha) == (1, 3, 0)
    assert rows.mean_estimate.beta == pytest.approx(rows.effect.beta, rel=0.3)
    assert rows.power.alpha < 0.5
    assert undocumented(here, "results") == []


def test_the_missed_trials_of_those_left_out_are_not_counted(here):
    given = planner(PEOPLE.assign(bad=[1] + [0] * 7), exclude_rows={"bad": "1"})
    trials = simulated_table(IDS, n_trials=6)
    is_missed = trials.participant.isin(IDS[:2]) & (trials.trial > 4)
    trials.loc[is_missed, ["choice", "reward"]] = np.nan
    trials.to_csv("trials.csv", index=False)
    assert given.workload.plan.trial_counts["missed"] == 2
