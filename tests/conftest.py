import os

# As Snakemake does for a job. NumPy's idle threads would otherwise spin on the other worker's core.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import helpers
from choicefit.kinds.bandit import programs
from choicefit.report import document

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


_EARLY = (
    *("cooperation", "reader", "refusals", "study", "comparison", "diagnostics", "questions"),
    *("raw_files", "effects", "assumptions", "own_learners"),
)
"""All but the last do without the delta rule. The last compiles, and must not end the run alone."""


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The second of two workers starts halfway, on what needs no wait for the first's compile."""
    early = [item for name in _EARLY for item in items if item.path.stem == f"test_{name}"]
    rest, half = [item for item in items if item not in early], len(items) // 2
    items[:] = [*rest[:half], *early, *rest[half:]]


@pytest.fixture(scope="session", autouse=True)
def each_kind_of_figure_drawn_once():
    """Drawing takes most of a small run. Runs that are launched whole still draw everything."""
    drawn, draw = {}, document.rendered

    def rendered(figure, is_simulated):
        labels = tuple((axes.get_title(), axes.get_xlabel()) for axes in figure.axes)
        if (labels, is_simulated) not in drawn:
            drawn[labels, is_simulated] = draw(figure, is_simulated)
        return drawn[labels, is_simulated]

    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(document, "rendered", rendered)
        yield


@pytest.fixture(scope="session")
def program():
    return programs.program().compiled()


@pytest.fixture(scope="session")
def outside():
    """The folder of real data and independent reference values."""
    if not (folder := os.environ.get("CHOICEFIT_REFERENCE_DATA")):
        pytest.skip("CHOICEFIT_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory, with a space in its path."""
    folder = tmp_path / "my lab"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def small(here):
    """A working directory that holds three simulated people."""
    helpers.simulated_table().to_csv(here / "trials.csv", index=False)
    return here
