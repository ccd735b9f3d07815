"""Second choices, lotteries, payoffs that are estimated, and a task's own picture."""

import numpy as np
import pandas as pd
import pytest

from choicefit.errors import ChoicefitError
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.simulation.behaviour import mean_quality
from choicefit.kinds.bandit.simulation.design import Played, TaskDesign
from choicefit.kinds.bandit.simulation.people import simulated_people
from choicefit.kinds.bandit.simulation.pictures import grouped_means
from choicefit.kinds.bandit.study.simulating import Picture
from choicefit.kinds.bandit.trials.study_data import study_dataset
from helpers import CHANCE, MEANS, ONE_CORE, read, run, simulated_table, study, table, undocumented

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


def design_of(who, **keys):
    checked = study(models=[CHANCE], **keys)
    dataset = study_dataset(checked)
    own = dataset.participants[who]
    return TaskDesign.of(who, own, dataset.layout, dataset.world, checked.file.task), dataset.labels


def picture_of(who, picture, **keys):
    design, labels = design_of(who, pictures={"it": picture}, **keys)
    means = grouped_means(Picture.model_validate(picture), design.as_played, labels, 0)
    return {key[2]: value for key, value in means.iloc[0].items()}


def test_a_transition_is_common_or_rare_by_its_own_blocks_chances(here, two_steps):
    crossed = two_steps.state.map({"red": "blue", "blue": "red"})
    is_late, is_rare = two_steps.trial > 75, (two_steps.state == "red") != (two_steps.choice == 1)
    two_steps.assign(
        block=is_late + 1, state=crossed.where(is_late, two_steps.state), reward=is_rare + 1
    ).to_csv("trials.csv", index=False)
    task = {"arms": 2, "reset_between_blocks": False}
    picture = {"measure": "stay", "by": ["last_transition"]}
    own = two_steps.query("participant == 'simulated01'")
    by_hand = (own.choice == own.choice.shift(-1))[:-1].groupby(is_rare).mean()
    found = picture_of("simulated01", picture, task=task, **SECOND)
    assert found == pytest.approx({"common": by_hand[False], "rare": by_hand[True]})


def test_staying_counts_trials_that_follow_no_feedback(here):
    trials = simulated_table()
    is_test = trials.trial > 20
    trials.assign(phase=is_test + 1, reward=trials.reward.mask(is_test)).to_csv("trials.csv")
    keys = {"data__blank_reward": "no_feedback", "task__payoffs": {"means": MEANS, "sd": 0.2}}
    choice = trials.query("participant == 'p1'").choice
    found = picture_of("p1", {"measure": "stay", "by": ["phase"]}, **keys)
    assert found["2"] == pytest.approx((choice == choice.shift())[20:].mean())


@pytest.mark.parametrize(
    ("numbers", "resets", "positions"),
    [
        ([*range(6), *range(6)], True, [2, 3, 5, 6, 1, 2, 3, 4, 5, 6]),
        ([*range(1, 13)], True, [2, 3, 5, 6, 1, 2, 3, 4, 5, 6]),
        ([*range(6), *range(6)], False, [2, 3, *range(5, 13)]),
        ([1, 2, 3, 7, 8, 9, 13, 14, 15, 19, 20, 21], False, [*range(1, 11)]),  # conditions in turn
        ([*range(0, 36, 3)], False, [*range(1, 11)]),  # these numbers do not count trials
    ],
)
def test_a_dropped_trial_keeps_its_place_in_a_curve(here, numbers, resets, positions):
    trials = simulated_table(n_trials=12).assign(block=np.tile(np.repeat([1, 2], 6), 3))
    is_dropped = (trials.participant == "p1") & trials.trial.isin([1, 4])
    trials.assign(trial=numbers * 3)[~is_dropped].to_csv("trials.csv", index=False)
    task = {"arms": 3, "reset_between_blocks": resets, "payoffs": {"means": MEANS, "sd": 0.2}}
    assert design_of("p1", task=task)[0].position.tolist() == positions


def test_an_arm_at_the_edge_of_a_category_belongs_to_it(here):
    means = [-0.6, 0.2, 0.6]
    payoffs = {"means": means, "noise": "bernoulli", "outcomes": [-1, 1], "categories": means}
    design, _ = design_of("planned", data=None, task={"arms": 3, "trials": 6, "payoffs": payoffs})
    choice = np.arange(1, 4).repeat(6).reshape(3, 6)
    assert mean_quality(Played(design, choice, 0.0 * choice), means).tolist() == [1, 2, 3]


def test_a_schedule_with_its_states_crossed_is_refused(here, two_steps):
    keys = {"task": {"arms": 2, "payoffs": {"schedule": "world.csv", "sd": 0}}, **SECOND}
    assert study_dataset(study(models=[CHANCE], **keys)).world
    (here / "world.csv").write_text(
        SCHEDULE.replace("first,1", "first,3")
        .replace("first,2", "first,1")
        .replace("first,3", "first,2")
    )
    share = (two_steps.query("choice == 1").state == "blue").mean()
    with pytest.raises(ChoicefitError, match=f"blue should be 80%, but was {share:.0%}"):
        study_dataset(study(models=[CHANCE], **keys))


def test_a_schedule_with_losses_of_the_other_sign_is_refused(here):
    trials = pd.DataFrame({"participant": "p", "trial": range(400), "choice": [1, 2] * 200})
    trials.assign(reward=trials.choice, gain=trials.choice + 1, loss=-1).to_csv("trials.csv")
    task = {"arms": 2, "payoffs": {"schedule": "world.csv", "sd": 0}}
    (here / "world.csv").write_text("arm,mean,gain,loss\n1,1,2,1\n2,2,3,1\n")
    with pytest.raises(ChoicefitError, match="column loss: an arm that should average 1 gave -1"):
        study_dataset(
            study(task=task, parameters={}, models=[{"name": "m", "like": "banditNarm_4par"}])
        )


def test_a_parameter_that_varies_by_state_is_fitted_but_not_simulated(two_steps):
    model = {"name": "m", "free": ["alpha", "beta"], "vary": {"beta": "cue"}}
    assert not study_dataset(study(task__arms=2, models=[model], **SECOND)).world
    with pytest.raises(ChoicefitError, match="can be fitted, but not simulated"):
        study_dataset(study(task={"arms": 2}, models=[model], **SECOND))


def test_agents_do_not_take_the_ids_of_the_people_whose_payoffs_they_meet(small):
    checked = study(task__estimate_payoffs=["participant"], models=[CHANCE])
    simulated_table(n_trials=200).to_csv("trials.csv", index=False)
    played = simulated_people(
        checked.file, study_dataset(checked), checked.models["chance"], [{}] * 4
    )
    assert played.participant.unique().tolist() == [f"simulated{n}" for n in range(1, 5)]


def test_chances_must_add_up(here, two_steps):
    (here / "world.csv").write_text(SCHEDULE.replace("0.75", "0.7"))
    with pytest.raises(ChoicefitError, match=r"line 6: this arm's chances add up to 0\.95"):
        study_dataset(
            study(task={"arms": 2, "payoffs": {"schedule": "world.csv", "sd": 0}}, **SECOND)
        )


def estimated(means, first_number=1, **task):
    """`means` is by person and trial, for the first of two arms. The other pays the opposite."""
    rng, (who, trial) = np.random.default_rng(1), np.indices(means.shape)
    choice = rng.integers(1, 3, means.shape)
    reward = np.where(choice == 1, means, -means) + rng.normal(0, 0.3, means.shape)
    columns = {
        "participant": who,
        "trial": trial + first_number,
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
    assert "by arm, runs of 25 trials)" in estimated(trials // 25 % 2 - 0.5, first_number=0)
    assert "runs of 25 trials)" in estimated((trials + 3)[:, :-3] // 25 % 2 - 0.5, first_number=4)
    own_reversals = np.random.default_rng(2).random((10, 100)).cumsum(axis=1) // 4 % 2 - 0.5
    assert estimated(own_reversals).startswith("not simulated")
    assert "by arm, best)" in estimated(own_reversals, estimate_payoffs=["best"])
