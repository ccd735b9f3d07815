"""Run a study, or simulate people, from Python. A fit goes through the command line's workflow."""

import codecs
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import orjson
import pandas as pd
import yaml

from choicefit.errors import CALLER_VARIABLE, ChoicefitError, DataError, StudyError
from choicefit.files import OVERRIDES_VARIABLE, RESULTS, to_json, write_whole
from choicefit.jobs.kind import every_target
from choicefit.results import Results
from choicefit.study.common import NamedStudy
from choicefit.study.validation import validated
from choicefit.study.yaml_file import parse_keys, read_keys
from choicefit.words import suggestion

StudyKeys = str | PathLike[str] | Mapping[str, Any]
_GIVEN = RESULTS / ".given"
"""Has the studies and the data frames that came from Python."""
_SIMULATED_FROM = "choicefit_from"
_OF_A_FILE = (
    "path",
    "sha256",
    "encoding",
    "sheet",
    "decimal",
    "header",
    "participant_from_file_name",
)


def fit(
    study: StudyKeys,
    data: pd.DataFrame | None = None,
    folder: str | PathLike[str] = ".",
    target: str | None = None,
    cores: int | None = None,
) -> Results:
    """Run a study, and return its results. See docs/python.md.

    `study` is a study file or its keys, and `data` stands in for the files in data.path. The
    study's own paths start from `folder`, where `results/` goes.
    """
    keys, where = _keys_of(study), Path(folder).absolute()
    name = validated(_Named, {"name": keys["name"]} if "name" in keys else {}, "the study").name
    targets = ["all", *every_target()]
    if target not in (None, *targets):
        raise StudyError(f'"{target}" is not a target. {suggestion(str(target), targets)}')
    if cores is not None and not (isinstance(cores, Integral) and cores > 0):
        raise StudyError(f"cores must be a whole number above 0, and not {cores!r}.")
    if isinstance(study, Mapping):
        path = where / _GIVEN / f"{name}.yaml"
        write_whole(path, yaml.safe_dump(keys, sort_keys=False, allow_unicode=True).encode())
    else:
        path = Path(study).absolute()
    overrides = {} if data is None else _with_frame(keys, data, _GIVEN / f"{name}.csv", where)
    limit: list[str] = [f"--cores={cores}"] if cores else []
    _run([target or "all", *limit, "--configfile", str(path)], where, overrides)
    return Results.of_finished(where / RESULTS / name)


def simulate(
    study: StudyKeys,
    parameters: pd.DataFrame | Mapping[str, float | Sequence[float]],
    model: str | None = None,
    people: int | None = None,
    data: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Simulated trials, which `fit` takes as its data. See docs/python.md.

    `parameters` has each free parameter's value in model units: one, or one for each person.
    """
    from choicefit.kinds.bandit.simulation.people import simulate_study

    keys = _keys_of(study)
    with tempfile.TemporaryDirectory(prefix="choicefit-") as scratch:
        if data is not None:
            keys |= _with_frame(keys, data, Path(scratch, "data.csv"), Path())
        table = simulate_study(keys, dict(parameters), model, people)
    table.attrs[_SIMULATED_FROM] = _stated(keys)
    return table


class _Named(NamedStudy):
    @property
    def is_simulated(self) -> bool:
        return False


def _keys_of(study: StudyKeys) -> dict[str, Any]:
    if not isinstance(study, Mapping):
        return read_keys(Path(study))

    def plain(value: Any) -> Any:
        return os.fspath(value) if isinstance(value, PathLike) else value.tolist()

    try:
        options = orjson.OPT_NON_STR_KEYS
        keys = orjson.loads(orjson.dumps(dict(study), default=plain, option=options))
    except TypeError as error:
        raise StudyError(
            f"the study can hold only text, numbers, lists and dicts: {error}"
        ) from None
    return parse_keys(yaml.safe_dump(keys, sort_keys=False), "the study")


def _with_frame(
    keys: Mapping[str, Any], data: pd.DataFrame, path: Path, where: Path
) -> dict[str, Any]:
    """Saves it, and returns the top-level keys that then change."""
    if not isinstance(data, pd.DataFrame):
        raise DataError("data must be a DataFrame. Name a file in the study's data.path.")
    write_whole(where / path, data.to_csv(index=any(data.index.names)).encode())
    changes = {"data": _reading(_stated(keys), data) | {"path": str(path)}}
    if "data" not in keys and isinstance(task := keys.get("task"), dict):
        changes["task"] = {
            key: each for key, each in task.items() if key not in ("trials", "blocks")
        }
    return changes


def _stated(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Those under `data` that can apply to a frame."""
    return {key: each for key, each in (keys.get("data") or {}).items() if key not in _OF_A_FILE}


def _reading(stated: dict[str, Any], data: pd.DataFrame) -> dict[str, Any]:
    """A simulated table has its own columns, and the keys that shaped it have done their work."""
    if not (own := data.attrs.get("choicefit")):
        ids = data.get("participant", pd.Series([""])).astype(str)
        if len(ids) and ids.str.fullmatch(r"simulated\d+").all() and not stated.get("simulated"):
            raise DataError(
                "these trials look simulated, but lack the attrs that say so and how to read them. "
                "A merge drops them: copy them over, or else set data.simulated to true."
            )
        return stated
    new = _changed(stated, data.attrs.get(_SIMULATED_FROM, {}) | {"confirmed": None})
    columns = own["columns"] | (new.get("columns") or {})
    return {**own, **new, "columns": columns, "simulated": True}


def _changed(now: Mapping[str, Any], then: Mapping[str, Any]) -> dict[str, Any]:
    """Column by column, so that a new rule does not bring an old one back."""
    changed = {key: each for key, each in now.items() if key not in then or each != then[key]}
    for key, each in changed.items():
        if isinstance(each, dict) and isinstance(old := then.get(key), dict):
            changed[key] = {name: rule for name, rule in each.items() if rule != old.get(name, ...)}
    return changed


def _run(arguments: list[str], folder: Path, overrides: Mapping[str, Any]) -> None:
    with tempfile.TemporaryDirectory(prefix="choicefit-") as scratch:
        fault = Path(scratch, "fault")
        paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
        variables = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            OVERRIDES_VARIABLE: to_json(overrides).decode(),
            CALLER_VARIABLE: str(fault),
        }
        variables.pop("MPLBACKEND", None)  # a notebook's own
        with _process(
            [sys.executable, "-P", "-m", "choicefit.cli", *arguments], folder, variables
        ) as process:
            said = _relayed(process)
        if process.returncode:
            kind, _, words = (
                fault.read_text("utf-8") if fault.exists() else f"\n{said[-2000:]}"
            ).partition("\n")
            raise {"StudyError": StudyError, "DataError": DataError}.get(kind, ChoicefitError)(
                words
            )


@contextmanager
def _process(
    command: list[str], folder: Path, variables: Mapping[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """In a session of its own, so that an interrupt reaches it once, and through us."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            yield process
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGINT)
            _relayed(process)
            process.wait()
            raise


def _relayed(process: subprocess.Popen[bytes]) -> str:
    """A notebook shows only what goes through sys.stdout."""
    assert process.stdout
    decoder, parts = codecs.getincrementaldecoder("utf-8")("replace"), []
    while chunk := os.read(process.stdout.fileno(), 4096):
        parts.append(decoder.decode(chunk).replace("\033[K", " "))
        print(parts[-1], end="", flush=True)
    return "".join(parts)
