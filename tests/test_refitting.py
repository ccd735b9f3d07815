"""Only what changed is refitted, and nothing that changed is served from the store."""

import ast
import os
import shutil

import pytest
import xarray

from choicefit.files import PROJECT, digest
from choicefit.fitting.records import Checks, TemperedFit
from choicefit.fitting.store import METHOD_REVISION, SEPARATE_REVISION, STORE
from choicefit.kinds.bandit import plan, programs
from choicefit.kinds.bandit.planner import BanditPlanner
from choicefit.pipeline.prune import prune
from choicefit.stan.build import Program
from helpers import all_tables, run, simulated_table, stored, study, study_keys, table

PEOPLE = ["p1", "p2", "p3"]
PLAIN, FORGETS = study_keys()["models"]
FIT = TemperedFit(checks=Checks(status="ok", reason="", peak_masses=[1]), wbic=1 / 3)


def to_fit(**changes):
    return set(BanditPlanner(study(**changes)).workload.tempered)


def pairs(*models, people=PEOPLE):
    return {(who, model) for who in people for model in models}


@pytest.fixture
def keys(small):
    """Stands a placeholder in the store for each fit of the small study."""
    first = BanditPlanner(study()).workload.plan
    found = [first.key("tempered", *pair) for pair in sorted(pairs("plain", "forgets"))]
    for key in found:
        STORE.write(key, FIT)
    return found


EVERYTHING = pairs("plain", "forgets")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, set()),
        ({"name": "other"}, set()),
        ({"models": [FORGETS, PLAIN]}, set()),
        ({"models": [PLAIN]}, set()),
        ({"models__0__name": "renamed"}, set()),
        ({"models__0__free": ["beta", "alpha"]}, set()),
        ({"models__0__fixed": {"q_init": 0.95}}, set()),
        ({"parameters__tau__prior__scale": 3}, set()),
        (
            {"models__0__fixed": {"kappa": 0, "rho": 1}, "models__1__tie": {"alpha_neg": "alpha"}},
            set(),
        ),
        ({"models__0__fixed": {"lapse": 0.1}}, pairs("plain")),
        ({"models__0__tie": {"alpha_u": "alpha"}}, pairs("plain")),
        ({"task__count_offset": 1, "task__reward_unit": 1, "fitting__wbic_mcse": 0.07}, set()),
        ({"comparison__criterion": "evidence", "fitting__posterior": "all"}, set()),
        ({"data__exclude_participants": "p2"}, set()),
        (
            {"models": [PLAIN, FORGETS, {"name": "new", "free": ["alpha", "beta", "tau"]}]},
            pairs("new"),
        ),
        ({"parameters__alpha_f__prior__a": 3}, pairs("forgets")),
        ({"parameters__alpha_f__fixed": 0.9}, pairs("plain")),
        ({"models__1__fixed": {"q_init": 1}}, pairs("forgets")),
        ({"task__reward_unit": 0.9}, EVERYTHING),
        ({"task__arms": 4}, EVERYTHING),
        ({"task__count_offset": 2}, EVERYTHING),
        ({"seed": 2}, EVERYTHING),
        ({"fitting__chains": 5}, EVERYTHING),
        ({"fitting__draws": 999}, EVERYTHING),
        ({"fitting__retries": 1}, EVERYTHING),
        ({"fitting__wbic_mcse": 0.01}, EVERYTHING),
        ({"fitting__keep_draws": True}, EVERYTHING),
    ],
)
def test_a_changed_study_file(keys, changes, expected):
    assert to_fit(**changes) == expected


def test_changed_trials(keys):
    os.utime("trials.csv")
    assert to_fit() == set()
    trials = simulated_table([*PEOPLE, "p0"]).reset_index(drop=True)
    trials.loc[45, "reward"] += 1e-9
    trials[::-1].to_csv("trials.csv", sep=";")
    assert to_fit() == pairs("plain", "forgets", people=["p0", "p2"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("program_of", lambda _: Program("other", "parameters {}")),
        ("cmdstan_version", lambda: "3"),
        ("SEPARATE_REVISION", 0),
    ],
)
def test_a_changed_method(keys, monkeypatch, name, value):
    monkeypatch.setattr(plan, name, value)
    assert to_fit() == EVERYTHING


def test_the_key_covers_included_stan_files():
    assert "learner_q[shown[i], chosen[i]] = fma(" in programs.program().source
    assert "real log_prior_at(" in programs.program().source


@pytest.mark.parametrize(
    "damage",
    [lambda t: b"", lambda t: t[:-9], lambda t: t.replace(b"0.333", b"0.334"), lambda t: b"[]"],
)
def test_a_damaged_fit_is_made_again(small, keys, damage):
    (path,) = small.glob(f"results/.store/*/{keys[0]}.json")
    path.write_bytes(damage(path.read_bytes()))
    assert to_fit() == {("p1", "forgets")}


def test_tables_follow_the_study(small):
    run(small)
    first, fits = all_tables(small), stored(small)

    run(small, parameters__alpha_f__prior__a=9, data__exclude_participants="p3")
    before, after = (t.splitlines() for t in (first["fits.csv"], all_tables(small)["fits.csv"]))
    assert [before[1], before[3]] == [after[1], after[3]]
    assert before[2] != after[2]
    assert set(table(small, "estimates").participant) == {"p1", "p2"}

    more_fits = stored(small)
    run(small)
    assert all_tables(small) == first
    assert stored(small) == more_fits

    shutil.rmtree(small / "results/small/.previous")
    assert f"Dropped {len(more_fits) - len(fits)} stored fits" in prune()
    assert stored(small) == fits

    for path in fits:
        path.write_bytes(path.read_bytes()[:50])
    run(small)
    assert all_tables(small) == first
    assert all(path.stat().st_size > 50 for path in fits)

    run(small, models=[PLAIN])
    assert table(small, "model_comparison").model.tolist() == ["plain"]
    assert set(table(small, "estimates").model) == {"plain"}
    assert all_tables(small, "small/.previous") == first


def test_draws_that_were_cut_short_are_made_again(small):
    keys = {"models": [PLAIN], "fitting__keep_draws": True}
    run(small, **keys)
    whole = (path := small / table(small, "draws").file[0]).read_bytes()
    path.write_bytes(whole[:-100])
    run(small, **keys)
    assert xarray.load_datatree(path).posterior.alpha.size >= 1200
    assert len(path.read_bytes()) == len(whole)


_METHOD = {"revisions": (7, 6), "code": "05615df3105e"}
_DECIDES_NO_NUMBER = ("__init__.py", "store.py", "draws.py")


def method_code():
    """The Python between a person's trials and their fit, less comments and layout."""
    package = PROJECT / "workflow/choicefit"
    paths = [
        path
        for folder in ("fitting", "pooling")
        for path in package.glob(f"{folder}/*.py")
        if path.name not in _DECIDES_NO_NUMBER
    ]
    paths += [
        package / name
        for name in ("arrays.py", "stan/run.py", "study/priors.py", "kinds/bandit/exact.py")
    ]
    return {str(path.relative_to(package)): path.read_text() for path in sorted(paths)}


def fingerprint(code):
    trees = list(map(ast.parse, code.values()))
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return digest(list(map(ast.unparse, trees)))[:12]


def test_a_change_to_the_fitting_code_comes_with_a_revision():
    revisions = (METHOD_REVISION, SEPARATE_REVISION)
    assert {"revisions": revisions, "code": fingerprint(method_code())} == _METHOD, (
        "Stored fits would be taken for fits of the new code. Raise a revision, unless no "
        "number can have changed, and then bring _METHOD up to date."
    )


def test_the_fingerprint_sees_a_changed_search_but_not_a_comment():
    code = method_code()
    searched = code["fitting/peaks.py"].replace(
        "_STARTS_IF_IN_CONFLICT = 16", "_STARTS_IF_IN_CONFLICT = 8"
    )
    reworded = code["fitting/peaks.py"].replace("Find every peak", "Find each peak") + "# a remark"
    assert fingerprint(code | {"fitting/peaks.py": searched}) != fingerprint(code)
    assert fingerprint(code | {"fitting/peaks.py": reworded}) == fingerprint(code)
