"""The tables that the summary and the report show."""

import pandas as pd

from choicefit.kinds.bandit.simulation.behaviour import MEASURES
from choicefit.report.grid import Grid, cells, grid
from choicefit.report.text import aligned
from choicefit.results import Results

_WIDEST_CONTENTS = 40  # characters


def who(table: pd.DataFrame) -> pd.Series:
    """Each row's id, with its condition if it has one."""
    if "condition" not in table:
        return table["participant"]
    return table["participant"] + (" (" + table["condition"] + ")").fillna("")


def models(results: Results, shows_wins: bool) -> Grid:
    table = results["model_comparison"]
    criterion = table["ranked_by"].iloc[0]
    sums = {
        "held out": "held_out_sum",
        "sum of WBIC": "wbic_sum",
        "-log evidence": "neg_log_evidence_sum",
    }
    if not shows_wins:
        table = table.drop(columns="win_share")
    parameters = table.loc[:, :"n_participants"].select_dtypes(bool)
    contents = grid(table, {"learner": "learner"}) | {
        name: ["x" if is_free else "" for is_free in parameters[name]] for name in parameters
    }
    contents |= grid(table, {"fixed or tied": "fixed_or_tied"})
    scores = {
        heading: cells(table[name], ".1f")
        for heading, name in sums.items()
        if table[name].notna().any()
    } | grid(
        table,
        {
            "rank": "rank:.0f",
            "behind by": f"delta_{criterion}:.1f",
            "SE": f"delta_{criterion}_se:.1f",
            "wins": "win_share:.0%",
            "best for": "n_best:.0f",
            "pxp": "pxp:.2f",
        },
    )
    # Many parameters would push the answer off the page.
    is_wide = len(aligned(contents).partition("\n")[0]) > _WIDEST_CONTENTS
    return grid(table, {"model": "model"}) | (scores | contents if is_wide else contents | scores)


def families(results: Results) -> Grid:
    table = results["families"]
    columns = {"parameter": "parameter", "gain": "gain:.1f", "SE": "gain_se:.1f"}
    mixed = [
        "" if each else "(mixed with other differences between these models)"
        for each in table["balanced"]
    ]
    return grid(table, columns | {"best for": "n_best:.0f", "pxp": "pxp:.2f"}) | {"": mixed}


def group(results: Results) -> Grid:
    """Under the winner."""
    typical, sd = (
        results.rows("pooled_group", model=results.winner, term=term) for term in ("typical", "sd")
    )
    columns = {"parameter": "parameter", "typical": "median:.3g"}
    return (
        grid(typical, columns | {"95% interval": "lower to upper:.3g"})
        | grid(sd, {"sd between people": "median:.3g", "its interval": "lower to upper:.3g"})
        | grid(
            results.rows("reliability", model=results.winner), {"reliability": "reliability:.2f"}
        )
    )


def effects(results: Results) -> Grid:
    columns = {"parameter": "parameter", "term": "term", "effect": "median:.2f"}
    columns |= {"95% interval": "lower to upper:.2f", "P(above 0)": "p_positive:.3f"}
    columns |= {"in sds": "d:.2f", "its interval": "d_lower to d_upper:.2f"}
    table = results.rows("effects", model=results.winner)
    is_interaction = table["term"].str.replace(r"\[.*?\]", "", regex=True).str.contains(":")
    table = table.assign(value_from=table["value_from"].mask(is_interaction))  # a change, there
    return grid(table, columns | {"typical value goes": "value_from to value_to:.3g"})


def correlations(results: Results) -> Grid:
    columns = {name: name for name in ("first", "second", "between")}
    columns |= {"correlation": "median:.2f", "95% interval": "lower to upper:.2f"}
    return grid(results.rows("correlations", model=results.winner), columns)


def power(results: Results) -> Grid:
    columns = {"people": "people", "parameter": "parameter", "planted, in sds": "d:.2f"}
    columns |= {"found in": "power:.0%", "95% interval": "lower to upper:.0%"}
    return grid(
        results["recovery_power"], columns | {"covered": "coverage:.0%", "failed": "n_failed"}
    )


def demonstrator(results: Results) -> Grid:
    table = results["demonstrator"]
    columns = {
        "parameter": "parameter",
        "model units": "median_map:.4g",
        "data's units": "median_map_raw:.4g",
    }
    held = table["n_participants"].isna().map({True: "(fixed)", False: "(tied)"})
    return grid(table, columns) | {"": list(held.mask(table["free"], ""))}


def condition_parameters(results: Results) -> Grid:
    columns = {name: name for name in ("parameter", "first", "second", "design")}
    columns |= {"first - second": "difference:.3g", "95% interval": "lower to upper:.3g"}
    columns |= {"d": "d:.2f", "its interval": "d_lower to d_upper:.2f"}
    return grid(results.rows("condition_parameters", model=results.winner), columns)


def condition_frequencies(results: Results) -> Grid:
    columns = {name: name for name in ("model", "first", "second")}
    columns |= {"in the first": "frequency_first:.2f", "in the second": "frequency_second:.2f"}
    columns |= {"difference": "difference:.2f", "95% interval": "lower to upper:.2f"}
    return grid(results["condition_frequencies"], columns)


def sensitivity(results: Results) -> Grid:
    by_priors = results["prior_sensitivity"].groupby("priors", sort=False)
    shown = {"model": cells(results["model_comparison"]["model"])}
    for priors, own in by_priors:
        shown |= grid(own, {f"{priors}: behind by": f"delta_{own['ranked_by'].iloc[0]}:.1f"})
    return shown


def predictive(results: Results) -> Grid:
    columns = {"measure": "measure", "people": "observed:.3g", "predicted": "predicted:.3g"}
    columns |= {"95% interval": "lower to upper:.3g", "people outside their own": "n_outside:.0f"}
    return grid(
        results["predictive_checks"].replace({"measure": MEASURES}),
        columns | {"of these fits": "n_participants:.0f"},
    )


def recovered_parameters(results: Results) -> Grid:
    columns = {"model": "model", "parameter": "parameter", "people": "n"}
    columns |= {"correlation": "correlation:.2f", "of ranks": "rank_correlation:.2f"}
    return grid(
        results["recovery_parameters"],
        columns
        | {
            "bias": "bias:.3g",
            "95% coverage": "coverage:.0%",
            "pooled correlation": "pooled_correlation:.2f",
        },
    )


def recovered_models(results: Results) -> Grid:
    """The diagonals of the confusion matrices."""
    table = results["recovery_models"].query("true_model == winner")
    shown = {"true model": cells(table["true_model"].drop_duplicates())}
    for (criterion, level), own in table.groupby(["criterion", "level"], sort=False):
        shown[f"{criterion}, {level}"] = cells(own["confusion"], ".0%")
    return shown
