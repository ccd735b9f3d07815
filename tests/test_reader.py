"""The same trials, however they are saved, are read the same."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from choicefit.errors import DataError
from choicefit.files import digest
from helpers import read

HEADER = "participant,trial,choice,reward\n"
IDS = ["007", "7", "NA", "Müller", "a/b", "-1+1", 'O"Neil, J', "1.0"]
RESETS = {"task__reset_between_blocks": True}
RUNS_ON = {"task__reset_between_blocks": False}


def content(dataset):
    return [(who, digest(vars(trials))) for who, trials in dataset.participants.items()]


def clean_table(seed=0, ids=IDS):
    rng, n = np.random.default_rng(seed), 12 * len(ids)
    table = pd.DataFrame(
        {
            "participant": np.repeat(ids, 12),
            "block": np.tile(np.repeat([1, 2, 10], 4), len(ids)),
            "trial": np.tile([1, 2, 3, 4], 3 * len(ids)),
            "choice": pd.array(rng.integers(1, 4, n), "Int64"),
            "reward": rng.normal(0.5, 1, n).round(3),
            "forced": np.tile([1, 0, 0, 0], 3 * len(ids)),
        }
    )
    table.loc[5::12, ["choice", "reward"]] = None
    return table


def read_table(table, **changes):
    table.to_csv("trials.csv", index=False)
    return read(**changes)


def read_text(text, **changes):
    Path("trials.csv").write_text(text)
    return read(**changes)


def test_a_small_file_gives_the_right_values(here):
    text = """participant,block,trial,choice,reward,forced
        b,1,1,2,50,1
        b,1,2,,,0
        b,1,3,3,-25,0
        b,2,1,1,100,0
        b,2,2,3,0,0"""
    dataset = read_text(text, task__reward_unit=50, **RUNS_ON)
    trials = dataset.participants["b"]
    assert trials.step.tolist() == [1, 2, 3, 4]
    assert trials.choice.tolist() == [2, 3, 1, 3]
    assert trials.reward.tolist() == [1, -0.5, 2, 0]
    assert (trials.scored.tolist(), dataset.missed_trials) == ([0, 1, 1, 1], 1)
    assert read(task__reward_unit=50, **RESETS).participants["b"].step.tolist() == [1, 2, 1, 2]


@settings(max_examples=200)
@given(
    seed=st.integers(0, 999),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.lists(
        st.sampled_from(["", "Trial data, by participant", "sep=;", '"Study 2']), max_size=3
    ),
    spell=st.sampled_from([str, str.upper, str.title, " {} ".format]),
    blank=st.sampled_from(["", "NA", "NaN", "#N/A", " "]),
    whole=st.sampled_from(["{}", "{}.0", " {}", "0{}"]),
    truth=st.sampled_from([("0", "1"), ("FALSE", "TRUE"), ("False", "true"), ("", "1.0")]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    extras=st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=5),
    shuffle=st.booleans(),
    resets=st.booleans(),
)
def test_text_files_as_people_save_them(
    here, seed, separator, decimal, encoding, ending, title, spell, blank, whole, truth, quoting,
    extras, shuffle, resets,
):  # fmt: skip
    table, rng = clean_table(seed), np.random.default_rng(seed)
    expected = content(read_table(table, task__reset_between_blocks=resets))
    rows = [
        [
            row.participant,
            whole.format(row.block),
            whole.format(row.trial),
            blank if pd.isna(row.choice) else whole.format(row.choice),
            blank if pd.isna(row.reward) else str(row.reward).replace(".", decimal),
            truth[row.forced],
            extras[row.Index % len(extras)],
        ]
        for row in table.itertuples()
    ]
    rows += [[""] * 7] * 2
    rows = [rows[at] for at in rng.permutation(len(rows))] if shuffle else rows
    order, text = rng.permutation(7), io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows([row[at] for at in order] for row in [[*map(spell, table), "notes"], *rows])
    whole_file = "".join(line + ending for line in title) + text.getvalue() + ending
    Path("trials.csv").write_bytes(whole_file.encode(encoding))
    assert content(read(task__reset_between_blocks=resets)) == expected


@settings(max_examples=300)
@given(at=st.integers(0, 600), cut=st.integers(0, 30), junk=st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(here, at, cut, junk):
    text = clean_table(ids=["a", "b"]).to_csv(index=False).encode()
    Path("trials.csv").write_bytes(text[:at] + junk + text[at + cut :])
    try:
        people = read(**RESETS).participants.values()
    except DataError as error:
        message = str(error)
    else:
        assert all(np.isfinite(t.reward).all() and set(t.choice) <= {1, 2, 3} for t in people)
        return
    assert "trials.csv" in message


@pytest.mark.parametrize(
    ("name", "save", "keys"),
    [
        ("t.xlsx", lambda t, p: t.to_excel(p, index=False, startrow=2, startcol=1), {}),
        (
            "merged.xlsx",
            lambda t, p: t.set_index(["participant", "block", "trial"]).to_excel(p),
            {},
        ),
        ("t.parquet", lambda t, p: t.assign(x=[[1]] * len(t)).to_parquet(p), {}),
        ("t.parquet", lambda t, p: t.astype({"forced": bool}).to_parquet(p), {"decimal": "comma"}),
        ("t.parquet", lambda t, p: t.astype({"reward": "float32"}).to_parquet(p), {}),
        ("t [1].tsv", lambda t, p: t.to_csv(p, sep="\t"), {}),
        ("t.txt", lambda t, p: t.to_csv(p, sep="\t", encoding="utf-16"), {"encoding": "utf-16"}),
        ("t.csv", lambda t, p: t.to_csv(p, encoding="cp1252"), {"encoding": "cp1252"}),
    ],
)
def test_other_formats(here, name, save, keys):
    expected = content(read_table(clean_table(), **RESETS))
    save(clean_table(), name)
    dataset = read(data={"path": name, **keys}, **RESETS)
    assert content(dataset) == expected
    assert set(dataset.participants) == set(IDS)


def test_one_file_each_with_the_id_in_its_name(here):
    table = clean_table(ids=["007", "7", "NA", "Müller"])
    for who, rows in table.groupby("participant"):
        rows.drop(columns="participant").to_csv(f"sub-{who}_2020.csv", index=False)
    data = {"path": ["sub-*.csv", "./sub-7_2020.csv"], "participant_from_file_name": "sub-{id}_*"}
    assert content(read(data=data, **RESETS)) == content(read_table(table, **RESETS))


@pytest.mark.parametrize("keys", [RESETS, RUNS_ON])
def test_one_file_for_each_block(here, keys):
    table = clean_table(ids=["007", "b"])
    for (who, block), rows in table.groupby(["participant", "block"]):
        rows.drop(columns=["participant", "block"]).to_csv(f"{who}_run{block}.csv", index=False)
    data = {"path": "*_run*.csv", "participant_from_file_name": "{id}_run{block}"}
    assert content(read(data=data, **keys)) == content(read_table(table, **keys))


@pytest.mark.parametrize(
    "rule", [{"include_rows": {"task": "Choice"}}, {"exclude_rows": {"task": ""}}]
)
def test_rows_that_are_not_trials(here, rule):
    text = """participant,trial,choice,reward,task,block_hint
        a,,,,choice,
        a,1,2,1,choice,
        a,2,space,,,
        a,3,,,choice,
        a,4,1,0,choice,
        a,5,3,1,choice,
        END OF FILE"""
    dataset = read_text(text, data={"path": "trials.csv", "columns": {"block": None}, **rule})
    assert dataset.participants["a"].choice.tolist() == [2, 1, 3]
    assert (dataset.missed_trials, dataset.ignored_columns) == (1, ["block_hint"])


def test_files_pasted_together(here):
    parts = [rows.to_csv(index=False) for _, rows in clean_table().groupby("participant")]
    pasted = content(read_text("\ufeff".join(parts), **RESETS))
    assert pasted == content(read_table(clean_table(), **RESETS))


def test_another_programs_export_needs_only_the_mapping(here):
    table = clean_table(ids=["a", "b", "c"])
    expected = content(read_table(table[table.participant != "c"], **RUNS_ON))
    export = pd.DataFrame(
        {
            "Subject ID": table.participant,
            "block": table.block.map({1: "winter", 2: "spring", 10: "autumn"}),
            "trials.thisN": table.trial - 1,
            "resp.keys": table.choice.map({1: "Left", 2: "up", 3: "RIGHT"}).fillna("-1"),
            "choice": "unused",
            "points": table.reward.fillna(0),
            "forced": table.forced,
            "phase": "main",
        }
    )
    export.loc[export["Subject ID"] == "c", "resp.keys"] = "space"
    practice = export.head(3).assign(phase="Practice", points="none")
    names = {"participant": "subject id", "trial": "trials.thisN", "choice": "resp.keys"}
    dataset = read_table(
        pd.concat([practice, export]),
        data__columns=names | {"reward": "points"},
        data__missed=["-1"],
        data__exclude_rows={"phase": "practice"},
        data__exclude_participants=["c"],
        task__arms=["left", "up", "right"],
        **RUNS_ON,
    )
    assert content(dataset) == expected
    assert dataset.excluded == {"c": "listed in data.exclude_participants"}


@pytest.mark.parametrize("keys", [RESETS, RUNS_ON])
def test_trial_numbers_may_run_on_restart_or_be_absent(here, keys):
    table = clean_table()
    expected = content(read_table(table, **keys))
    labels = table.block.map({1: "z", 2: "a", 10: "m"})
    running = table.assign(trial=table.groupby("participant").cumcount(), block=labels)
    assert content(read_table(running.sample(frac=1, random_state=1), **keys)) == expected
    no_numbers = running.drop(columns="trial")
    assert content(read_table(no_numbers, data__columns={"trial": None}, **keys)) == expected


@pytest.mark.parametrize(
    ("rewards", "keys", "expected"),
    [
        (["TRUE", "false", "\N{FULLWIDTH DIGIT ONE}"], {}, [1, 0, 1]),
        (["1,250", "0,5", "\N{MINUS SIGN}2"], {}, [1.25, 0.5, -2]),
        (["1,250", "2", "3"], {"decimal": "point"}, [1250, 2, 3]),
        (["1.250", "2", "3"], {"decimal": "comma"}, [1250, 2, 3]),
        (["1.250,5", "1 000", "1E+2"], {}, [1250.5, 1000, 100]),
    ],
)
def test_rewards_as_written(here, rewards, keys, expected):
    text = HEADER.replace(",", ";") + "".join(f"a;{t};1;{r}\n" for t, r in enumerate(rewards))
    data = {"path": "trials.csv", **keys}
    dataset = read_text(text, data=data, task__prior_reward_scale=max(expected))
    assert dataset.participants["a"].reward.tolist() == expected


def test_arms_from_zero(here):
    dataset = read_text(HEADER + "a,1,0,1\na,2,1,1\na,3,FALSE,1\n", task__arms=[0, 1])
    assert dataset.participants["a"].choice.tolist() == [1, 2, 1]


def test_min_trials_leaves_people_out(here):
    dataset = read_text(HEADER + "a,1,1,1\na,2,1,1\na,3,1,1\nb,1,1,1\n", data__min_trials=3)
    assert (list(dataset.participants), list(dataset.excluded)) == (["a"], ["b"])
