"""What would mislead is refused, with its place and a remedy."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest

from choicefit.errors import DataError
from helpers import read, simulated_table

GOOD = "participant,trial,choice,reward\na,1,1,1\na,2,2,0\na,3,3,1\n"
BLOCKS = "participant,block,trial,choice,reward\n"
RUNS_ON = {"task__reset_between_blocks": False}


def refusal(text=None, **changes):
    if text is not None:
        Path("trials.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(DataError) as caught:
        read(**changes)
    return str(caught.value)


def blocks(*pairs):
    return BLOCKS + "".join(f"a,{block},{trial},1,1\n" for block, trial in pairs)


@pytest.mark.parametrize(
    ("text", "changes", "pattern"),
    [
        (GOOD + "a,4,0,1\n", {}, r'trials.csv, line 5: choice "0" is not one of .* task.arms'),
        ("Title\n\n" + GOOD + "\na,4,9,1\n", {}, 'line 8: choice "9"'),
        (GOOD.replace("3,3", "3,0"), {}, "line 4: .* seem to count from 0"),
        (GOOD + "a,4,1,-999\n", {}, "line 5: .* a code for a missing reward"),
        (GOOD.replace("reward", "reward,Block_Nr"), {}, '"Block_Nr" may be the block column'),
        (
            GOOD.replace("reward", "reward,is_forced"),
            {},
            "data.columns.forced, or set that to null",
        ),
        (GOOD + "a,4,1.5,1\n", {}, 'line 5: choice "1.5"'),
        (GOOD + "a,2,1,1\n", {}, r'line 5: participant "a" repeats trial 2 of trials.csv, line 3'),
        (GOOD + "a,2,,\n", {}, "line 5: .* repeats trial 2"),
        (GOOD + "a,4,1,NA\n", {}, "line 5: .* a choice without a reward. Fill it in"),
        (GOOD + "a,4,1\n", {}, "line 5: .* a choice without a reward"),
        (GOOD + "a,4", {}, "line 5: ends before its choice"),
        (GOOD + 'a,4,"1,1\n', {}, "line 5: choice"),
        (GOOD.replace(",", "\t") + "a\t4\t1\t1.250\n", {}, "line 5: .* Set data.decimal"),
        (GOOD + "a,4,1,0.5\n", {"data__decimal": "comma"}, "line 5: .* another decimal mark"),
        (GOOD + "a,4,1,inf\n", {}, 'line 5: reward "inf" is not a number'),
        (GOOD + "a,,1,1\n", {}, 'line 5: trial "" is not a whole number'),
        (GOOD + ",4,1,1\n", {}, 'line 5: participant "" is blank'),
        (GOOD + "b,1,1,1\nb,2,1,1\nb,3,,\n", {}, 'line 5: .*"b" has 2 scored .* data.min_trials'),
        (GOOD + "a,4,1,97\n", {}, "line 5: the largest reward, 97, .*reward_unit to about 100"),
        (GOOD, {"task__reward_unit": 100}, "0.01 times .* task.reward_unit to about 1 "),
        (GOOD.replace(",1\n", ",0\n"), {}, "every reward is 0"),
        (GOOD + "a,4,1,0,5\n", {}, "line 5: has 5 cells, but the header has 4"),
        (GOOD + 'a,4,1,"1,250"\n', {}, "line 5: .* in thousands. Set data.decimal"),
        (GOOD.replace(",", ";") + "a;4;1;1.250\n", {}, "line 5: .* Set data.decimal"),
        (
            GOOD.replace("choice", "resp"),
            {},
            'line 1: the header has .*"resp".* data.columns.choice',
        ),
        (GOOD.replace("reward", "reward,Reward"), {}, 'two columns are named "reward"'),
        (GOOD, {"data__columns": {"forced": "cued"}}, 'No column is named "cued"'),
        (GOOD.replace("reward", "reward,forced") + "a,4,1,1,2\n", {}, 'forced "2" is neither'),
        (GOOD.replace("reward", "reward,x").replace("0\n", '0,"so\n'), {}, "line 3: a quotation"),
        (GOOD.encode("utf-16"), {}, "trials.csv is not utf-8 text.* data.encoding"),
        ("", {}, "trials.csv is empty"),
        (GOOD.splitlines()[0], {}, "there are no trials"),
        (GOOD, {"data__path": "nowhere*.csv"}, "no file matches nowhere"),
        (GOOD, {"data__path": "."}, "is a folder"),
        (GOOD, {"data__sha256": "0" * 64}, "trials.csv has SHA-256"),
        (GOOD, {"data__exclude_participants": "A"}, 'exclude_participants: no row has "A"'),
        (GOOD, {"data__exclude_rows": {"trial": "9"}}, 'data.exclude_rows.trial: no row has "9"'),
        (GOOD, {"data__participant_from_file_name": "sub-{id}"}, "its name does not fit"),
        (GOOD, {"data__min_trials": 9}, "leaves nobody in"),
        (GOOD, {"task__reset_between_blocks": True}, "has no block column"),
        (blocks("11", "12", "21"), {}, "task.reset_between_blocks: is required"),
        (blocks("x1", "y1", "x2", "y2"), RUNS_ON, "do not show which came first"),
        (blocks("21", "22", "11", "12"), RUNS_ON, "not that of their numbers"),
        (blocks("x1", "y2", "x3"), {"task__reset_between_blocks": True}, "returns to an earlier"),
        (blocks("11", " 2", "13"), RUNS_ON, 'line 3: block "" is blank'),
    ],
)
def test_message(here, text, changes, pattern):
    assert re.search(pattern, refusal(text, **changes))


def test_all_problems_are_listed_at_once(here):
    message = refusal(GOOD + "a,4,7,1\na,5,1,\na,1,1,50\nb,1,1,1\n")
    for words in (
        "not one of the arms",
        "without a reward",
        "repeats",
        "min_trials",
        "reward_unit",
    ):
        assert words in message


def test_a_flood_of_problems_is_cut_short(here):
    message = refusal(GOOD + "".join(f"a,{t},{t},1\n" for t in range(4, 104)))
    assert "and 90 more faulty choice values" in message


@pytest.mark.parametrize(
    ("row", "count", "words"),
    [("a,{},1,1\n", 10_000, "10,000 trials"), ("{},1,1,1\n", 20_000, "20,000 participants")],
)
def test_reading_stops_at_a_limit(here, row, count, words):
    text = GOOD.splitlines(True)[0] + "".join(map(row.format, range(2 * count)))
    message = refusal(text.encode() + b"\xff")  # the undecodable end is never reached
    assert f"line {count + 2}: " in message
    assert f"limit of {words}" in message


def test_files_must_share_their_columns(here):
    Path("b.csv").write_text(blocks("11", "12", "13"))
    assert "only one has a block column" in refusal(GOOD, data__path="*.csv")


def test_a_workbook_with_two_sheets_of_trials_needs_one_named(here):
    with pd.ExcelWriter("t.xlsx") as book:
        pd.DataFrame({"notes": [1]}).to_excel(book, sheet_name="about")
        for sheet in ("pilot", "main"):
            simulated_table([sheet]).to_excel(book, sheet_name=sheet)
    assert "has trials in pilot, main. Name one in data.sheet" in refusal(data__path="t.xlsx")
    assert list(read(data={"path": "t.xlsx", "sheet": "main"}).participants) == ["main"]


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet"])
def test_a_file_that_is_not_what_its_name_says(here, name):
    Path(name).write_text(GOOD)
    assert f"{name} cannot be read as" in refusal(data__path=name)


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(404 if "absent" in self.path else 200)
            self.send_header("Content-Length", str(len(GOOD)))
            self.end_headers()
            self.wfile.write(GOOD.encode()[: 40 if self.server.breaks else None])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests, httpd.breaks = 0, False
        httpd.data = {
            "path": f"http://127.0.0.1:{httpd.server_port}/data.csv?raw=1",
            "sha256": hashlib.sha256(GOOD.encode()).hexdigest(),
        }
        threading.Thread(target=httpd.serve_forever).start()
        yield httpd
        httpd.shutdown()


def test_an_address_is_downloaded_once(here, server):
    for _ in range(2):
        assert read(data=server.data).participants["a"].choice.tolist() == [1, 2, 3]
    assert server.requests == 1


def test_a_wrong_checksum_keeps_nothing(here, server):
    assert "is not the file that the study names" in refusal(
        data=server.data | {"sha256": "0" * 64}
    )
    assert not list(Path("data/downloads").iterdir())


def test_a_broken_transfer_keeps_nothing_and_can_be_repeated(here, server):
    assert "404" in refusal(data=server.data | {"path": server.data["path"] + "absent"})
    server.breaks = True
    assert "the download of" in refusal(data=server.data)
    assert not list(Path("data/downloads").iterdir())
    server.breaks = False
    assert list(read(data=server.data).participants) == ["a"]
