"""The software that made a study's results."""

import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from choicefit.errors import ChoicefitError
from choicefit.files import digest
from choicefit.release import __version__
from choicefit.stan.build import SOURCES, source_text
from choicefit.stan.cmdstan import cmdstan_version

_LIBRARIES = ("snakemake", "cmdstanpy", "arviz-stats", "numpy", "scipy", "pandas")


def versions() -> dict[str, str]:
    ours = {"choicefit": own_version(), "python": platform.python_version()}
    return ours | {"cmdstan": cmdstan_version()} | {name: version(name) for name in _LIBRARIES}


@cache
def own_version() -> str:
    """With a digest of our Python, our templates and our Stan."""
    package = Path(__file__).parent
    paths = sorted([*package.rglob("*.py"), *package.rglob("*.jinja"), *SOURCES.rglob("*.yaml")])
    stan = sorted(
        str(path.relative_to(SOURCES).with_suffix("")) for path in SOURCES.rglob("*.stan")
    )
    code = [[path.read_text("utf-8") for path in paths], list(map(source_text, stan))]
    return f"{__version__}+{digest([code, cmdstan_version()])[:16]}"


def check_unchanged(planned: dict[str, str]) -> None:
    if own_version() != planned["choicefit"]:
        raise ChoicefitError("choicefit's own code changed during the run. Run the study again.")
