"""Compiled programs, cached by content and shared by every study."""

import os
import re
import sys
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from choicefit.errors import ChoicefitError
from choicefit.files import PROJECT, digest, write_whole

SOURCES = PROJECT / "stan"
PROGRAMS = PROJECT / ".programs"


@cache
def source_text(name: str) -> str:
    """A program with its includes in place."""
    return re.sub(
        r"^ *#include (\S+)\.stan$",
        lambda include: source_text(include[1]),
        (SOURCES / f"{name}.stan").read_text(encoding="utf-8"),
        flags=re.MULTILINE,
    )


@cache
def cmdstan_version() -> str:
    home = os.environ.get("CMDSTAN")
    if not home:
        raise ChoicefitError(
            "CmdStan was not found. Use ./run, or activate the environment of environment.yml."
        )
    return str(re.findall(r"CMDSTAN_VERSION := (\S+)", Path(home, "makefile").read_text())[0])


@cache
def _flags() -> str:
    """For the C++ compiler. Together they nearly halve the cost of a gradient."""
    flags = "-O3 -DSTAN_NO_RANGE_CHECKS"
    processor = Path("/proc/cpuinfo")
    if processor.exists() and " avx2 " in processor.read_text():
        # CmdStan's prebuilt main object lacks AVX, so Eigen must allocate as it does there.
        flags += " -march=x86-64-v3 -DEIGEN_MAX_ALIGN_BYTES=16 -DEIGEN_MALLOC_ALREADY_ALIGNED=1"
    return flags


def program_path(name: str) -> Path:
    # A program loads its libraries from the installation that built it.
    key = digest([source_text(name), cmdstan_version(), os.environ["CMDSTAN"], _flags()])
    return PROGRAMS / f"{name}-{key[:16]}"


def compiled(name: str) -> Path:
    path = program_path(name)
    if not os.access(path, os.X_OK):
        with FileLock(path.with_suffix(".lock")):
            if not os.access(path, os.X_OK):
                print(f"Compiling {name}.stan. This is needed only once.", file=sys.stderr)
                write_whole(path, _executable(name))
                path.chmod(0o755)
    return path


def _executable(name: str) -> bytes:
    import cmdstanpy  # slow to import, and fitting jobs do not need it

    with tempfile.TemporaryDirectory(prefix="choicefit-") as folder, cmdstanpy.disable_logging():
        source = Path(folder) / f"{name}.stan"
        source.write_text(source_text(name), encoding="utf-8")
        built = cmdstanpy.compile_stan_file(
            source, stanc_options={"O1": True}, cpp_options={"CPPFLAGS_OPTIM": _flags()}
        )
        return Path(built).read_bytes()
