"""A kind of study that stores no fits: its jobs start from checked frames, and write tables."""

import sys
from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import orjson
import pandas as pd

from choicefit.files import write_whole
from choicefit.fitting.records import Record
from choicefit.pipeline.folders import StudyFolder
from choicefit.pipeline.run import Run
from choicefit.pipeline.versions import versions
from choicefit.report.text import bullets, page, title, where_files_are
from choicefit.study.common import NamedStudy
from choicefit.tables import write_table
from choicefit.trials.sources import checksum

if TYPE_CHECKING:
    from choicefit.report.document import Report


class AnalysisPlan[Study: NamedStudy](Record):
    versions: dict[str, str]
    study: Study
    data_sha256: dict[str, str]

    @classmethod
    def read(cls, folder: StudyFolder) -> Self:
        return cls.model_validate_json(folder.plan.read_bytes())


@dataclass(frozen=True)
class Input:
    frames: dict[str, pd.DataFrame]
    files: list[Path]
    facts: list[str]
    """What was read, in words."""


class AnalysisRun[Study: NamedStudy](Run):
    steps: ClassVar[tuple[str, ...]]
    """Whose tables it writes."""

    def __init__(self, study: Study) -> None:
        super().__init__(study.name)
        self.study = study

    @abstractmethod
    def _read(self) -> Input: ...

    @cached_property
    def input(self) -> Input:
        return self._read()

    def overview(self) -> str:
        return page([f"{title(self.study)}\n{bullets(self.input.facts)}"])

    def planned(self) -> list[Path]:
        self.prepare()
        return [self.folder.plan]

    def reported(self) -> list[Path]:
        return [*self.planned(), *self.folder.tables(*self.steps)]

    def announce(self) -> None:
        if self.is_stale:
            print(self.overview(), end="\n\n", file=sys.stderr)

    def _plan(self) -> bytes:
        sums = {str(path): checksum(path) for path in self.input.files}
        plan = {
            "versions": versions(),
            "study": self.study.model_dump(mode="json"),
            "data_sha256": sums,
        }
        return orjson.dumps(plan, option=orjson.OPT_INDENT_2)

    def _write_inputs(self) -> None:
        for name, frame in self.input.frames.items():
            frame.to_parquet(self.folder.frame(name))


def write_tables(folder: StudyFolder, tables: Mapping[str, pd.DataFrame]) -> None:
    for name, table in tables.items():
        write_table(folder.table(name), table)


def finish(
    folder: StudyFolder, study: NamedStudy, report: "Report", in_terminal: Collection[str]
) -> None:
    from choicefit.report.document import as_text, write_report  # brings matplotlib

    write_report(report, folder)
    text = page([title(study), *as_text(report, in_terminal), where_files_are(folder.path)])
    write_whole(folder.summary, f"\n{text}\n".encode())
    write_whole(folder.record, folder.plan.read_bytes())  # last: it says that the rest is whole
