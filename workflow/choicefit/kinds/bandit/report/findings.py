"""What the tables say, in sentences, for the terminal and the page alike."""

import pandas as pd

from choicefit.comparison.fits import FAR_FROM_EVIDENCE
from choicefit.kinds.bandit.report.grids import who
from choicefit.kinds.bandit.simulation.behaviour import MEASURES
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.tables.caveats import CRITERION_NAMES
from choicefit.results import Results
from choicefit.words import counted, listed

_MANY = 0.2  # of people outside their own 95% interval


def answer(results: Results, criterion: str) -> str:
    table = results["model_comparison"].sort_values("rank", kind="stable")
    if not results.winner:
        return "No model is named the winner."
    best, people = table.iloc[0], counted(table["n_participants"].iloc[0], "participant")
    if len(table) == 1:
        return f"{best['model']} was fitted to {people}."
    second, gap = table.iloc[1], f"delta_{criterion}"
    error = "" if pd.isna(second[f"{gap}_se"]) else f" (standard error {second[f'{gap}_se']:.1f})"
    text = (
        f"For {people}, {best['model']} wins by {CRITERION_NAMES[criterion]}, "
        f"{second[gap]:.1f} nats ahead of the next, {second['model']}{error}."
    )
    if pd.isna(best["pxp"]):
        return text
    return (
        f"{text} It wins in {best['win_share']:.0%} of resamples of the people, and the "
        f"probability that it is the commonest model among them is {best['pxp']:.2f}."
    )


def doubts(results: Results) -> list[str]:
    """What undermines the answer."""
    people, fits = results["participants"], results["fits"]
    found = list(results["caveats"]["caveat"])
    if len(guessers := people[~people["better_than_chance"].astype(bool)]):
        found.append(
            f"No model beats chance for {guessers['participant'].nunique():,} of the people: "
            f"{listed(list(who(guessers)))}."
        )
    if len(far := fits[fits["wbic_far_from_evidence"]]):
        found.append(
            f"WBIC is over {FAR_FROM_EVIDENCE} away from minus the log evidence in "
            f"{counted(len(far), 'fit')}, of {listed(list(who(far).unique()))}."
        )
    if results.has("excluded"):
        found.append(f"Left out: {listed(list(who(results['excluded'])))}. See excluded.csv.")
    estimates = results["estimates"]
    decided = estimates[
        estimates["prior_decides"].astype(bool) & (estimates["model"] == results.winner)
    ]
    if len(decided):
        counts = [
            f"{name} in {counted(n, 'fit')}"
            for name, n in decided["parameter"].value_counts().items()
        ]
        found.append(
            f"Under {results.winner}, the prior alone decides the MAP of {listed(counts)}."
        )
    if results.has("predictive_checks"):
        checks = results["predictive_checks"]
        for row in checks[checks["n_outside"] > 1 + _MANY * checks["n_participants"]].itertuples():
            found.append(
                f"{results.winner} is the best of these models, but it mispredicts "
                f"{MEASURES[row.measure]} in {row.n_outside:,} of its {row.n_participants:,} fits."
            )
    return found


def troubles(results: Results) -> pd.DataFrame:
    """The fits that are not ok, worst first."""
    parts = {"WBIC": results["fits"], "intervals": results["posterior_checks"]}
    table = pd.concat(each[each["status"] != "ok"].assign(fit=name) for name, each in parts.items())
    table = table.assign(who=who(table), worst=-table["rhat_max"].astype(float))
    return table.sort_values(["status", "worst"], na_position="first")


def convergence(results: Results) -> str:
    n_intervals, n_troubles = len(results["posterior_checks"]), len(troubles(results))
    total = counted(len(results["fits"]) + n_intervals, "fit")
    if n_troubles:
        return f"Convergence: {n_troubles:,} of {total} are marginal or failed."
    return f"Convergence: all {total} are ok ({n_intervals:,} of them for intervals)."


def sensitivity(results: Results, study: StudyFile) -> str:
    table, factor = results["prior_sensitivity"], study.comparison.prior_factor
    winners = table[table["rank"] == 1].groupby("priors")["model"].first()
    under = {priors: winners.get(priors, "no model") for priors in ("narrower", "wider")}
    if winners.empty:
        return "No model is named the winner under any of the priors."
    if set(under.values()) == {results.winner}:
        return (
            f"{results.winner} also wins with priors narrower and wider by a factor of {factor:g}."
        )
    return (
        f"The winner depends on the priors: {under['narrower']} wins with priors narrower by a "
        f"factor of {factor:g}, and {under['wider']} with wider ones."
    )


def conditions(results: Results) -> str:
    table = results["condition_models"].query("rank == 1")
    winners = [f"{row.model} in {row.condition}" for row in table.itertuples()]
    return f"The best model in each condition: {', '.join(winners)}."


def demonstrator(results: Results) -> str:
    test = results["demonstrator_test"].iloc[0]
    measure, margin = test["measure"].replace("_", " "), f"{test['margin']:g} standard deviations"
    means = (
        f"{test['n_agents']:,} simulated agents have a {measure} of "
        f"{test['mean_agents']:.3g}, and the people {test['mean_people']:.3g}"
    )
    if pd.isna(test["t"]):
        return f"{means}. There are too few people, or too little variation, for a test."
    verdict = {
        "equivalent": f"They are equivalent, to within {margin}",
        "different": f"They differ, and are not shown to be within {margin}",
        "undecided": f"This shows neither a difference nor equivalence to within {margin}",
    }[test["verdict"]]
    return (
        f"{means}: Welch's t({test['df']:.0f}) = {test['t']:.2f}, p = {test['p']:.2g}, "
        f"d = {test['d']:.2f} (95% interval {test['d_lower']:.2f} to {test['d_upper']:.2f}). "
        f"{verdict} (equivalence p = {test['p_equivalence']:.2g}). {test['note']}"
    ).strip()


def predictive(results: Results) -> str:
    checks = results["predictive_checks"]
    if missed := [MEASURES[name] for name in checks["measure"][checks["outside"]]]:
        return (
            "Simulated from their own posteriors, the people as a group are mispredicted in: "
            f"{', '.join(missed)}."
        )
    return (
        "Simulated from their own posteriors, the people as a group are predicted in each measure."
    )


def recovery(results: Results, study: StudyFile) -> str:
    source = {"fitted": "people's MAPs", "priors": "the priors"}[study.recovery_source]
    table = results["recovery_models"]
    text = (
        f"Recovery, on {study.recovery.people:,} SIMULATED people a model, with true values from "
        f"{source}. A group is {table['group_size'].max():,} of them, resampled."
    )
    if (fewest := table["n"].min()) < study.recovery.people:
        text += (
            f" Some fits have no score, which leaves as few as {fewest:,}: see recovery_fits.csv."
        )
    return text
