"""Write the commented study file that `init` leaves."""

import json
import os
import re
import shlex
import textwrap
from functools import partial
from pathlib import Path

import jinja2

from choicefit.errors import ChoicefitError, DataError
from choicefit.files import IS_INSTALLED, RESULTS, STUDY_FILE
from choicefit.kinds.bandit.starter.guess import Guess, guess
from choicefit.kinds.bandit.starter.task import simulated_example, task_study
from choicefit.kinds.bandit.study.checked import load_study
from choicefit.kinds.bandit.trials.study_data import study_dataset
from choicefit.reading.sources import trial_files
from choicefit.report.text import page
from choicefit.study.common import Source
from choicefit.words import counted, listed


def write_study_file(path: Path, patterns: list[str], resets: str | None, encoding: str) -> str:
    """Returns what to tell the user."""
    _refuse_to_replace(path)
    found, unread = Guess(), ""
    try:
        found = guess(trial_files(Source(path=patterns)), encoding) if patterns else found
    except DataError as error:
        unread = str(error)
    template = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    template.filters["yaml"] = lambda value: json.dumps(value, ensure_ascii=False)
    render = partial(
        template.from_string(
            Path(__file__).with_name("study.yaml.jinja").read_text("utf-8")
        ).render,
        name=_new_name(path, _shared_part(patterns)),
        paths=patterns or ["trials.csv"],
        counts_from_one=found.arms == [str(arm + 1) for arm in range(len(found.arms))],
        found=found,
        resets=resets,
        encoding=encoding,
    )
    path.write_text(render(open_lines=[]), encoding="utf-8")
    if not patterns:
        return f"Wrote {path}. Fill in data and task. {_next_step(path)}"
    open_columns = [f"data.columns.{ours}: {why}." for ours, why in found.open.items()]
    if still_open := unread or "\n".join(open_columns) or _objection(path):
        lines = [
            part for line in page([still_open]).splitlines() for part in textwrap.wrap(line, 96)
        ]
        path.write_text(render(open_lines=lines), encoding="utf-8")
        return page([f"Wrote {path}, with this to FILL IN:", still_open, _next_step(path)])
    columns = [f"{ours} is {header!r}" for ours, header in found.columns.items() if header]
    lines = [
        f"Wrote {path}.",
        f"- columns: {', '.join(columns)}",
        f"- {counted(len(found.arms), 'arm')}: {listed(list(map(repr, found.arms)))}",
        f"- reward_unit: {found.reward_unit:g}, and values start at {found.middle:g} in those "
        "units",
    ]
    if not found.columns["participant"]:
        lines.append("- no column is an id, so each file is one person")
    return page(["\n".join([*lines, _next_step(path)])])


def write_task(path: Path, task: str, patterns: list[str], encoding: str) -> str:
    """Without files of trials, it is a study of the task's simulated example."""
    _refuse_to_replace(path)
    data: dict[str, object] = {"path": patterns} | (
        {} if encoding == "utf-8" else {"encoding": encoding}
    )
    wrote, source = f"Wrote {path}", _shared_part(patterns)
    if not patterns:
        _refuse_to_replace(source := Path(f"simulated_{task}.csv"))
        print("Simulating the example. Its learner is compiled first, which takes a minute once.")
        from choicefit.tables import write_table  # brings pandas

        write_table(source, simulated_example(task)[0])
        data = {"path": str(source), "simulated": True}
        wrote = f"{wrote}, for the SIMULATED people in {source}"
    path.write_text(task_study(task, _new_name(path, source), data), encoding="utf-8")
    if objection := _objection(path):
        return page([f"{wrote}. Edit it to match your files:", objection, _next_step(path)])
    return page([f"{wrote}.\n{_next_step(path)}"])


def _refuse_to_replace(path: Path) -> None:
    if path.exists():
        advice = "Name another with --configfile" if path.suffix != ".csv" else "Move it first"
        raise ChoicefitError(f"{path} exists, and is left as it is. {advice}.")


def _next_step(path: Path) -> str:
    tool = "choicefit" if IS_INSTALLED else "./run"
    return f"Then run: {tool} check --configfile {shlex.quote(str(path))}"


def _objection(path: Path) -> str:
    """What would stop a run of the study as it stands."""
    try:
        study_dataset(load_study(path))
    except ChoicefitError as error:
        return str(error)
    return ""


def _shared_part(patterns: list[str]) -> Path | None:
    """The one file, or the folder of several."""
    if len(patterns) == 1 and Path(patterns[0]).is_file():
        return Path(patterns[0])
    folders = {Path(re.split(r"[*?\[]", pattern)[0] + "x").parent for pattern in patterns}
    return (
        folder if len(folders) == 1 and (folder := folders.pop()).name not in ("", "..") else None
    )


def _new_name(study_file: Path, data: Path | None) -> str:
    """With its folders, so that exp1/trials.csv and exp2/trials.csv get results of their own."""
    source = data if study_file == STUDY_FILE else study_file
    if source is None:
        wanted = "my_study"
    else:
        parts = Path(os.path.relpath(source)).with_suffix("").parts
        wanted = "_".join(parts[-2:] if ".." in parts else parts)
    name = base = re.sub(r"\W+", "_", wanted)[-56:].strip("_") or "my_study"
    number = 1
    while (RESULTS / name).exists():
        number += 1
        name = f"{base}_{number}"
    return name
