"""Which CmdStan is used."""

import os
import re
import shlex
import sys
from functools import cache
from pathlib import Path

from choicefit.errors import ChoicefitError

_OLDEST = (2, 39)


@cache
def cmdstan_home() -> Path:
    """Where cmdstanpy looks too: at $CMDSTAN, or else at the newest in ~/.cmdstan."""
    stated = os.environ.get("CMDSTAN")
    homes = [Path(stated)] if stated else Path.home().glob(".cmdstan/cmdstan-*")
    built = [home for home in homes if (home / "bin/stanc").exists()]
    if not built or _numbers(home := max(built, key=_numbers)) < _OLDEST:
        version = ".".join(map(str, _OLDEST))
        install = f"import cmdstanpy; cmdstanpy.install_cmdstan(version='{version}.0')"
        raise ChoicefitError(
            f"CmdStan {version} or later was not found{f' at $CMDSTAN, {stated}' * bool(stated)}. "
            "Activate the conda environment that has it or, given make and a C++ compiler, "
            "install it:\n"
            f'  {shlex.quote(sys.executable)} -c "{install}"'
        )
    return home


@cache
def cmdstan_version() -> str:
    return ".".join(map(str, _numbers(cmdstan_home())))


def _numbers(home: Path) -> tuple[int, ...]:
    version = re.findall(r"CMDSTAN_VERSION := ([\d.]+)", (home / "makefile").read_text())[0]
    return tuple(map(int, version.split(".")))
