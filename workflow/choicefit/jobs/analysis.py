"""A kind of study that stores no fits: its jobs start from checked frames, and write tables."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import orjson
import pandas as pd

from choicefit.files import checksum, write_whole
from choicefit.fitting.records import Record
from choicefit.jobs.job import Machine
from choicefit.jobs.kind import Planner
from choicefit.jobs.work import Work
from choicefit.report.text import bullets, page, title, where_files_are
from choicefit.study.common import NamedStudy
from choicefit.study.validation import validated
from choicefit.versions import versions

if TYPE_CHECKING:
    from choicefit.report.document import Report


class AnalysisPlan[Study: NamedStudy](Record):
    versions: dict[str, str]
    study: Study
    data_sha256: dict[str, str]

    @classmethod
    def read(cls, work: Work) -> Self:
        return cls.model_validate_json(work.record.read_bytes())


@dataclass(frozen=True)
class Input:
    frames: dict[str, pd.DataFrame]
    files: list[Path]
    facts: list[str]
    """What was read, in words."""


class AnalysisPlanner[Study: NamedStudy](Planner):
    schema: type[Study]
    file: Study

    def __init__(self, file: Study) -> None:
        self.file = file

    @classmethod
    def of(cls, keys: Mapping[str, object], origin: str) -> Self:
        return cls(validated(cls.schema, keys, origin))

    @abstractmethod
    def _read(self) -> Input: ...

    @cached_property
    def input(self) -> Input:
        return self._read()

    def overview(self, machine: Machine) -> str:
        return page([f"{title(self.file)}\n{bullets(self.input.facts)}"])

    def announcement(self, parts: Collection[str], machine: Machine) -> str:
        return self.overview(machine)

    def record(self) -> bytes:
        plan = {
            "versions": versions(),
            "study": self.file.model_dump(mode="json"),
            "data_sha256": {str(path): checksum(path) for path in self.input.files},
        }
        return orjson.dumps(plan, option=orjson.OPT_INDENT_2)

    def write_inputs(self, work: Work, parts: Collection[str]) -> None:
        for name, frame in self.input.frames.items():
            frame.to_parquet(work.input(f"{name}.parquet"))


def read_frame(work: Work, name: str) -> pd.DataFrame:
    return pd.read_parquet(work.input(f"{name}.parquet"))


def write_documents(
    work: Work, study: NamedStudy, report: "Report", in_terminal: Collection[str]
) -> None:
    """The report, and a summary of the sections named."""
    from choicefit.report.document import as_text, write_report  # brings matplotlib

    write_report(report, work.results)
    text = page([title(study), *as_text(report, in_terminal), where_files_are(study)])
    write_whole(work.summary, f"\n{text}\n".encode())
