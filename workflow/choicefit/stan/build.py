"""Compiled programs, cached by content and shared by every study."""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from filelock import FileLock

from choicefit.errors import ChoicefitError, StudyError
from choicefit.files import IS_INSTALLED, PROJECT, digest, write_whole
from choicefit.stan.cmdstan import cmdstan_home, cmdstan_version
from choicefit.study.learner import DELTA_RULE, Learner

SOURCES = PROJECT / "stan"
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PROGRAMS = _CACHE / "choicefit/programs" if IS_INSTALLED else PROJECT / ".programs"

REGRESSION = Learner("regression", ())
"""Stands in for a learner where fit.stan fits a binomial regression."""

_STEPS = """\
  vector initial_state(vector theta, int arms)
  vector utilities(vector state, vector theta, int t, data vector counts, data vector offered)
  vector updated_state(vector state, vector theta, int choice, real reward, data vector offered)
  vector trial_values(vector state, vector theta, int t, data vector counts, int choice, real reward)"""  # noqa: E501


@cache
def source_text(name: str) -> str:
    return (SOURCES / f"{name}.stan").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Program:
    """One of the programs in stan/, around one learner."""

    name: str
    learner: Learner

    @cached_property
    def source(self) -> str:
        """With its includes in place, and the learner's lines at their own numbers."""
        text, learner = source_text(self.name), self.learner
        if learner == REGRESSION:
            steps, likelihood = "", "regression"
            text = text.replace("#include trials.stan", "#include regression/cells.stan")
        else:
            steps = learner.own_text or source_text(f"learners/{learner.name}")
            likelihood = "vectorised" if learner == DELTA_RULE else "stepwise"
        has_values = re.search(r"\btrial_values\s*\(", re.sub(r"//.*|/\*(?s:.*?)\*/", "", steps))
        fallback = "" if has_values else "#include functions/no_trial_values.stan"
        text = text.replace("#include TRIAL_VALUES.stan", fallback)
        rest = text.replace("LIKELIHOOD/", f"{likelihood}/").partition("#include LEARNER.stan")[2]
        return f"functions {{ {steps}{_included(rest)}"

    @cached_property
    def path(self) -> Path:
        # A program loads its libraries from the installation that built it.
        built_by = [cmdstan_version(), str(cmdstan_home()), self._flags]
        return PROGRAMS / f"{self.name}-{digest([self.source, built_by, self.learner.file])[:16]}"

    @property
    def is_compiled(self) -> bool:
        return os.access(self.path, os.X_OK)

    def compiled(self) -> Path:
        if not self.is_compiled:
            with FileLock(self.path.with_suffix(".lock")):
                if not self.is_compiled:
                    self.check_syntax()
                    print(f"Compiling {self}. This is needed only once.", file=sys.stderr)
                    write_whole(self.path, self._executable())
                    self.path.chmod(0o755)
        return self.path

    def check_syntax(self) -> None:
        """Of a user's own learner. It takes a moment, where compiling takes half a minute."""
        file, text = self.learner.file, self.learner.own_text
        if not file or self.is_compiled:
            return
        if fault := _stanc_fault(text, ".stanfunctions", file):
            raise StudyError(f"{file} does not compile.\n{fault}")
        if fault := _stanc_fault(self.source, ".stan", file):
            raise StudyError(
                f"{file} must define these functions, of which the last is optional:\n{_STEPS}\n"
                f"Stan says: {fault.rpartition('-' * 20)[2].strip()}"
            )

    def located(self, message: str) -> str:
        """Stan's message, with the user's own file named where the line is theirs."""

        def place(found: re.Match[str]) -> str:
            is_theirs = int(found[1]) <= self.learner.own_text.count("\n")
            return f"({self.learner.file}, line {found[1]})" if is_theirs else ""

        return re.sub(r"\(in '[^']*', line (\d+)[^)]*\)", place, message).strip()

    def __str__(self) -> str:
        return f"{self.name}.stan for {self.learner.name}"

    @property
    def _flags(self) -> str:
        """For the C++ compiler. Together they take a third off the cost of a gradient."""
        flags = "-O3" if self.learner.file else "-O3 -DSTAN_NO_RANGE_CHECKS"
        if _has_avx2():
            # CmdStan's prebuilt main object lacks AVX, so Eigen must allocate as it does there.
            flags += " -march=x86-64-v3 -DEIGEN_MAX_ALIGN_BYTES=16 -DEIGEN_MALLOC_ALREADY_ALIGNED=1"
        return flags

    def _executable(self) -> bytes:
        import cmdstanpy  # slow to import, and fitting jobs do not need it

        with tempfile.TemporaryDirectory(prefix="choicefit-") as folder:
            source = Path(folder) / f"{self.name}.stan"
            source.write_text(self.source, encoding="utf-8")
            # Only our own learners are tested under the rewrites of --O1.
            options = {} if self.learner.file else {"O1": True}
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
                    "\n".join([f"the compiler failed on {self}:", *faults])
                ) from None
            return Path(built).read_bytes()


@cache
def program(name: str, learner: Learner = DELTA_RULE) -> Program:
    return Program(name, learner)


def _included(text: str) -> str:
    return re.sub(
        r"^ *#include (\S+)\.stan$",
        lambda include: _included(source_text(include[1])),
        text,
        flags=re.MULTILINE,
    )


@cache
def _has_avx2() -> bool:
    processor = Path("/proc/cpuinfo")
    return processor.exists() and " avx2 " in processor.read_text()


def _stanc_fault(text: str, suffix: str, shown_name: str) -> str:
    with tempfile.TemporaryDirectory(prefix="choicefit-") as folder:
        (source := Path(folder) / f"learner{suffix}").write_text(text, encoding="utf-8")
        stanc = [
            f"{cmdstan_home()}/bin/stanc",
            f"--filename-in-msg={shown_name}",
            str(source),
        ]
        done = subprocess.run(stanc, capture_output=True, encoding="utf-8", check=False)
    return done.stderr.strip() if done.returncode else ""
