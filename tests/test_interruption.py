"""A crash costs little."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from choicefit.errors import ChoicefitError
from choicefit.pipeline import fit_jobs, versions
from choicefit.pipeline.bandit_run import BanditRun
from choicefit.pipeline.folders import StudyFolder
from choicefit.pipeline.plan import save_trials
from choicefit.pipeline.prune import prune
from choicefit.pipeline.run import locked
from choicefit.stan.run import run_stan
from helpers import all_tables, command, read, run, simulated_table, stored, study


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


def test_killed_at_five_random_moments(longer, tmp_path):
    shutil.copy("trials.csv", tmp_path)
    run(tmp_path, cores=2)
    (scratch := tmp_path / "scratch").mkdir()
    moments, finished = random.Random(1), {}
    for count in [0, *sorted(moments.sample(range(1, 24), 2)), 24, 36]:
        with start(longer, env=os.environ | {"TMPDIR": str(scratch)}) as process:
            wait_for_fits(longer, process, count)
            time.sleep(moments.uniform(0, 0.2 if count else 1.5))
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == -signal.SIGKILL
        finished = stored(longer) | finished
    run(longer)
    assert all_tables(longer) == all_tables(tmp_path)
    assert stored(longer) == finished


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


def test_a_second_run_is_told_to_wait(longer):
    with start(longer) as first:
        wait_for_fits(longer, first, 1)
        os.killpg(first.pid, signal.SIGSTOP)
        second = run(longer, succeeds=False)
        os.killpg(first.pid, signal.SIGCONT)
        first.communicate()
    assert "another run is working in results/small" in second.stderr
    assert first.returncode == 0


def test_a_job_that_outlives_its_run_stores_nothing_wrong(small, monkeypatch):
    """Killing Snakemake alone leaves its jobs, and the next run rewrites their inputs."""
    old = BanditRun(study())
    old.prepare()

    def next_run_starts(*_):
        simulated_table(["p1", "p2", "p3", "p0"]).to_csv("trials.csv")
        save_trials(read(), old.folder.trials)

    monkeypatch.setattr(fit_jobs, "count_fits", next_run_starts)
    with pytest.raises(ChoicefitError, match="a newer run"):
        fit_jobs.fit_batch(old.folder, "tempered", "1")
    assert not stored(small)


def test_a_job_refuses_stan_that_was_edited_after_planning(small, monkeypatch):
    planned = BanditRun(study())
    planned.prepare()
    monkeypatch.setattr(versions, "source_text", lambda _: "edited")
    monkeypatch.setattr(versions, "own_version", versions.own_version.__wrapped__)
    with pytest.raises(ChoicefitError, match="changed during the run"):
        fit_jobs.fit_batch(planned.folder, "tempered", "1")
    assert not stored(small)


@pytest.mark.parametrize("written", ["x\\n1.2", "x\\n1.25\\n"])
def test_output_cut_short_is_a_fault_of_the_machine(tmp_path, written):
    (stand_in := tmp_path / "stan").write_text(f"#!/bin/sh\nprintf '{written}' > out.csv\n")
    stand_in.chmod(0o755)
    with pytest.raises(OSError, match="cut short"):
        run_stan(stand_in, ["sample"], {})


def test_prune_waits_for_a_run(here):
    lock = locked(StudyFolder(here / "results/busy"))
    with pytest.raises(ChoicefitError, match="another run"):
        prune()
    lock.release()


def test_failed_writes_are_not_stored_as_failed_fits(longer):
    """A limit on the size of files makes writes fail part of the way, as a full disk does."""
    limit = (30_000, 30_000)
    with start(
        longer, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    ) as process:
        process.communicate()
    assert process.returncode != 0
    assert not stored(longer)
    assert "all 36 fits are ok" in run(longer, cores=2).stdout
