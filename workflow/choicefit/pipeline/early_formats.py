"""Results folders of formats 1 and 2, which have no manifest to say what is theirs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import orjson

from choicefit.files import digest
from choicefit.jobs.kind import kind_named_in
from choicefit.manifest import Manifest

_OF_EVERY_KIND = "record.json summary.txt report.html .keys .work .old-work .lock"
_BY_KIND = {
    "bandit": """model_comparison.csv model_comparison.tex model_comparison.md fits.csv families.csv
        participants.csv excluded.csv caveats.csv condition_models.csv condition_frequencies.csv
        estimates.csv demonstrator.csv demonstrator.json posterior_checks.csv trial_values.csv
        condition_parameters.csv agents.csv learning_curves.csv performance.csv
        demonstrator_test.csv predictive_checks.csv predictive_people.csv predictive_curve.csv
        prior_sensitivity.csv recovery_people.csv recovery_fits.csv recovery_parameters.csv
        recovery_tradeoffs.csv recovery_models.csv draws.csv traces.csv""",
    "cooperation": """bayesian.csv held_out_scores.csv held_out_scores.tex held_out_scores.md
        held_out_variants.csv held_out_series.csv held_out_tests.csv structures.csv periods.csv
        coefficients.csv sensitivity.csv new_games.csv interval_coverage.csv""",
    "social_learning": """pairs.csv independence.csv exploration.csv exploration_tests.csv
        pair_curves.csv choice_maps.csv""",
}
_PAGES = r"(series|learning_curves|choice_maps)_\d+_\d+\.(pdf|png)"  # a report shows only some


def records(folder: Path) -> list[Path]:
    """Of the finished run, and of one that was interrupted."""
    return [path for path in (folder / "record.json", folder / ".work/plan.json") if path.is_file()]


def has_lost_its_manifest(folder: Path) -> bool:
    """A later format's folder, copied without its hidden files."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        is_later = orjson.loads((folder / "record.json").read_bytes())["store_format"] > 2
        return bool(is_later) and not Manifest.read(folder)
    return False


def files_of_run(folder: Path) -> list[str]:
    """Told by their names. The user may have edited any, so they are moved but never deleted."""
    try:
        kind = kind_named_in(orjson.loads(records(folder)[0].read_bytes())["study"])
        names = f"{_OF_EVERY_KIND} {_BY_KIND[kind]}".split()
    except (ValueError, LookupError, TypeError):
        return []
    if (report := folder / "report.html").is_file():
        shown = re.findall(r"See (figures/\w+)\.pdf", report.read_text("utf-8", errors="replace"))
        names += [f"{figure}.{suffix}" for figure in shown for suffix in ("pdf", "png")]
    figures = [path.name for path in folder.glob("figures/*")]
    names += [f"figures/{name}" for name in figures if re.fullmatch(_PAGES, name)]
    return [name for name in dict.fromkeys(names) if (folder / name).exists()]


def stored_keys(record: Path) -> Iterator[str]:
    """The fits that the record leads to, and those of its folder's sensitivity and recovery."""
    plan = orjson.loads(record.read_bytes())
    if kind_named_in(plan["study"]) == "bandit":
        for person in plan["participants"].values():
            for model in plan["model_digests"].values():
                for stage in ("tempered", "posterior"):
                    yield digest([stage, person["digest"], model])
    folder = record.parent if record.name == "record.json" else record.parents[1]
    for path in folder.glob(".keys/*/*"):
        yield from path.read_text().split()
