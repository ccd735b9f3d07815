"""Every table of a cooperation study but the Bayesian one."""

from typing import get_args

import numpy as np
import pandas as pd

from choicefit.comparison.ranking import differences
from choicefit.kinds.cooperation import held_out
from choicefit.kinds.cooperation.counts import Counts
from choicefit.kinds.cooperation.decisions import structures_table
from choicefit.kinds.cooperation.new_games import coverage_table, new_games_table
from choicefit.kinds.cooperation.regression import coefficients
from choicefit.kinds.cooperation.schema import CooperationStudy, Feedback
from choicefit.kinds.cooperation.sensitivity import sensitivity_table


def held_out_tables(
    study: CooperationStudy, decisions: pd.DataFrame, bayesian: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    structures, first = structures_table(decisions), study.models[0].name
    cells = {model.name: Counts.by_part(model, decisions) for model in study.models}
    fits = {
        model.name: {
            part: coefficients(own, model.shrinkage) for part, own in cells[model.name].items()
        }
        for model in study.models
    }
    observed = held_out.observed_series(decisions, structures, study.simulation.periods)
    several_studies = structures["study"][structures["longest"] > 1].nunique() > 1
    variants, by_feedback, feedback = [], {}, study.simulation.feedback
    for left_out in ["structure", "study"] if several_studies else ["structure"]:
        scores, by_feedback[left_out] = _scores(study, cells, structures, observed, left_out)
        variants.append(scores)
    series = {left_out: own[feedback] for left_out, own in by_feedback.items()}
    tests = {
        name: held_out.tests_table(own, structures)
        for name, own in by_feedback["structure"].items()
    }
    scores = variants[0][variants[0]["feedback"] == feedback].drop(columns=["left_out", "feedback"])
    if len(bayesian):
        scores = scores.join(
            bayesian.groupby("model")[["wbic", "neg_log_evidence"]].sum(skipna=False), on="model"
        )
    own_series = {left_out: by_model[first] for left_out, by_model in series.items()}
    long_series = {
        (left_out, name): table
        for left_out, by_model in series.items()
        for name, table in by_model.items()
    }
    terms = [
        [name, part, *pair]
        for name in cells
        for part, own in cells[name].items()
        for pair in zip(own.names, fits[name][part], strict=True)
    ]
    return {
        "held_out_scores": scores,
        "held_out_variants": pd.concat(variants),
        "held_out_series": pd.concat(long_series, names=["left_out", "model"]).reset_index([0, 1]),
        "held_out_tests": pd.concat(tests, names=["feedback"]).reset_index("feedback"),
        "structures": structures.reset_index(),
        "periods": decisions.groupby("period").size().reset_index(name="decisions"),
        "coefficients": pd.DataFrame(terms, columns=["model", "part", "term", "coefficient"]),
        "sensitivity": sensitivity_table(study, fits[first], structures),
        "new_games": new_games_table(study, fits[first], structures, own_series),
        "interval_coverage": coverage_table(own_series, structures),
    }


def _scores(
    study: CooperationStudy,
    cells: dict[str, dict[str, Counts]],
    structures: pd.DataFrame,
    observed: pd.DataFrame,
    left_out: str,
) -> tuple[pd.DataFrame, dict[str, dict[str, pd.DataFrame]]]:
    """Scores, and the series by kind of feedback and model."""
    rows, losses = [], {}
    series: dict[str, dict[str, pd.DataFrame]] = {}
    for model in study.models:
        folds = held_out.Folds.of(model, cells[model.name], structures, left_out)
        next_action = folds.next_action()
        losses[model.name] = -next_action.filter(like="log_lik").sum(axis=1)
        for feedback in get_args(Feedback):
            table = folds.series(
                observed, study.simulation.model_copy(update={"feedback": feedback}), study.seed
            )
            which = {"left_out": left_out, "feedback": feedback, "model": model.name}
            rows.append(
                which | dict(next_action.mean()) | held_out.aggregate_scores(table, structures)
            )
            series.setdefault(feedback, {})[model.name] = table
    # Structures of one study err together, so the folds are what the error is paired over.
    by_fold = (
        pd.DataFrame(losses)
        .groupby(structures.index.to_series() if left_out == "structure" else structures["study"])
        .sum()
    )
    gaps = differences(by_fold, by_fold * np.nan)[["delta", "delta_se"]] / len(structures)
    return pd.DataFrame(rows).join(
        gaps.set_axis(["delta_log_lik", "delta_log_lik_se"], axis=1), on="model"
    ), series
