"""One run of a compiled program.

A fit makes dozens of runs of a few milliseconds each. cmdstanpy's sample() doubles their
cost, and waits in a thread that a signal cannot stop, so the program is called directly.
"""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from choicefit.arrays import Floats
from choicefit.files import to_json
from choicefit.stan.process import StuckError, finished

Variables = Mapping[str, object]
FIXED_PARAMETERS = ("sample", "num_samples=1", "num_warmup=0", "algorithm=fixed_param")
_ONLY_CLIMB = (
    *("history_size=8", "save_single_paths=1", "num_elbo_draws=1"),
    *("num_draws=1", "num_psis_draws=1", "psis_resample=0", "calculate_lp=0"),
)


class StanError(Exception):
    """Stan gave up on these data. A fault of the machine is an OSError instead."""


@dataclass(frozen=True)
class Output:
    header: str
    values: Floats
    """By chain, draw and column."""

    def __getitem__(self, name: str) -> Floats:
        """A variable's columns, which Stan writes side by side with the first index fastest."""
        columns = f",{self.header},"
        if (start := columns.find(f",{name},")) >= 0:
            return self.values[..., columns.count(",", 0, start)]
        first = columns.count(",", 0, columns.index(f",{name}."))
        return self.values[..., first : first + columns.count(f",{name}.")]


def run_stan(
    program: Path,
    method: Sequence[str],
    data: Variables,
    *,
    seed: int = 1,
    starts: Sequence[Variables] = (),
    is_rough: bool = False,
) -> Output:
    """`starts` has one entry a chain. Without it, each parameter starts between -2 and 2.

    Writing numbers is a tenth of a run, so an average over many takes them rough, to 9 figures.
    """
    process, texts = _run(program, method, data, seed, starts, "out*.csv", is_rough)
    if not texts:
        raise OSError(f"Stan could not start: {_last_words(process)}")
    # Stan does not notice that a write has failed.
    ending = "(Total)\n# \n" if method[0] == "sample" and not process.returncode else "\n"
    if not all(text.endswith(ending) for text in texts):
        raise OSError(f"Stan's output was cut short. Is {tempfile.gettempdir()} full?")
    tables = [[line for line in text.splitlines() if line and line[0] != "#"] for text in texts]
    # An optimiser whose line search stalls exits with an error, but writes where it got to.
    if len({len(lines) for lines in tables}) > 1 or len(tables[0]) < 2:
        raise StanError(_last_words(process))
    if method == FIXED_PARAMETERS and b"Exception: " in process.stdout:  # it then writes NaN
        raise StanError(_last_words(process))
    cells = ",".join(row for lines in tables for row in lines[1:])
    shape = (len(tables), len(tables[0]) - 1, -1)
    return Output(tables[0][0], np.fromstring(cells, sep=",").reshape(shape))


def climb_together(program: Path, data: Variables, starts: Sequence[Variables]) -> list[Floats]:
    """Where L-BFGS ends from each start, on Stan's unconstrained scale.

    Starting Stan costs more than a climb, and Pathfinder is its only method that climbs from
    many starts in one run. Its log of the iterates is read, and its draws are ignored.
    """
    method = ["pathfinder", f"num_paths={len(starts)}", *_ONLY_CLIMB]
    process, logs = _run(program, method, data, 1, starts, "out*.json", is_rough=True)
    if (
        process.returncode
        or len(logs) < len(starts)
        or not all(log.endswith("}\n") for log in logs)
    ):
        raise StanError(_last_words(process))
    ends = [log.rpartition('"unconstrained_parameters" : [')[2].partition("]")[0] for log in logs]
    return [np.array(end.split(","), float) for end in ends]


def _run(
    program: Path,
    method: Sequence[str],
    data: Variables,
    seed: int,
    starts: Sequence[Variables],
    wanted: str,
    is_rough: bool,
) -> tuple[subprocess.CompletedProcess[bytes], list[str]]:
    """With the text of each output file that matches `wanted`."""
    with tempfile.TemporaryDirectory(prefix="choicefit-") as scratch:
        folder = Path(scratch)
        command = [str(program), *method, "data", "file=data.json", "random", f"seed={seed}"]
        size = (folder / "data.json").write_bytes(to_json(data).replace(b"null", b"NaN"))
        for chain, start in enumerate(starts):
            (folder / f"start{chain}.json").write_bytes(to_json(start))
        if starts:
            command.append("init=" + ",".join(f"start{at}.json" for at in range(len(starts))))
        command += ["output", "file=out.csv", f"sig_figs={9 if is_rough else 14}"]
        # A climb prints every ten iterations, and those take far less time than this allows.
        refresh, patience = (0, None) if method[0] == "sample" else (10, 5 + size / 2000)
        try:
            process = finished([*command, f"refresh={refresh}"], folder, patience)
        except StuckError:
            raise StanError("the optimiser's line search did not end") from None
        if process.returncode < 0:
            raise OSError(f"Stan was stopped by signal {-process.returncode}.")
        paths = sorted(folder.glob(wanted), key=lambda path: (len(path.name), path))  # 9 before 10
        return process, [path.read_text() for path in paths]


def _last_words(process: subprocess.CompletedProcess[bytes]) -> str:
    words = " ".join(process.stdout.decode(errors="replace").split())
    _, has_exception, exception = words.rpartition("Exception: ")
    return exception.partition(" Elapsed Time")[0][:400] if has_exception else words[-300:]
