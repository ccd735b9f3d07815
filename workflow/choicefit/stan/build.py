"""Compiled programs, cached by content and shared by every study."""

import os
import platform
import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from filelock import FileLock

from choicefit.errors import ChoicefitError
from choicefit.files import IS_INSTALLED, PROJECT, digest, write_whole
from choicefit.stan.cmdstan import cmdstan_home, cmdstan_version

SOURCES = PROJECT / "stan"
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PROGRAMS = _CACHE / "choicefit/programs" if IS_INSTALLED else PROJECT / ".programs"

# CmdStan's prebuilt main object lacks AVX, so Eigen must allocate as it does there.
_AVX2_FLAGS = "-mavx2 -mfma -DEIGEN_MAX_ALIGN_BYTES=16 -DEIGEN_MALLOC_ALREADY_ALIGNED=1"


@cache
def has_avx2() -> bool:
    processor = Path("/proc/cpuinfo")
    return processor.exists() and {"avx2", "fma"} <= set(processor.read_text().split())


@dataclass(frozen=True)
class Program:
    label: str
    """For messages."""
    source: str
    """With its includes in place."""
    is_ours: bool = True
    """A user's code keeps Stan's range checks."""
    is_optimised: bool = False
    """By stanc's --O1, which is slow to compile and helps only arithmetic on whole vectors."""
    uses_avx2: bool = field(default_factory=has_avx2)

    @cached_property
    def path(self) -> Path:
        # A program loads its libraries from the installation that built it.
        built_by = [cmdstan_version(), str(cmdstan_home()), self._flags, self.is_optimised]
        return PROGRAMS / digest([self.source, built_by])[:16]

    @property
    def is_compiled(self) -> bool:
        return os.access(self.path, os.X_OK)

    def compiled(self) -> Path:
        if not self.is_compiled:
            with FileLock(self.path.with_suffix(".lock")):
                if not self.is_compiled:
                    write_whole(self.path, self._executable())
                    self.path.chmod(0o755)
        return self.path

    def for_any_node(self) -> list["Program"]:
        """A cluster's nodes may differ from this one, and a batch has no memory to compile."""
        choices = [True, False] if platform.machine() == "x86_64" else [False]
        return [replace(self, uses_avx2=choice) for choice in choices]

    @property
    def _flags(self) -> str:
        """For the C++ compiler. Together they take a third off the cost of a gradient."""
        flags = ["-O3"]
        if self.is_ours:
            flags.append("-DSTAN_NO_RANGE_CHECKS")
        if self.uses_avx2:
            flags.append(_AVX2_FLAGS)
        return " ".join(flags)

    def _executable(self) -> bytes:
        import cmdstanpy  # slow to import, and fitting jobs do not need it

        with tempfile.TemporaryDirectory(prefix="choicefit-") as folder:
            source = Path(folder) / "program.stan"
            source.write_text(self.source, encoding="utf-8")
            options = {"O1": True} if self.is_optimised else {}
            # A precompiled header would be built with our flags inside CmdStan's own folder.
            make = {"CPPFLAGS_OPTIM": self._flags, "PRECOMPILED_HEADERS": "false"}
            cmdstanpy.set_cmdstan_path(str(cmdstan_home()))
            try:
                with cmdstanpy.disable_logging():
                    built = cmdstanpy.compile_stan_file(
                        source, stanc_options=options, cpp_options=make
                    )
            except ValueError as error:
                faults = re.findall(r".*\berror\b.*", str(error))[:3] or [str(error)[-1000:]]
                raise ChoicefitError(
                    "\n".join([f"the compiler failed on {self.label}:", *faults])
                ) from None
            return Path(built).read_bytes()


@cache
def source_text(name: str) -> str:
    return (SOURCES / f"{name}.stan").read_text(encoding="utf-8")


def with_includes(text: str, parts: Mapping[str, str]) -> str:
    """An include is one of `parts`, or else a file in stan/."""

    def included(include: re.Match[str]) -> str:
        name = include[1]
        return with_includes(parts[name] if name in parts else source_text(name), parts)

    return re.sub(r"^ *#include (\S+)\.stan$", included, text, flags=re.MULTILINE)


def stanc_says(source: str) -> tuple[bool, str]:
    """Whether the program is valid Stan, with the errors and warnings."""
    with tempfile.TemporaryDirectory(prefix="choicefit-") as folder:
        (path := Path(folder) / "program.stan").write_text(source, encoding="utf-8")
        stanc = [
            f"{cmdstan_home()}/bin/stanc",
            "--filename-in-msg=program",
            "--color=never",
            str(path),
        ]
        done = subprocess.run(
            stanc, capture_output=True, encoding="utf-8", errors="replace", check=False
        )
    return not done.returncode, done.stderr.strip()
