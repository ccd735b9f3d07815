"""What a folder in kinds/ declares. The pipeline knows a kind of study only through this."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from choicefit.jobs.job import Job, Machine
from choicefit.jobs.work import Work

if TYPE_CHECKING:
    from choicefit.study.common import NamedStudy


@dataclass(frozen=True)
class Kind:
    """The KIND of a folder's __init__.py. Every cluster job imports it, so code is only named."""

    name: str
    """As in the study file's `kind`."""
    planner: str
    """Its Planner, as "module:class"."""
    reference: str
    """A function that returns its part of docs/study-file.md."""
    targets: tuple[str, ...] = ()
    """Those that it adds to `all`."""


class Planner(ABC):
    """A checked study of one kind. Only write_inputs writes anything."""

    file: "NamedStudy"

    @classmethod
    @abstractmethod
    def of(cls, keys: Mapping[str, object], origin: str) -> Self:
        """`origin` names the study file in messages."""

    @abstractmethod
    def overview(self, machine: Machine) -> str:
        """What `check` prints."""

    @abstractmethod
    def record(self) -> bytes:
        """Everything that decides the results, as JSON with the keys study and data_sha256."""

    def parts(self, targets: Collection[str]) -> set[str]:
        """The parts of the results that these targets ask for."""
        return {"all"}

    @abstractmethod
    def jobs(self, parts: Collection[str], machine: Machine) -> list[Job]:
        """Each after those that it needs. Together they write the results, with summary.txt."""

    @abstractmethod
    def announcement(self, parts: Collection[str], machine: Machine) -> str:
        """What the user is told before the first job."""

    @abstractmethod
    def write_inputs(self, work: Work, parts: Collection[str]) -> None:
        """What the jobs start from, beside the record."""


def kinds() -> dict[str, Kind]:
    package = importlib.import_module("choicefit.kinds")
    folders = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    found = [importlib.import_module(folder.name).KIND for folder in folders]
    return {kind.name: kind for kind in found}


def kind_named_in(study: Mapping[str, object]) -> str:
    return str(study.get("kind", "bandit"))


def every_target() -> list[str]:
    """Beside `all`."""
    return sorted({target for kind in kinds().values() for target in kind.targets})
