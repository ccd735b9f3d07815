"""The study file's reference page, generated from its schema so that it cannot drift."""

import pkgutil
from pathlib import Path

from choicefit.jobs.kind import kinds
from choicefit.kinds.bandit import catalogue

_INTRODUCTION = """\
# The study file

<!-- Generated from the schemas by `./run reference`. -->

A study file is UTF-8 YAML, passed as `./run --configfile my.yaml`. `./run init` writes one. Or
start from [config/config.yaml](../config/config.yaml), or from
[config/zorowitz2023.yaml](../config/zorowitz2023.yaml), which maps a lab's own columns.

- It is complete in itself, and inherits nothing from `config/config.yaml`.
- Paths are relative to the working directory.
- Unknown and repeated keys are errors. Messages count list entries from 1, as in `models[2]`.
- It has at most 30 levels and 200,000 values, with its aliases written out.
- Ids and labels stay as typed: `007` and `no` need no quotation marks.
- `--config seed=2 name=second_seed` replaces top-level keys for one run.
"""


def write_reference(path: Path) -> None:
    path.write_text(reference_page(), encoding="utf-8")
    path.with_name("models.md").write_text(catalogue.page(), encoding="utf-8")


def reference_page() -> str:
    parts = [part for kind in kinds().values() for part in pkgutil.resolve_name(kind.reference)()]
    return "\n".join([_INTRODUCTION, *parts])
