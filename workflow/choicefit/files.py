"""Where files are, their digests, and files that are either whole or absent."""

import hashlib
import os
import uuid
from collections.abc import Sequence
from pathlib import Path

import orjson

from choicefit.errors import StudyError

_PACKAGE = Path(__file__).resolve().parent
IS_INSTALLED = (_PACKAGE / "_project").is_dir()
PROJECT = _PACKAGE / "_project" if IS_INSTALLED else _PACKAGE.parents[1]
"""Has the Snakefile, the rules and the Stan files: see the wheel in pyproject.toml."""
STUDY_FILE = Path("study.yaml")
"""What `init` writes, and what an installed choicefit runs."""
STUDY_VARIABLE = "CHOICEFIT_STUDY_FILE"
"""How our command line names the study file to the Snakefile."""
OVERRIDES_VARIABLE = "CHOICEFIT_OVERRIDES"
"""How `choicefit.fit` replaces some of its top-level keys, as JSON."""
RESULTS = Path("results")
"""Under the working directory."""


def only_study_file(configfiles: Sequence[Path]) -> Path:
    if len(configfiles) > 1:
        raise StudyError("--configfile takes one study file. Put targets such as check before it.")
    default = STUDY_FILE if IS_INSTALLED else PROJECT / "config/config.yaml"
    return configfiles[0] if configfiles else default


def to_json(value: object) -> bytes:
    # orjson takes contiguous arrays itself, and hands the others to `default`.
    return orjson.dumps(
        value, default=lambda array: array.tolist(), option=orjson.OPT_SERIALIZE_NUMPY
    )


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest(value: object) -> str:
    return sha256(to_json(value))


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """A crash or a full disk leaves the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
