"""The job that writes everything that models compute on each trial, as for fMRI."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from choicefit.files import write_whole
from choicefit.fitting.records import TemperedFit
from choicefit.jobs.work import Work
from choicefit.kinds.bandit.inputs import Inputs
from choicefit.kinds.bandit.jobs.stored import pooled_fits, stored_fits, trusted_pooled_people
from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.tables.conditions import with_conditions
from choicefit.kinds.bandit.tables.trial_values import trial_values_table
from choicefit.kinds.bandit.trials.scans import times_and_runs
from choicefit.results import Results
from choicefit.tables import as_inert, write_table


def write_regressors(work: Work) -> None:
    inputs = Inputs(work)
    plan, keys, parts = inputs.plan, inputs.plan.study.regressors, []
    assert keys, "no run without them has this job"
    own = pd.read_parquet(work.input("own_columns.parquet"))
    own = own.loc[own.index.repeat(plan.stages)].reset_index(drop=True)
    folders = _labels(list(plan.models))
    scans = times_and_runs(own, keys.events) if keys.events else None
    for name in dict.fromkeys(keys.models or filter(None, [Results(work.results).winner])):
        for at in dict.fromkeys(keys.at):
            table = _values_at(inputs, name, at)
            labels = pd.DataFrame({"model": name, "at": at}, table.index)
            parts.append(_beside(labels.join(table), own))
            if scans is not None:
                folder = work.results / "events" / f"{folders[name]}_{at}"
                _write_events(folder, _events(table, own, scans, plan.study.name))
    write_table(work.results / "regressors.csv", pd.concat(parts) if parts else pd.DataFrame())


def _beside(ours: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([ours, own.rename(columns={each: f"input_{each}" for each in ours})], axis=1)


def _values_at(inputs: Inputs, model: str, at: str) -> pd.DataFrame:
    plan = inputs.plan
    replays = (
        (who, plan.models[model], values, inputs.trials(who))
        for who, values in _estimates(plan, model, at).items()
    )
    table = trial_values_table(inputs.layout, replays, plan.study.task.arms)
    return with_conditions(table, plan.identities)


def _write_events(folder: Path, files: Iterator[tuple[Path, pd.DataFrame]]) -> None:
    for path, events in files:
        text = as_inert(events).to_csv(sep="\t", index=False, na_rep="n/a", float_format="%.10g")
        write_whole(folder / path, text.encode())


def _estimates(plan: Plan, model: str, at: str) -> Mapping[str, Mapping[str, float]]:
    if at == "map":
        fits = stored_fits(plan, "tempered", TemperedFit, [model]).items()
        return {who: fit.map for (who, _), fit in fits if fit.map_log_posterior is not None}
    if at == "pooled":
        return {who: each.medians for who, each in trusted_pooled_people(plan, model).items()}
    (group,) = (each.fit.group for each in pooled_fits(plan, [model]))
    typical = {name: each.median for name, each in group.typical.items()}
    return dict.fromkeys(plan.participants if group.status != "failed" else (), typical)


def _events(
    table: pd.DataFrame, own: pd.DataFrame, scans: pd.DataFrame, study: str
) -> Iterator[tuple[Path, pd.DataFrame]]:
    """BIDS puts the onset and the duration first, and the rows in the order of their onsets."""
    times = scans[["onset", "duration"]]
    events = _beside(times.join(table), own)
    entities = pd.DataFrame(
        {"sub": table["participant"].map(_labels(table["participant"].unique().tolist()))}
    )
    if "condition" in table:
        entities["ses"] = table["condition"].map(
            _labels(table["condition"].dropna().unique().tolist())
        )
    entities["task"] = _labels([study])[study]
    if "run" in scans:
        entities["run"] = scans["run"]
    is_known = times["onset"].notna() & (table["participant"] != "")
    for labels, rows in entities[is_known].groupby(list(entities)):
        parts = [f"{name}-{label}" for name, label in zip(entities, labels, strict=True)]
        folder = Path(*parts[: 2 if "ses" in entities else 1], "func")
        yield (
            folder / f"{'_'.join(parts)}_events.tsv",
            events.loc[rows.index].sort_values("onset", kind="stable"),
        )


def _labels(names: list[str]) -> dict[str, str]:
    """BIDS allows only letters and digits. Where names then clash, only one that needed no change
    keeps its label, so that nobody is filed under another's. The rest get a number."""
    stems = {name: re.sub(r"^sub-|(?<=\d)\.0+$", "", name) for name in names}
    bases = {name: re.sub(r"[^A-Za-z0-9]", "", stem)[:60] for name, stem in stems.items()}
    claims = Counter(base.casefold() for base in bases.values())
    labels, taken = dict[str, str](), {""}
    for name in sorted(names, key=lambda name: (stems[name] != bases[name], name)):
        base = bases[name]
        is_its_own = base == stems[name] or claims[base.casefold()] == 1
        numbered = (f"{base}x{number}" for number in itertools.count(2))
        options = itertools.chain([base] if is_its_own else [], numbered)
        labels[name] = next(label for label in options if label.casefold() not in taken)
        taken.add(labels[name].casefold())
    return labels
