"""Write the commented study file that `init` leaves."""

import json
import os
import re
import shlex
from pathlib import Path

import jinja2

from choicefit.errors import ChoicefitError
from choicefit.files import IS_INSTALLED, RESULTS, STUDY_FILE
from choicefit.kinds.bandit.starter.guess import NEEDED, Guess, guess
from choicefit.words import counted, listed


def write_study_file(path: Path, data: Path | None, resets: str | None, encoding: str) -> str:
    """Returns what to tell the user."""
    if path.exists():
        raise ChoicefitError(
            f"{path} exists, and is left as it is. Name another with --configfile."
        )
    found = guess(data, encoding) if data else Guess()
    template = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    template.filters["yaml"] = lambda value: json.dumps(value, ensure_ascii=False)
    text = template.from_string(
        Path(__file__).with_name("study.yaml.jinja").read_text("utf-8")
    ).render(
        name=_new_name(path, data),
        path=str(data or "trials.csv"),
        counts_from_one=found.arms == [str(arm + 1) for arm in range(len(found.arms))],
        found=found,
        needed=NEEDED,
        resets=resets,
        encoding=encoding,
    )
    path.write_text(text, encoding="utf-8")
    check = (
        f"{'choicefit' if IS_INSTALLED else './run'} check --configfile {shlex.quote(str(path))}"
    )
    if not data:
        return f"Wrote {path}. Fill in data and task, and then run: {check}"
    columns = [f"{ours} is {header!r}" for ours, header in found.columns.items() if header]
    lines = [
        f"Wrote {path}. Confirm these guesses in it:",
        f"- columns: {', '.join(columns) or 'none'}",
    ]
    if unknown := [ours for ours in NEEDED if not found.columns[ours]]:
        lines.append(
            f"No column looks like the {' or the '.join(unknown)}, so fill in data.columns and "
            "task."
        )
    else:
        lines.append(f"- {counted(len(found.arms), 'arm')}: {listed(list(map(repr, found.arms)))}")
        lines.append(f"- reward_unit: {found.reward_unit:g}")
    if found.other_columns:
        lines.append(
            f"Unused: {listed(list(map(repr, found.other_columns)), 20)}. If these hold the arms "
            "on offer, a condition or practice trials, see the comments under data."
        )
    if not found.columns["participant"]:
        lines.append("No column looks like an id, so the file's name is used. Is it one person?")
    if found.columns["block"] and not resets:
        lines.append("The file has blocks, so you must also fill in task.reset_between_blocks.")
    return "\n".join([*lines, f"Then run: {check}"])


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
