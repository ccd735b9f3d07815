"""The jobs that compile a study's programs, before any fit and never on a cluster's node."""

from collections.abc import Iterable
from dataclasses import astuple
from typing import Any

from choicefit.jobs.job import Job, Machine
from choicefit.jobs.work import Work
from choicefit.stan.build import Program


def compile_jobs(programs: Iterable[Program], machine: Machine) -> list[Job]:
    if machine.is_cluster:
        programs = [variant for program in programs for variant in program.for_any_node()]
    missing = [program for program in dict.fromkeys(programs) if not program.is_compiled]
    return [
        Job(f"compile-{number}", f"{__name__}:compile_program", arguments=astuple(program))
        for number, program in enumerate(missing, 1)
    ]


def is_compiling(job: Job) -> bool:
    return job.function.startswith(__name__)


def compile_program(_work: Work, *fields: Any) -> None:
    program = Program(*fields)
    print(f"Compiled {program.label} to {program.compiled()}.")
