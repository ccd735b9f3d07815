"""Content digests, and files that are either whole or absent."""

import hashlib
import os
import uuid
from pathlib import Path

import orjson

_PACKAGE = Path(__file__).resolve().parent
IS_INSTALLED = (_PACKAGE / "_project").is_dir()
PROJECT = _PACKAGE / "_project" if IS_INSTALLED else _PACKAGE.parents[1]
"""Has the Snakefile, the rules and the Stan files: see the wheel in pyproject.toml."""
STUDY_FILE = Path("study.yaml")
"""What `init` writes, and what an installed choicefit runs."""
PARTIAL_SUFFIX = ".partial"


def to_json(value: object) -> bytes:
    # orjson takes contiguous arrays itself, and hands the others to `default`.
    return orjson.dumps(
        value, default=lambda array: array.tolist(), option=orjson.OPT_SERIALIZE_NUMPY
    )


def digest(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """A crash or a full disk leaves the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(content)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
