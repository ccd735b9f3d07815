"""A run starts no more processes, and imports no more, than it needs."""

import subprocess
import sys

import pytest

from choicefit.jobs.compiling import compile_jobs
from choicefit.jobs.job import Job, Machine, names
from choicefit.pipeline.sharing import processes
from choicefit.stan.build import Program
from helpers import CLI, run, save_study, table


def jobs_of(seconds):
    return [
        *compile_jobs([Program("new", "// never compiled")], Machine(1)),
        Job("tempered-1", "", ["compile-1"], fits=2, seconds=seconds / 2),
        Job("tempered-2", "", ["compile-1"], fits=3, seconds=seconds / 2),
        Job("report", "", ["tempered-1", "tempered-2"]),
    ]


@pytest.mark.parametrize(("seconds", "workers"), [(4, 8), (4000, 1)])
def test_a_short_run_or_one_core_has_one_process(seconds, workers):
    compiling, whole = processes(jobs_of(seconds), Machine(workers))
    assert (compiling.name, whole.needs, whole.fits) == ("compile-1", ["compile-1"], 5)
    assert [job["name"] for job in whole.arguments[0]] == names(jobs_of(seconds))[1:]


@pytest.mark.parametrize(("seconds", "machine"), [(60, Machine(2)), (4, Machine(1, True))])
def test_longer_runs_and_clusters_keep_their_jobs(seconds, machine):
    assert processes(jobs_of(seconds), machine) == jobs_of(seconds)


def imports_and_output(*arguments):
    command = [sys.executable, "-X", "importtime", *CLI[1:], *arguments, "--configfile=study.yaml"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.split("|")[-1].strip() for line in done.stderr.splitlines()}, done.stdout


def test_what_needs_no_job_is_answered_without_snakemake(small):
    summary = run(small).stdout
    imported, shown = imports_and_output("--cores", "2")
    assert shown == summary
    assert not imported & {"snakemake", "scipy", "matplotlib"}
    imported, shown = imports_and_output("check")
    assert "3 participants" in shown
    assert "snakemake" not in imported

    save_study(small, data__exclude_participants="p2")
    assert "snakemake" in imports_and_output()[0]
    assert set(table(small, "fits").participant) == {"p1", "p3"}
