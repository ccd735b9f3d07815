"""Second choices, lotteries, payoffs that are estimated, and a task's own picture."""

import numpy as np
import pandas as pd
import pytest

from choicefit.errors import ChoicefitError
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.simulation.people import simulated_people
from choicefit.kinds.bandit.trials.study_data import study_dataset
from helpers import CHANCE, ONE_CORE, read, run, study, table, undocumented

SECOND = {"data__columns": {"second": {"cue": "state", "choice": "choice_2"}}}
SCHEDULE = """cue,arm,state,chance,mean
first,1,red,0.8,0
first,1,blue,0.2,0
first,2,red,0.2,0
first,2,blue,0.8,0
red,1,,0.25,5
red,1,,0.75,1
red,2,,1,0
blue,1,,1,-1
blue,2,,1,2
"""


def test_a_trial_with_a_second_choice_is_two_steps(here):
    rows = ["p,1,1,red,2,1", "p,2,2,,,0", "p,3,,red,1,0", "p,4,2,blue,1,0.5", "p,5,1,blue,2,0"]
    (here / "trials.csv").write_text(
        "\n".join(["participant,trial,choice,state,choice_2,reward", *rows])
    )
    dataset = read(task__arms=2, **SECOND)
    trials = dataset.participants["p"]
    assert (dataset.labels["cue"], dataset.missed_trials) == (["first", "blue", "red"], 2)
    assert trials.cue.tolist() == [1, 3, 1, 2, 1, 2]
    assert trials.choice.tolist() == [1, 2, 2, 1, 1, 2]
    assert trials.reward.tolist() == [0, 1, 0, 0.5, 0, 0]


@pytest.fixture
def two_steps(here):
    (here / "world.csv").write_text(SCHEDULE)
    task = {"arms": 2, "trials": 150, "payoffs": {"schedule": "world.csv", "sd": 0}}
    checked = study(data=None, task=task, models=[CHANCE])
    played = simulated_people(
        checked.file, study_dataset(checked), checked.models["chance"], [{}] * 20
    )
    played.to_csv("trials.csv", index=False)
    return played


def test_transitions_that_a_model_would_take_the_wrong_way_round(two_steps):
    keys = {"task": {"arms": 2, "reward_unit": 5}, "parameters": {}, **SECOND}
    is_crossed = two_steps.participant != two_steps.participant[0]
    crossed = {"red": "blue", "blue": "red"}  # blue sorts first, and the first arm leads to red
    two_steps.loc[is_crossed, "state"] = two_steps.state.map(crossed)
    two_steps.to_csv("trials.csv", index=False)

    def read_under(**fixed):
        return study_dataset(
            study(models=[{"name": "m", "like": "ts_par4", "fixed": fixed}], **keys)
        )

    with pytest.raises(ChoicefitError, match=r"transitions: .* 70% .* but (79|80|81)% are"):
        read_under()
    with pytest.raises(ChoicefitError, match=r"transitions: .* second for 1 participant: "):
        read_under(p_common=0.8)
    assert len(read_under(p_common=0.8, learns_map=1).participants) == 20
    assert len(read_under(w=0).participants) == 20
    sides = np.random.default_rng(1).integers(1, 3, len(two_steps))
    two_steps.assign(choice=sides).to_csv("trials.csv", index=False)
    with pytest.raises(ChoicefitError, match="If the choice is the side pressed"):
        read_under(p_common=0.8, learns_map=1)


def test_payoffs_by_the_state_alone_and_the_rewards_that_check_shows(two_steps):
    two_steps.assign(reward=two_steps.reward + 2).to_csv("trials.csv", index=False)
    task = {"arms": 2, "reward_unit": 5, "estimate_payoffs": ["cue"]}
    shown = BanditPlanner(study(task=task, models=[CHANCE], **SECOND)).overview(ONE_CORE)
    assert "outcomes by arm, state)" in shown
    assert "rewards from 1 to 7," in shown


def test_agents_meet_the_stated_transitions_and_lotteries(two_steps):
    to_red = (two_steps.state == "red").groupby(two_steps.choice).mean()
    assert to_red.tolist() == pytest.approx([0.8, 0.2], abs=0.03)
    paid = two_steps.groupby(["state", "choice_2"]).reward
    assert paid.mean().tolist() == pytest.approx([-1, 2, 2, 0], abs=0.2)
    assert paid.nunique().tolist() == [1, 1, 2, 1]


def test_estimated_payoffs_give_checks_and_a_picture(here, two_steps):
    picture = {"Staying": {"measure": "stay", "by": ["last_reward", "last_transition"]}}
    shown = run(here, task={"arms": 2}, models=[CHANCE], pictures=picture, **SECOND).stdout
    assert "estimated from the people's own trials (transitions by arm;" in " ".join(shown.split())
    own = two_steps.assign(
        stay=two_steps.choice == two_steps.choice.shift(-1),
        is_low=two_steps.reward <= two_steps.groupby("participant").reward.transform("mean"),
        is_rare=(two_steps.state == "red") != (two_steps.choice == 1),
    ).query("trial < 150")
    by_hand = (
        own.groupby(["is_low", "is_rare", "participant"]).stay.mean().groupby(level=[0, 1]).mean()
    )
    rows = table(here, "predictive_pictures")
    assert (rows.x + " " + rows.line).tolist() == [
        "high common",
        "high rare",
        "low common",
        "low rare",
    ]
    assert rows.observed.tolist() == pytest.approx(by_hand.tolist())
    assert rows.predicted.tolist() == pytest.approx([0.5] * 4, abs=0.02)
    reward = table(here, "predictive_checks").set_index("measure").predicted.mean_reward
    assert reward == pytest.approx(0.75, abs=0.1)
    assert len(table(here, "trial_values").query("stage == 2")) == 3000
    assert undocumented(here, "results") == []


def test_chances_must_add_up(here, two_steps):
    (here / "world.csv").write_text(SCHEDULE.replace("0.75", "0.7"))
    with pytest.raises(ChoicefitError, match=r"line 6: this arm's chances add up to 0\.95"):
        study_dataset(
            study(task={"arms": 2, "payoffs": {"schedule": "world.csv", "sd": 0}}, **SECOND)
        )


def estimated(means, **task):
    """`means` is by person and trial, for the first of two arms. The other pays the opposite."""
    rng, (who, trial) = np.random.default_rng(1), np.indices(means.shape)
    choice = rng.integers(1, 3, means.shape)
    reward = np.where(choice == 1, means, -means) + rng.normal(0, 0.3, means.shape)
    columns = {
        "participant": who,
        "trial": trial + 1,
        "choice": choice,
        "reward": reward,
        "best": means > 0,
    }
    pd.DataFrame({name: each.ravel() for name, each in columns.items()}).to_csv("trials.csv")
    dataset = study_dataset(study(task={"arms": 2} | task, models=[CHANCE]))
    if dataset.world:
        found = dataset.world.lotteries.means[dataset.world.situations[:, 0], 0]
        assert np.sqrt(np.mean((found - means.ravel()) ** 2)) < 0.08
    return dataset.about_world


def test_the_estimate_follows_what_the_payoffs_differ_by(here):
    people, trials = np.indices((10, 100))
    assert "(outcomes by arm)" in estimated(0.5 + 0 * trials)
    assert "by arm, participant)" in estimated(people % 2 - 0.5)
    assert "by arm, runs of 25 trials)" in estimated(trials // 25 % 2 - 0.5)
    own_reversals = np.random.default_rng(2).random((10, 100)).cumsum(axis=1) // 4 % 2 - 0.5
    assert estimated(own_reversals).startswith("not simulated")
    assert "by arm, best)" in estimated(own_reversals, estimate_payoffs=["best"])
