"""A crash costs little."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from choicefit import versions
from choicefit.errors import ChoicefitError
from choicefit.pipeline.prune import prune
from choicefit.pipeline.run import Run
from choicefit.stan.process import StuckError, finished
from choicefit.stan.run import run_stan
from helpers import (
    CLI,
    all_tables,
    command,
    launch,
    planned,
    run,
    save_study,
    simulated_table,
    stored,
    table,
)


@pytest.fixture
def longer(here, program):
    simulated_table([f"p{n}" for n in range(12)]).to_csv("trials.csv", index=False)
    return here


def start(folder, **options):
    return subprocess.Popen(
        command(folder, cores=2),
        start_new_session=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def wait_for_fits(folder, process, count):
    while len(stored(folder)) < count and process.poll() is None:
        time.sleep(0.01)


def survivors(session):
    found = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == session and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process.cmdline())
    return found


def kill_after(folder, scratch, has_waited):
    with start(folder, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while process.poll() is None and not has_waited():
            time.sleep(0.0002)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    return process.returncode


def test_killed_in_each_stage(small, tmp_path):
    """Among the tempered fits, among the posterior ones, and in the report."""
    shutil.copy("trials.csv", tmp_path)
    run(tmp_path)
    finished = {}
    for has_waited in (
        lambda: len(stored(small)) >= 3,
        lambda: len(stored(small)) >= 13,  # six searches, and their fits
        lambda: any(small.glob("results/.work/*/*/results/figures")),
    ):
        assert kill_after(small, tmp_path, has_waited) == -signal.SIGKILL
        finished = stored(small) | finished
    launch(small, cores=2)
    assert all_tables(small) == all_tables(tmp_path)
    assert stored(small) == finished


@pytest.mark.slow
def test_killed_at_twenty_random_moments(longer, tmp_path):
    """Each time from a finished run of another seed. A third are aimed at publishing."""
    shutil.copy("trials.csv", tmp_path)
    started = time.monotonic()
    launch(tmp_path, cores=2)
    length, moments = time.monotonic() - started, random.Random(1)
    run(longer, seed=2)
    (longer / "results/small/mine.txt").write_text("mine")
    old, new, aside = all_tables(longer), all_tables(tmp_path), longer / "results/.small.aside"
    saved, in_publishing = shutil.copytree(longer / "results", tmp_path / "saved"), 0
    for number in range(20):
        shutil.rmtree(longer / "results")
        shutil.copytree(saved, longer / "results")
        deadline, delay = time.monotonic() + moments.uniform(0, length), moments.uniform(0, 0.004)

        def has_waited(number=number, deadline=deadline, delay=delay):
            if number % 3:
                return time.monotonic() > deadline
            return aside.exists() and not time.sleep(delay)

        kill_after(longer, tmp_path, has_waited)
        in_publishing += aside.exists()
        assert all_tables(longer) in (old, new)
        launch(longer, cores=2)
        assert (all_tables(longer), all_tables(longer, "small/.previous")) == (new, old)
        assert (longer / "results/small/mine.txt").read_text() == "mine"
    print(f"{in_publishing} kills fell within publishing")
    assert in_publishing >= 3


@pytest.mark.parametrize("seconds", [0.15, 0.6])
def test_ctrl_c_during_start_up(longer, seconds):
    arguments = [*CLI, "--configfile", save_study(longer)]
    with subprocess.Popen(arguments, start_new_session=True, stderr=subprocess.PIPE) as process:
        while sum(psutil.Process(process.pid).cpu_times()) < seconds:
            time.sleep(0.005)
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode != 0


@pytest.mark.parametrize(
    ("send", "stop"),
    [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGTERM), (os.kill, signal.SIGTERM)],
)
def test_a_signal_leaves_no_process_and_no_temporary_file(longer, tmp_path, send, stop):
    (scratch := tmp_path / "scratch").mkdir()
    with start(longer, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        wait_for_fits(longer, process, 2)
        assert list(scratch.iterdir())
        send(process.pid, stop)
        process.wait()
        assert survivors(process.pid) == []
        shown = process.stderr.read()
    assert process.returncode != 0
    assert "the same command carries on" in shown
    assert "Traceback" not in shown
    assert list(scratch.iterdir()) == list(longer.rglob("*.partial")) == []
    assert len(stored(longer)) < 24


@pytest.fixture
def started(small):
    with closing(Run(planned(save_study(small)))) as first:
        first.start()
        yield first


def test_a_second_run_is_told_to_wait(small, started):
    assert "another run is working in results/small" in launch(small, succeeds=False).stderr
    for job in started.plan.jobs:
        job.run(started.work)
    started.finish()
    assert len(table(small, "fits")) == 6


def test_a_job_that_outlives_its_run_stores_nothing_wrong(small, started):
    """Killing Snakemake alone leaves its jobs, and the next run may have other data."""
    started.close()
    simulated_table(["p0", "p1", "p2", "p3"]).to_csv("trials.csv")
    with closing(Run(planned("study.yaml"))) as second:
        second.start()
        with pytest.raises(FileNotFoundError):
            next(job for job in started.plan.jobs if job.fits).run(started.work)
    assert not stored(small)


def test_a_job_refuses_stan_that_was_edited_after_planning(small, started, monkeypatch):
    monkeypatch.setattr(versions, "source_text", lambda _: "edited")
    monkeypatch.setattr(versions, "own_version", versions.own_version.__wrapped__)
    with pytest.raises(ChoicefitError, match="changed during the run"):
        next(job for job in started.plan.jobs if job.fits).run(started.work)
    assert not stored(small)


def test_a_climb_that_loops_for_ever_is_given_up(tmp_path):
    with pytest.raises(StuckError):
        finished(["sh", "-c", "echo started; while :; do :; done"], tmp_path, patience=0.2)
    talking = "import time\nwhile time.process_time() < 1: print(sum(range(10**5)), flush=True)"
    for slow_but_alive in (["sleep", "0.6"], [sys.executable, "-c", talking]):
        assert finished(slow_but_alive, tmp_path, patience=0.3).returncode == 0


@pytest.mark.parametrize("written", ["x\\n1.2", "x\\n1.25\\n"])
def test_output_cut_short_is_a_fault_of_the_machine(tmp_path, written):
    (stand_in := tmp_path / "stan").write_text(f"#!/bin/sh\nprintf '{written}' > out.csv\n")
    stand_in.chmod(0o755)
    with pytest.raises(OSError, match="cut short"):
        run_stan(stand_in, ["sample"], {})


def test_prune_waits_for_a_run(started):
    with pytest.raises(ChoicefitError, match="another run"):
        prune()


def test_failed_writes_are_not_stored_as_failed_fits(small):
    """A limit on the size of files makes writes fail part of the way, as a full disk does."""
    limit = (30_000, 30_000)
    with start(
        small, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    ) as process:
        shown = process.communicate()[1]
    assert process.returncode != 0
    assert shown.splitlines()[-1].startswith("Error: ")
    assert not any(b"status" in path.read_bytes() for path in stored(small))  # a search may fit
    assert "all 9 fits are ok" in run(small).stdout
