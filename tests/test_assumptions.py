"""Trials that are not coded as a model assumes, or that would be read only in part."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from choicefit.errors import ChoicefitError
from choicefit.kinds.bandit.trials.study_data import study_dataset
from helpers import study


def random_trials(arms=2, outcomes=(0, 1)):
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "participant": np.repeat(["p1", "p2", "p3"], 60),
            "trial": np.tile(np.arange(1, 61), 3),
            "choice": rng.integers(1, arms + 1, 180),
            "reward": rng.choice(outcomes, 180),
        }
    )


def asked(trials, model, **keys):
    """The names of the questions."""
    trials.to_csv("trials.csv", index=False)
    try:
        study_dataset(study(**{"task": {"arms": 2}, "models": [model], "parameters": {}} | keys))
    except ChoicefitError as error:
        if "could be misread" not in str(error):
            raise
        return [line[2:].partition(":")[0] for line in str(error).splitlines() if line[0] == "-"]
    return []


@pytest.mark.parametrize(
    ("arms", "questions"),
    [
        (["go", "nogo"], ["go"]),
        (["1", "0"], ["go"]),
        (["1", "2"], ["go"]),
        (["response_made", "response_withheld"], ["go"]),
        (["No-Go", "Go"], []),
        (["0", "1"], []),
        (["none", "space"], []),
    ],
)
def test_go_must_be_seen_to_be_the_second_arm(here, arms, questions):
    trials = random_trials(outcomes=(-1, 1))
    trials["choice"] = np.array(arms)[trials.choice - 1]
    assert asked(trials, "gng_m3", task={"arms": arms}) == questions
    assert asked(trials, "gng_m3", task={"arms": arms}, data__confirmed=["go"]) == []


def test_a_withheld_response_is_not_taken_for_a_missed_trial(here):
    trials, task = random_trials(outcomes=(-1, 1)), {"arms": ["0", "1"]}
    trials["choice"] = np.where(trials.choice == 1, "1", "")
    assert asked(trials, "gng_m3", task=task) == ["one arm"]
    derive = {"choice": {"column": "choice", "values": {"": "0"}}}
    assert asked(trials, "gng_m3", task=task, data__derive=derive) == []


@pytest.mark.parametrize("model", ["prl_fictitious", "prl_ewa", "igt_orl"])
def test_everybodys_losses_must_be_negative(here, model):
    trials = random_trials(outcomes=(-1, 1))
    is_first = trials.participant == "p1"
    assert asked(trials, model) == []
    assert asked(trials.assign(reward=trials.reward.mask(is_first, 1)), model) == []
    for people in (is_first, True):
        recoded = trials.reward.mask(people & (trials.reward < 0), 0)
        assert asked(trials.assign(reward=recoded), model) == ["losses"]


def test_the_reward_must_be_the_gain_less_the_loss(here):
    trials = random_trials().assign(gain=lambda t: t.reward, loss=lambda t: t.trial % 3 // 2)
    for sign, questions in ((1, ["net reward"]), (-1, [])):
        net = trials.assign(reward=trials.gain + sign * trials.loss)
        assert asked(net, "bandit4arm_4par") == questions


def test_working_memory_needs_true_set_sizes_and_errors(here):
    trials = random_trials().assign(block=lambda t: (t.trial - 1) // 30)
    trials = trials.assign(set_size=2 + trials.block, cue=trials.trial % (2 + trials.block))
    keys = {"task": {"arms": 2, "reset_between_blocks": True}, "data__columns": {"cue": "cue"}}
    assert asked(trials, "rlwm", **keys) == []
    assert asked(trials.assign(set_size=trials.block), "rlwm", **keys) == ["set_size"]
    assert asked(trials.assign(reward=trials.reward + 1), "rlwm", **keys) == ["errors"]


def test_noise_of_four_points_does_not_suit_rewards_of_one(here):
    model = "bandit4arm2_kalman_filter"
    assert asked(random_trials(), model) == ["sd_noise"]
    points = random_trials(outcomes=range(100))
    assert asked(points, model, task={"arms": 2, "reward_unit": 100}) == []


def test_a_running_total_is_not_a_reward(here):
    trials = random_trials(outcomes=(0, 0.1))
    trials["reward"] = trials.groupby("participant").reward.cumsum()
    assert asked(trials, "bandit2arm_delta") == ["running total"]


def test_a_run_that_cannot_be_read_is_not_dropped(here):
    for (who, run), own in random_trials().groupby(["participant", lambda row: row % 60 // 20]):
        names = {"choice": "Resp"} if (who, run) == ("p2", 1) else {}
        own.drop(columns="participant").rename(columns=names).to_csv(
            f"{who}_{run}.csv", index=False
        )
    data = {"path": "p*.csv", "participant_from_file_name": "{id}_{block}", "min_trials": 30}
    with pytest.raises(ChoicefitError, match=r'p2_1\.csv, .* No column is named "choice"'):
        study_dataset(study(data=data, task__reset_between_blocks=False))


@pytest.mark.parametrize("again", ["", ".1", "...7"])
def test_wide_headers_that_repeat(here, again):
    header = [f"{n}_{t}{end}" for end in ("", again) for t in range(1, 6) for n in ("c", "r")]
    (here / "trials.csv").write_text(f"participant,{','.join(header)}\np1{',1' * 20}\n")
    with pytest.raises(ChoicefitError, match="two columns are trial 1"):
        study_dataset(study(data__columns={"choice": "c_{trial}", "reward": "r_{trial}"}))


def test_a_row_rule_that_could_mean_two_columns(here):
    trials = random_trials(3).assign(run=lambda t: t.trial // 31, block=lambda t: t.trial // 10)
    trials.to_csv("trials.csv", index=False)
    keys = {"data__columns": {"block": "run"}, "task__reset_between_blocks": False}
    with pytest.raises(ChoicefitError, match='could mean the column "block", or "run"'):
        study_dataset(study(**keys, data__exclude_rows={"block": ["1"]}))
    dataset = study_dataset(study(**keys, data__exclude_rows={"run": ["1"]}))
    assert len(dataset.participants["p1"].step) == 30


def test_a_matlab_vector_of_another_length_is_not_passed_over(here):
    own = random_trials(3)[:60].drop(columns="participant").to_dict("list")
    savemat("trials.mat", own | {"participant": "p1", "forced": np.arange(70) < 4, "rts": [1] * 9})
    with pytest.raises(ChoicefitError, match='forced "a list of another length"'):
        study_dataset(study(data__path="trials.mat"))
    dataset = study_dataset(study(data__path="trials.mat", data__columns={"forced": None}))
    assert dataset.participants["p1"].n_scored == 60
