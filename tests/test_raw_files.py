"""Labs' own files: what a study file can say of them, and the formats that they come in."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import rdata
import yaml
from scipy.io import savemat

from choicefit.errors import ChoicefitError
from choicefit.kinds.bandit.plan import digested
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.kinds.bandit.trials.own_columns import own_columns
from choicefit.tables import write_table
from helpers import ONE_CORE, code_in_manual, read, simulated_table, study

TRIALS = simulated_table(n_trials=12).reset_index(drop=True)
TRIALS["reward"] = (TRIALS.reward > 0.9).astype(int)
BY_PERSON = {who: own.drop(columns="participant") for who, own in TRIALS.groupby("participant")}


def digests(table=None, **keys):
    if table is not None:
        table.to_csv("trials.csv", index=False)
    return digested(read(**keys).participants)


@pytest.fixture
def clean(here):
    return digests(TRIALS)


@pytest.mark.parametrize(
    ("columns", "derive"),
    [
        (
            {"reward": TRIALS.reward.map({1: "Win", 0: "lose"})},
            {"reward": {"column": "reward", "values": {"win": 1, "lose": 0}}},
        ),
        ({"reward": "$" + TRIALS.reward.astype(str) + ".00"}, {}),
        (
            {"reward": 9, "gain": TRIALS.reward + 0.25, "loss": 0.25},
            {"reward": {"sum": ["gain", "-loss"]}},
        ),
        ({"reward": TRIALS.reward / 4, "stake": 4}, {"reward": {"product": ["reward", "stake"]}}),
        (
            {"reward": 1, "loss": np.where(TRIALS.reward, "", "-1")},
            {"loss": {"column": "loss", "values": {"": 0}}, "reward": {"sum": ["reward", "loss"]}},
        ),
        (
            {"choice": "l", "one": TRIALS.choice, "other": 3},
            {"choice": {"column": "choice", "columns": {"L": "one", "R": "other"}}},
        ),
    ],
)
def test_derived_columns(clean, columns, derive):
    assert digests(TRIALS.assign(**columns), data__derive=derive) == clean


def test_a_flag_where_0_is_forced(here):
    expected = digests(TRIALS.assign(forced=TRIALS.trial < 3))
    flagged, flag = (
        TRIALS.assign(free=TRIALS.trial >= 3),
        {"column": "free", "values": {0: 1, 1: 0}},
    )
    assert digests(flagged, data__derive={"forced": flag}) == expected
    with pytest.raises(ChoicefitError, match='"True" is in the column, and is also what another'):
        read(data__derive={"forced": flag | {"values": {0: 1}}})
    with pytest.raises(ChoicefitError, match=r"derive\.forsed: nothing uses it"):
        read(data__derive={"forsed": flag})


def test_the_arms_of_each_block_as_the_manual_gives_them(here):
    keys = next(
        each
        for each in map(yaml.safe_load, code_in_manual("trial-files.md", "yaml"))
        if "elm" in str(each)
    )
    rows = [
        ["p", 1 + n // 4, n, ["elm", "oak", "fir", "yew"][n // 4 * 2 + n % 2], n % 2]
        for n in range(8)
    ]
    pd.DataFrame(rows, columns=["participant", "block", "trial", "choice", "reward"]).to_csv(
        "trials.csv"
    )
    assert read(**keys).participants["p"].chance == pytest.approx(8 * np.log(2))


def test_rows_kept_by_a_comparison(here):
    rt = np.resize(["0.15", "0.4", "", "2"], len(TRIALS))
    expected, rule = digests(TRIALS[1::2]), {"rt": {"above": 0.15}}
    assert digests(TRIALS.assign(rt=rt), data__include_rows=rule) == expected
    with pytest.raises(ChoicefitError, match='"fast" is not a number that can be compared'):
        digests(TRIALS.assign(rt="fast"), data__include_rows=rule)


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_no_header(clean, separator):
    TRIALS.to_csv("trials.csv", header=False, index=False, sep=separator)
    places = {name: at for at, name in enumerate(TRIALS, 1)}
    assert digests(data__header=False, data__columns=places) == clean
    if separator != " ":
        with pytest.raises(ChoicefitError, match="seems to have no header"):
            read()


def test_a_row_a_person(clean):
    wide = TRIALS.pivot(index="participant", columns="trial")
    wide = wide.set_axis([f"{name}_{trial}" for name, trial in wide], axis=1).reset_index()
    with pytest.raises(ChoicefitError, match="a row for each person"):
        digests(wide)
    assert digests(data__columns={"choice": "choice_{trial}", "reward": "Reward_{trial}"}) == clean


def test_a_decimal_comma_that_shifts_a_persons_row(here):
    (here / "trials.csv").write_text("participant,c_1,c_2,c_3,r_1,r_2,r_3\np1,1,2,1,0,5,1,0\n")
    with pytest.raises(ChoicefitError, match="line 2: has 8 cells, but the header has 7"):
        read(data__columns={"choice": "c_{trial}", "reward": "r_{trial}"})


def test_a_round_thousand_is_compared_as_one(clean):
    slow = TRIALS.assign(rt=np.resize(["1.000", "1.001", "870"], len(TRIALS)))
    slow.to_csv("trials.csv", sep=";", decimal=",", index=False)
    assert digests(data__decimal="comma", data__include_rows={"rt": {"above": 150}}) == clean


def test_a_person_with_two_lists_of_trials_is_refused(here):
    rows = TRIALS.to_dict("records")
    as_json([{"practice": rows[:5], "main": rows[5:]}])(here / "t.json")
    with pytest.raises(ChoicefitError, match=r"t\.json.* trials are in each of practice, main"):
        read(data__path="t.json")


def test_a_sheet_a_person(clean):
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"note": ["pilot"]}).to_excel(book, sheet_name="notes")
        for who, own in BY_PERSON.items():
            own.to_excel(book, sheet_name=f"sub {who}")
    assert digests(data={"path": "t.xlsx", "sheet": "sub {id}"}) == clean
    with pytest.raises(ChoicefitError, match=r"notes .*, sub p1 \(with trial, choice"):
        read(data__path="t.xlsx")


def as_json(value):
    return lambda path: path.write_text(json.dumps(value))


PEOPLE = [{"participant": who} | own.to_dict("list") for who, own in BY_PERSON.items()]
MOUSE = {"x": [*range(6)], "y": [*range(6)]}
WRITERS = [
    (
        "t.json",
        as_json(
            [row | {"keys": ["f", "j"], "view": {"x": 1}} for row in TRIALS.to_dict("records")]
        ),
    ),
    ("t.json", as_json([row | MOUSE for row in TRIALS.to_dict("records")])),
    ("t.json", as_json([each | {"focus": [{"event": "blur"}] * 6} for each in PEOPLE])),
    (
        "t.json",
        as_json(
            [
                {"participant": who, "focus": [{"at": 1}] * 6, "trials": own.to_dict("records")}
                for who, own in BY_PERSON.items()
            ]
        ),
    ),
    ("t.json", as_json([*PEOPLE, {"participant": "p9", "trial": [], "choice": [], "reward": []}])),
    ("t.json", as_json([each | {"trial_type": each["trial"]} for each in PEOPLE])),
    ("t.json", as_json([each | {"practice": TRIALS.to_dict("records")[:5]} for each in PEOPLE])),
    ("t.json", as_json({"version": 7, "trials": TRIALS.to_dict("records")})),
    (
        "t.json",
        as_json(
            [
                {"participant": who, "trials": own.to_dict("records")}
                for who, own in BY_PERSON.items()
            ]
        ),
    ),
    (
        "t.mat",
        lambda path: savemat(
            path, {"data": {name: TRIALS[name].to_numpy() for name in TRIALS}, "rates": [1, 2]}
        ),
    ),
    ("t.mat", lambda path: savemat(path, {"subjects": np.array(PEOPLE)})),
    ("t.rds", lambda path: rdata.write_rds(path, TRIALS.astype({"participant": "category"}))),
    (
        "t.RData",
        lambda path: rdata.write_rda(
            path, {"trials": TRIALS.astype({"participant": object}), "n": 3}
        ),
    ),
    ("t.sav", lambda path: pyreadstat.write_sav(TRIALS, path)),
    (
        "t.csv",
        lambda path: TRIALS.assign(page='<p a="1,2">Pick,\none</p>').iloc[:, ::-1].to_csv(path),
    ),
    ("t.txt", lambda path: TRIALS.rename(index=str).to_csv(path, index_label=False, quoting=2)),
]


@pytest.mark.parametrize(("name", "write"), WRITERS)
def test_formats(clean, here, name, write):
    write(here / name)
    assert digests(data__path=name) == clean


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("t.edat2", r"the format \.edat2 is unknown"),
        *(
            (f"t.{end}", f"t.{end} cannot be read as")
            for end in ("parquet", "mat", "rds", "sav", "json", "xlsx")
        ),
    ],
)
def test_a_file_that_cannot_be_read_is_named(here, name, words):
    (here / name).write_bytes(b"PAR1\xff\xfe" * 50 + b"\x10\0\0\0PAR1")
    with pytest.raises(ChoicefitError, match=words):
        read(data__path=name)


def test_a_header_beside_an_unnamed_index_is_still_the_header(here):
    TRIALS.rename(columns={"choice": "pick"}).to_csv("trials.csv")
    with pytest.raises(ChoicefitError, match='line 1: the header has "participant"'):
        read()


@pytest.mark.parametrize(
    ("cell", "value", "words"),
    [
        ("C5", "#REF!", 'line 5: choice "#REF!" is a spreadsheet\'s error'),
        ("C5", "=C4", "line 5: choice .* never calculated"),
        ("XFD1000000", "x", "stray cell XFD1000000"),
    ],
)
def test_faulty_cells_of_a_workbook(here, cell, value, words):
    TRIALS.to_excel("t.xlsx", index=False)
    book = openpyxl.load_workbook("t.xlsx")
    book.active[cell] = value
    book.save("t.xlsx")
    with pytest.raises(ChoicefitError, match=words):
        read(data__path="t.xlsx")


def test_a_session_that_was_ended_early(clean, here):
    (here / "p4.csv").write_text("started,participant\n0.2,p4\n")
    with pytest.raises(ChoicefitError, match=r"ended early, set data\.min_trials"):
        read(data__path="*.csv")
    for keys in ({"min_trials": 5}, {"exclude_participants": "p4"}):
        dataset = read(data={"path": "*.csv"} | keys)
        assert (digested(dataset.participants), list(dataset.excluded)) == (clean, ["p4"])
    TRIALS.assign(participant="p4").rename(columns={"choice": "pick"}).to_csv("p4.csv")
    with pytest.raises(ChoicefitError, match='No column is named "choice"'):
        read(data={"path": "*.csv", "min_trials": 5})


def test_our_own_tables_read_back_whatever_the_labels(clean, here):
    arms = ["-left", "=1+1", "'@"]
    write_table(here / "trials.csv", TRIALS.assign(choice=np.array(arms)[TRIALS.choice - 1]))
    assert digests(task__arms=arms) == clean


def test_check_shows_trials_beside_the_files_cells(here):
    TRIALS.assign(reward=TRIALS.reward * 50, choice=TRIALS.choice.mask(TRIALS.trial == 9)).to_csv(
        "trials.csv"
    )
    shown = BanditPlanner(study(task__reward_unit=50)).overview(ONE_CORE)
    lines = {
        line.split()[2]: line.split()[3:]
        for line in shown.splitlines()
        if line.startswith("trials.csv")
    }
    choice, reward = TRIALS.iloc[0, 2:]
    assert " ".join(lines["2"]) == f"p1 1 {choice}.0 {50 * reward} chose {choice}; reward {reward}"
    assert lines["10"][-1] == "missed"


def test_a_derived_column_does_not_hide_the_files_own(clean):
    derive = {"reward": {"sum": ["reward", "reward"]}}
    own = own_columns(study(data__derive=derive).file.data)
    assert own.underived_reward.tolist() == pytest.approx(TRIALS.reward.tolist())
    assert own.reward.tolist() == pytest.approx((2 * TRIALS.reward).tolist())
