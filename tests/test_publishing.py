"""A results folder always holds one whole run, and never loses what its user put there."""

import itertools
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import choicefit
from choicefit import cli
from choicefit.errors import ChoicefitError
from choicefit.files import sha256, write_whole
from choicefit.manifest import Manifest
from choicefit.pipeline import swapping
from choicefit.pipeline.prune import prune
from choicefit.pipeline.publishing import publish
from choicefit.pipeline.run import Run
from helpers import (
    CHANCE,
    all_tables,
    contents,
    launch,
    planned,
    run,
    run_file,
    save_study,
    simulated_table,
    stored,
    study_keys,
)

FOLDER = Path("results/study")
QUICK = {"models": [CHANCE]}
MINE = {Path(name): b"mine" for name in ("figures/edited.svg", "pairs.csv", "notes/a/b.txt")}


def files_of(number):
    names = ["record.json", "fits.csv", "figures/a.pdf", f"only_in_{number}.csv"]
    return {Path(name): f"run {number}".encode() for name in names}


def published(number):
    built = Path(f"built{number}")
    for name, content in files_of(number).items():
        write_whole(built / name, content)
    sums = {str(name): sha256(content) for name, content in files_of(number).items()}
    return publish(built, Manifest("study.yaml", ["all"], "", sums), FOLDER)


def visible(folder=FOLDER):
    return {path: content for path, content in contents(folder).items() if str(path)[0] != "."}


def save_mine(folder=FOLDER):
    for name, content in MINE.items():
        write_whole(folder / name, content)


def test_a_users_files_stay_where_they_are(small):
    save_mine(folder := small / "results/small")
    inodes = [path.stat().st_ino for path in (folder, folder / "pairs.csv")]
    for seed in (1, 2, 3):
        run(small, **QUICK, seed=seed)
    assert MINE.items() <= contents(folder).items()
    assert [path.stat().st_ino for path in (folder, folder / "pairs.csv")] == inodes
    assert "pairs" not in choicefit.load(folder)


def test_a_file_that_the_user_edited_or_that_has_one_of_our_names_is_kept(here):
    write_whole(FOLDER / "fits.csv", b"first")
    write_whole(FOLDER / "figures", b"a file")
    assert "kept as results/study/figures.kept" in published(1)[0]
    (FOLDER / "fits.csv").write_text("second")
    (FOLDER / "only_in_1.csv").write_text("third")
    published(2)
    (FOLDER / ".previous/figures/a.pdf").write_text("fourth")
    published(3)
    kept = {"fits.kept.csv": b"first", "fits.kept2.csv": b"second", "only_in_1.kept.csv": b"third"}
    kept["figures.kept"] = b"a file"
    assert visible() == files_of(3) | {Path(name): content for name, content in kept.items()}
    assert visible(FOLDER / ".previous") == files_of(2)
    assert contents(FOLDER / ".previous.kept") == {Path("figures/a.pdf"): b"fourth"}


def test_an_edited_table_is_written_again(small):
    run(small, **QUICK)
    first = all_tables(small)
    (small / "results/small/fits.csv").write_text("edited")
    assert "kept as results/small/fits.kept.csv" in run(small, **QUICK).stderr
    assert all_tables(small) == first | {"fits.kept.csv": b"edited"}


def test_a_folder_that_is_a_link_stays_one(here):
    (here / "disk/study").mkdir(parents=True)
    FOLDER.parent.mkdir()
    FOLDER.symlink_to(here / "disk/study")
    published(1)
    published(2)
    assert FOLDER.is_symlink()
    assert visible(here / "disk/study") == files_of(2)


def test_a_file_saved_during_publishing_is_kept(here):
    published(1)
    with swapping.changed_aside(FOLDER):
        save_mine()
    assert visible() == files_of(1) | MINE


class Crash(BaseException):
    pass


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_crash_at_every_step_of_publishing(here, monkeypatch, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(swapping, "_exchange", swapping._exchange_by_renames)
    steps = [(os, name) for name in ("rename", "replace", "link", "unlink", "mkdir", "rmdir")]
    outcomes = set()
    for crash_at in itertools.count():
        shutil.rmtree("results", ignore_errors=True)
        published(0)
        published(1)
        save_mine()
        calls = itertools.count()

        def crashing(real, calls=calls, crash_at=crash_at):
            def step(*arguments, **options):
                if next(calls) >= crash_at:
                    raise Crash
                return real(*arguments, **options)

            return step

        with monkeypatch.context() as patches:
            for module, name in [*steps, (swapping, "_exchange")]:
                patches.setattr(module, name, crashing(getattr(module, name)))
            try:
                published(2)
                break
            except Crash:
                pass
        if not can_exchange:
            swapping.recover(FOLDER)
        outcomes.add([files_of(1) | MINE, files_of(2) | MINE].index(visible()))
        published(2)
        assert (visible(), visible(FOLDER / ".previous")) == (files_of(2) | MINE, files_of(1))
        assert [path.name for path in FOLDER.parent.iterdir()] == ["study"]
    assert outcomes == {0, 1}


def test_a_folder_belongs_to_one_study_file(small):
    run(small, **QUICK)
    before = contents(small / "results")
    simulated_table(["other"]).to_csv("other.csv")
    for changes in ({"data__path": "other.csv"}, {"seed": 2}):
        refused = run_file(small, save_study(small, "second.yaml", **QUICK, **changes))
        assert refused.returncode == 1
        assert "results/small holds the results of study.yaml" in refused.stderr
    assert run_file(small, save_study(small, "copy.yaml", **QUICK)).returncode == 0
    assert contents(small / "results") == before

    (small / "study.yaml").unlink()
    other = save_study(small, "other.yaml", **QUICK, data__path="other.csv")
    assert run_file(small, other).returncode == 1
    assert run_file(small, "second.yaml").returncode == 0  # as if renamed, and then edited


def test_a_copy_does_not_take_the_folder_over_but_a_renamed_file_does(small):
    run(small, **QUICK)
    (small / "results/small/report.html").unlink()
    assert run_file(small, save_study(small, "copy.yaml", **QUICK)).returncode == 0
    edited = run_file(small, save_study(small, "copy.yaml", **QUICK, seed=2))
    assert "holds the results of study.yaml" in edited.stderr

    Path("study.yaml").rename("first.yaml")
    assert run_file(small, "first.yaml").returncode == 0
    assert "holds the results of first.yaml" in run(small, **QUICK, seed=2, succeeds=False).stderr


def test_a_folder_that_was_copied_without_its_hidden_files_is_left_alone(small):
    run(small, **QUICK)
    for hidden in small.glob("results/small/.*"):
        hidden.unlink()
    before = contents(small / "results")
    assert ".manifest.json is missing" in run(small, **QUICK, seed=2, succeeds=False).stderr
    with pytest.raises(ChoicefitError, match="missing or damaged, so nothing was dropped"):
        prune()
    assert contents(small / "results") == before


def test_saving_the_trials_again_keeps_every_table_and_the_run_before(small):
    run(small, **QUICK, seed=2)
    run(small, "sensitivity", **QUICK)
    tables, previous = all_tables(small), contents(small / "results/small/.previous")
    assert "prior_sensitivity.csv" in tables
    simulated_table().to_csv("trials.csv", sep=";")
    run(small, **QUICK)
    assert (all_tables(small), contents(small / "results/small/.previous")) == (tables, previous)
    assert "the tables of sensitivity were not made again" in run(small, **QUICK, seed=3).stderr


def test_prune_spares_whatever_results_there_are(small, capsys):
    keys = {"models": study_keys()["models"][:1], "fitting__keep_draws": True}
    simulated_table(["only"]).to_csv("trials.csv")
    for seed in (1, 2):
        run(small, **keys, seed=seed)
    (small / "results/archive").mkdir()
    archived = (small / "results/small").rename(small / "results/archive/first")
    (small / "results/archive/loop").symlink_to(small / "results")
    fits = stored(small)
    assert "Dropped 0" in prune()
    assert choicefit.load(archived / ".previous").draws("only").posterior.alpha.size >= 1200

    shutil.rmtree(archived / ".previous")
    for flag in ("--dry-run", "-n", "--dryrun"):
        cli.run_command(["prune", flag])
        assert "Would drop 3 stored fits" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        cli.run_command(["prune", "--list"])
    assert stored(small) == fits
    assert "Dropped 3 stored fits" in launch(small, "prune").stdout

    (archived / ".fit-keys").write_text("")
    with pytest.raises(ChoicefitError, match="damaged, so nothing was dropped"):
        prune()


def test_prune_spares_an_unfinished_run(small):
    with closing(Run(planned(save_study(small, **QUICK)))) as unfinished:
        unfinished.start()
        next(job for job in unfinished.plan.jobs if job.fits).run(unfinished.work)
    assert "Dropped 0" in prune()
    assert len(stored(small)) == 3
