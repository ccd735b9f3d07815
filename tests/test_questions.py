"""From a raw file, through init and check, to the same trials or to a question."""

import contextlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special

from choicefit.errors import ChoicefitError
from choicefit.kinds.bandit.starter.study_file import write_study_file
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.kinds.bandit.trials.study_data import study_dataset
from helpers import study


def simulated(seed, people=3, trials=40, arms=2, outcomes=(0, 1), blocks=1, cues=1):
    """Learners on a bandit. With no `outcomes`, rewards are points around 50."""
    rng, rows = np.random.default_rng(seed), []
    for who in range(people):
        for block in range(blocks):
            values, chances = (
                np.full((cues, arms), 0.5),
                rng.permuted(np.tile(np.linspace(0.2, 0.8, arms), (cues, 1)), axis=1),
            )
            chances[1::2] = 1 - chances[0]
            for trial in range(trials):
                cue = rng.integers(cues)
                arm = np.searchsorted(special.softmax(4 * values[cue]).cumsum()[:-1], rng.random())
                won = (
                    int(rng.random() < chances[cue, arm])
                    if outcomes
                    else rng.normal(chances[cue, arm], 0.1)
                )
                values[cue, arm] += 0.3 * (won - values[cue, arm])
                rows.append(
                    [
                        f"s{who}",
                        block + 1,
                        trial + 1,
                        cue,
                        arm + 1,
                        outcomes[won] if outcomes else round(100 * won),
                    ]
                )
    table = pd.DataFrame(
        rows, columns=["participant", "block", "trial", "shown", "choice", "reward"]
    )
    return table.drop(
        columns=[name for name, n in {"block": blocks, "shown": cues}.items() if n == 1]
    )


def initialised(*patterns):
    """The trials as the model sees them, in the data's own labels and units."""
    Path("study.yaml").unlink(missing_ok=True)
    write_study_file(Path("study.yaml"), list(patterns or ["trials.csv"]), None, "utf-8")
    text = Path("study.yaml").read_text().replace("blocks: # FILL IN", "blocks: true")
    Path("study.yaml").write_text(text)
    task = (checked := load_study(Path("study.yaml"))).file.task
    return sorted(
        [
            [task.arms[arm - 1] for arm in own.choice],
            (own.reward * task.reward_unit).round(6).tolist(),
            own.scored.tolist(),
            round(own.chance, 6),
        ]
        for own in study_dataset(checked).participants.values()
    )


def with_code(table, code):
    is_missed = table.trial % 13 == 0
    return table.assign(
        choice=table.choice.astype(object).mask(is_missed, code),
        reward=table.reward.mask(is_missed, 0),
    )


def with_sides(table):
    left = np.random.default_rng(1).integers(1, 3, len(table))
    return table.assign(choice=np.where(table.choice == left, "f", "j"), one=left, two=3 - left)


TABLE = simulated(1)
POINTS = TABLE.assign(reward=100 * TABLE.reward)
DOUBTFUL = {
    "arm 999": with_code(TABLE, 999),
    "arm []": with_code(TABLE, "[]"),
    "arm zu langsam": with_code(TABLE, "zu langsam"),
    "reward -999": POINTS.assign(reward=POINTS.reward.mask(POINTS.index == 7, -999)),
    "scales": TABLE.assign(reward=TABLE.reward.mask(TABLE.participant == "s1", 100 * TABLE.reward)),
    "identical people": pd.concat([TABLE, TABLE[:40].assign(participant="s0 (1)")]),
    "arms by block": simulated(1, blocks=2).assign(choice=lambda t: t.choice + 2 * t.block),
    "unused shown": simulated(1, trials=80, cues=2),
    "unused who": TABLE.drop(columns="trial").rename(columns={"participant": "who"}),
    "unused nr_in_session": TABLE.sample(frac=1, random_state=1).rename(
        columns={"trial": "nr_in_session"}
    ),
    "unused kind": simulated(1, blocks=2).assign(kind=lambda t: t.trial > 4),
    "unused result": POINTS.assign(
        fine=lambda t: 250 * (t.trial % 7 == 0), result=lambda t: t.reward - t.fine
    ),
    "unused one": with_sides(TABLE),
    "unused gain_loss": simulated(1, trials=80, cues=2).rename(columns={"shown": "gain_loss"}),
    "unused pair": simulated(1, trials=80, cues=2)
    .sort_values(["participant", "shown"])
    .drop(columns="trial")
    .rename(columns={"shown": "pair"}),
    "unused trials.thisN": TABLE.rename(columns={"trial": "trial_id"}).assign(
        **{"trials.thisN": lambda t: t.trial_id - 1, "trial_id": lambda t: t.trial_id * 7 % 41}
    ),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_doubt_stops_the_run_until_it_is_answered(here, name):
    DOUBTFUL[name].to_csv("trials.csv", index=False)
    with pytest.raises(ChoicefitError) as raised:
        initialised()
    line = str(raised.value).splitlines()[-1]
    assert line == f'  confirmed: ["{name}"]'
    text = (here / "study.yaml").read_text()
    assert f"# - {name}: " in text or "block" in DOUBTFUL[name]
    (here / "study.yaml").write_text(text.replace("\ndata:\n", f"\ndata:\n{line}\n"))
    assert study_dataset(load_study(Path("study.yaml"))).participants


def test_a_cue_is_still_asked_about_once_the_sides_are_confirmed(here):
    trials = simulated(1, trials=80, cues=2)
    left = np.random.default_rng(1).integers(1, 3, len(trials))
    trials.assign(left_stim=left, right_stim=3 - left).to_csv("trials.csv", index=False)
    keys = {"task__arms": 2, "data__confirmed": ["unused left_stim"]}
    with pytest.raises(ChoicefitError, match=r'\["unused left_stim", "unused shown"\]'):
        study_dataset(study(**keys))


def test_an_outcome_in_words_and_a_mark_of_reversals_are_no_cues(here):
    trials = simulated(1, trials=80, cues=2).sort_values(["participant", "shown"])
    trials = trials.assign(reward=(2 * trials.reward - 1) * trials.choice, trial=range(240))
    trials["win_loss"] = np.where(trials.reward > 0, "win", "loss")
    trials.rename(columns={"shown": "good_stim"}).to_csv("trials.csv", index=False)
    assert len(initialised()) == 3


def start_written_for(table):
    table.to_csv("trials.csv", index=False)
    Path("study.yaml").unlink(missing_ok=True)
    write_study_file(Path("study.yaml"), ["trials.csv"], None, "utf-8")
    keys = yaml.safe_load(Path("study.yaml").read_text())
    return keys["parameters"]["q_init"]["fixed"], keys["task"]["reward_unit"]


def test_codes_words_and_rare_losses_do_not_set_the_start(here):
    coded = with_code(TABLE, -1)
    assert start_written_for(coded.assign(reward=coded.reward.mask(coded.choice == -1, -1))) == (
        0.5,
        1,
    )
    words = TABLE.assign(reward=TABLE.reward.map({0: "lose", 1: "win"}))
    assert start_written_for(words)[0] == "FILL IN"
    for outcomes, middle in [
        ([100, 50, 0, 100, -50, 50, -200, 25] * 3 + [-1150], 0),
        ([0, 10] * 20 + [-250], 0),
        ([0, 90, 0, 95, 100, 92, 98], 50),
    ]:
        start, unit = start_written_for(TABLE.assign(reward=np.resize(outcomes, len(TABLE))))
        assert start * unit == pytest.approx(middle, abs=1)


def test_init_does_not_take_each_run_for_a_person(here):
    for (who, run), own in TABLE.groupby(["participant", TABLE.trial // 21 + 1]):
        own.drop(columns="participant").to_csv(f"sub-{who}_run-{run}.csv", index=False)
    said = write_study_file(Path("study.yaml"), ["sub-*.csv"], None, "utf-8")
    assert "a person seems to have several files" in said
    TABLE.rename(columns={"participant": "Participant Private ID"}).to_csv("trials.csv")
    assert len(initialised()) == 3


def test_a_start_outside_the_rewards_and_a_mistyped_cue(here):
    trials = TABLE.assign(
        reward=TABLE.reward * 1.37 - 1.3, cue=["sun", "moon"] * 59 + ["sun", "mon"]
    )
    trials.to_csv("trials.csv")
    with pytest.raises(ChoicefitError, match=r'if it means "moon"[^$]*middle, -0.615'):
        study_dataset(study(task__arms=2, data__columns={"cue": "cue"}))


@pytest.mark.parametrize(
    ("outcomes", "unit", "middle"), [((-25, 25), 25, 0), ((0, 1), 1, 0.5), ((40, 60), 20, 2.5)]
)
def test_init_starts_values_at_the_outcomes_middle(here, outcomes, unit, middle):
    simulated(1, outcomes=outcomes).to_csv("trials.csv")
    initialised()
    checked = load_study(Path("study.yaml"))
    assert (checked.file.task.reward_unit, checked.models["one_rate"].fixed["q_init"]) == (
        unit,
        middle,
    )


def test_init_takes_several_files_and_always_writes(here):
    TABLE.to_csv("trials.csv")
    clean = initialised()
    for who, own in TABLE.groupby("participant"):
        own.drop(columns="participant").to_csv(f"{who}.csv")
    assert initialised("s*.csv") == initialised("s0.csv", "s1.csv", "s2.csv") == clean
    (here / "empty.csv").touch()
    with pytest.raises(ChoicefitError):
        initialised("empty.csv")
    assert "# empty.csv is empty" in (here / "study.yaml").read_text()


HABITS = {
    "code for missed": lambda t, rng: t.assign(
        choice=t.choice.astype(object).fillna(
            rng.choice([*["-1", "0", "999", ".", "[]"], "no answer", "None"])
        ),
        reward=t.reward.fillna(0),
    ),
    "free flag": lambda t, rng: t.assign(free_choice=1 - t.forced).drop(columns="forced"),
    "words": lambda t, rng: t.assign(reward=t.reward.map({0: "lose", 1: "win"})),
    "money": lambda t, rng: t.assign(reward=t.reward.map(lambda r: f"${r}" if r in (0, 1) else r)),
    "extras": lambda t, rng: t.assign(rt=rng.random(len(t)), response="", page="Pick\none, now"),
    "shuffled": lambda t, rng: t.sample(frac=1, random_state=rng),
    "odd trial": lambda t, rng: t.rename(columns={"trial": rng.choice(["trial_n", "count", "T"])}),
    "odd id": lambda t, rng: t.rename(columns={"participant": rng.choice(["subID", "who", "VP"])}),
    "odd choice": lambda t, rng: t.rename(columns={"choice": rng.choice(["chosen_card", "x"])}),
    "capitals": lambda t, rng: t.rename(columns=lambda name: f" {name.upper()}"),
}


@settings(max_examples=150)
@given(habits=st.sets(st.sampled_from(list(HABITS)), max_size=4), seed=st.integers(0, 999))
def test_habits_end_in_the_same_trials_or_in_a_question(tmp_path_factory, habits, seed):
    rng, table = np.random.default_rng(seed), simulated(seed, trials=24)
    table = table.assign(forced=(table.trial < 3).astype(int), choice=table.choice.astype("Int64"))
    table.loc[table.trial % 11 == 0, ["choice", "reward"]] = None
    with contextlib.chdir(tmp_path_factory.mktemp("lab")):
        table.to_csv("trials.csv", index=False)
        clean = initialised()
        for name in filter(habits.__contains__, HABITS):
            table = HABITS[name](table, rng)
        separator, decimal = [(",", "."), (";", ","), ("\t", ".")][seed % 3]
        text = table.to_csv(
            sep=separator, decimal=decimal, index=seed % 2 == 0 and "shuffled" not in habits
        )
        Path("trials.csv").write_text(["", "Our study\n\n", "\ufeff"][seed // 3 % 3] + text)
        with (
            contextlib.suppress(ChoicefitError)
            if habits - {"money", "extras", "shuffled", "capitals"}
            else contextlib.nullcontext()
        ):
            assert initialised() == clean


@pytest.mark.slow
def test_clean_studies_are_seldom_asked_anything(here):
    asked = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        outcomes = [(0, 1), (-1, 1), (0, 100), (-25, 25), ()][seed % 5]
        shape = {
            "people": [1, 2, 5],
            "trials": [15, 30, 80],
            "arms": [2, 2, 3, 4, 10, 30],
            "blocks": [1, 1, 3],
        }
        table = simulated(
            seed, outcomes=outcomes, **{key: rng.choice(each) for key, each in shape.items()}
        )
        extras = {
            "rt": rng.lognormal(size=len(table)).round(3),
            "iti": rng.integers(1, 4, len(table)),
            "key": table.choice + 36,
            "total": table.groupby("participant").reward.cumsum(),
            "age": table.participant.str[1:].astype(int) + 20,
            "half": table.trial > table.trial.median(),
        }
        table.assign(**{k: v for k, v in extras.items() if rng.random() < 0.5}).to_csv(
            "trials.csv", index=seed % 2 == 0
        )
        try:
            initialised()
        except ChoicefitError as error:
            asked.append((seed, str(error)))
    print(len(asked))
    assert len(asked) <= 4, asked


@pytest.mark.parametrize(
    ("renamed", "name", "role"),
    [
        ("reward", "reward_prob", "reward"),
        ("reward", "points_total", "reward"),
        ("choice", "chose_best", "choice"),
    ],
)
def test_init_offers_a_name_that_only_starts_alike(here, renamed, name, role):
    simulated(1).rename(columns={renamed: name}).to_csv("trials.csv", index=False)
    said = write_study_file(Path("study.yaml"), ["trials.csv"], None, "utf-8")
    assert f"{role}: FILL IN" in Path("study.yaml").read_text()
    assert name in said


@pytest.mark.parametrize("name", ["block_index", "blk", "which_block"])
def test_init_does_not_overlook_blocks(here, name):
    simulated(1).assign(**{name: lambda t: t.trial // 21}).to_csv("trials.csv", index=False)
    assert "FILL IN" in write_study_file(Path("study.yaml"), ["trials.csv"], None, "utf-8")
