"""One process's share of a run, and how many of them a machine is given."""

import math
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import orjson

from choicefit.files import to_json, write_whole
from choicefit.jobs.work import Work


@dataclass(frozen=True)
class Job:
    name: str
    function: str
    """As "module:function". It is called with the Work, and then `arguments`."""
    needs: Sequence[str] = ()
    """The jobs that must end first."""
    arguments: Sequence[Any] = ()
    fits: int = 0
    """A job with any is a batch. Only batches go to a cluster, and need the next two."""
    seconds: float = 0
    megabytes: int = 0

    @classmethod
    def read(cls, work: Work) -> Self:
        return cls(**orjson.loads(work.instructions.read_bytes()))

    def write(self, work: Work) -> None:
        write_whole(work.of_job(self.name).instructions, to_json(self))

    def run(self, work: Work) -> None:
        pkgutil.resolve_name(self.function)(work.of_job(self.name), *self.arguments)

    @property
    def rule(self) -> str:
        """In the Snakefile."""
        return "fit" if self.fits else "step"


def names(jobs: Sequence[Job]) -> list[str]:
    return [job.name for job in jobs]


@dataclass(frozen=True)
class Machine:
    workers: int
    is_cluster: bool = False

    def job_count(self, seconds: float) -> int:
        """As many as keep every worker busy to the end. A job spends 1 to 30 s on starting."""
        shortest, longest = (60, 600) if self.is_cluster else (1, 90)
        rounds = math.ceil(seconds / (longest * self.workers))
        return min(rounds * self.workers, math.ceil(seconds / shortest))

    def batches[Item](self, seconds: Mapping[Item, float]) -> list[list[Item]]:
        """Of about equal length, each in the original order so that progress is even."""
        count = min(self.job_count(sum(seconds.values())), len(seconds))
        batch_of = {}
        for rank, item in enumerate(sorted(seconds, key=lambda item: -seconds[item])):
            lap, seat = divmod(rank, count)
            batch_of[item] = count - 1 - seat if lap % 2 else seat
        batches: list[list[Item]] = [[] for _ in range(count)]
        for item in seconds:
            batches[batch_of[item]].append(item)
        return batches
