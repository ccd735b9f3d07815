"""Which CmdStan is used."""

import os
import re
import shlex
import sys
from functools import cache
from pathlib import Path

from choicefit.errors import ChoicefitError

_SERIES = (2, 39)
"""stan/run.py reads this release's output to the byte, so no other is trusted."""


@cache
def cmdstan_home() -> Path:
    """Where cmdstanpy looks too: at $CMDSTAN, or else in ~/.cmdstan."""
    stated = os.environ.get("CMDSTAN")
    homes = [Path(stated)] if stated else Path.home().glob(".cmdstan/cmdstan-*")
    built = [home for home in homes if (home / "bin/stanc").exists()]
    if usable := [home for home in built if _numbers(home)[:2] == _SERIES]:
        return max(usable, key=_numbers)
    version = ".".join(map(str, _SERIES))
    where = f" at $CMDSTAN, {stated}" if stated else ""
    install = f"import cmdstanpy; cmdstanpy.install_cmdstan(version='{version}.0')"
    raise ChoicefitError(
        f"CmdStan {version} was not found{where}, and no other version will do. Activate the conda "
        "environment that has it or, given make and a C++ compiler, install it:\n"
        f'  {shlex.quote(sys.executable)} -c "{install}"'
    )


@cache
def cmdstan_version() -> str:
    return ".".join(map(str, _numbers(cmdstan_home())))


def _numbers(home: Path) -> tuple[int, ...]:
    version = re.findall(r"CMDSTAN_VERSION := ([\d.]+)", (home / "makefile").read_text())[0]
    return tuple(map(int, version.split(".")))
