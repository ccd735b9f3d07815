"""What the tables say, in sentences, for the terminal and the page alike."""

import math

import pandas as pd

from choicefit.comparison.fits import FAR_FROM_EVIDENCE
from choicefit.kinds.bandit.report.grids import who
from choicefit.kinds.bandit.simulation.behaviour import MEASURES
from choicefit.kinds.bandit.study.schema import StudyFile
from choicefit.kinds.bandit.study.submodel import SubModel, parameter_of
from choicefit.kinds.bandit.tables.caveats import TOO_CLOSE, favourites, favours
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.pooling.records import GROUP_FAILED, LOW_RELIABILITY
from choicefit.results import Results
from choicefit.study.priors import AnyPrior
from choicefit.words import counted, listed, named_people

_MANY = 0.2  # of people outside their own 95% interval
_LARGE_IN_SDS = 0.3  # between people
_LARGE_SHARE = 0.1
_TROUBLES_SHOWN = 12


def ranked_by(results: Results) -> str:
    return str(results["model_comparison"]["ranked_by"].iloc[0])


def contradiction(results: Results) -> str:
    """Where WBIC or the evidence ranks, and both other criteria name another winner."""
    others = favourites(results["model_comparison"])
    key = ranked_by(results)
    own = others.pop(key, None)
    if key == "held_out" or len(others) < 2 or own in others.values():
        return ""
    return f"Both other criteria contradict {CRITERIA[key].name}: {favours(others)}."


def simplest(results: Results) -> str:
    """Where the winner is not the model with the lowest sum."""
    table, key = results["model_comparison"].set_index("model"), ranked_by(results)
    gaps, nats = table[f"delta_{key}"], CRITERIA[key].simpler_wins_within
    if not results.winner or not nats or not gaps[results.winner]:
        return ""
    return (
        f"{gaps.idxmin()} has the lowest sum, by {gaps[results.winner]:.2f} nats, but "
        f"{results.winner} wins, as it has fewer parameters and is within {nats:g} nats."
    )


def answer(results: Results) -> str:
    table = results["model_comparison"].sort_values("rank", kind="stable")
    if not results.winner:
        return "No model is named the winner."
    best, people = table.iloc[0], counted(table["n_participants"].iloc[0], "participant")
    if len(table) == 1:
        return f"{best['model']} was fitted to {people}."
    key, second = ranked_by(results), table.iloc[1]
    gap, criterion = f"delta_{key}", CRITERIA[key]
    text = f"For {people}, {best['model']} wins by {criterion.name}"
    if reason := simplest(results):
        text += f". {reason}"
    else:
        error = "" if pd.isna(se := second[f"{gap}_se"]) else f" (standard error {se:.1f})"
        text += f", {second[gap]:.1f} nats ahead of the next, {second['model']}{error}."
    if against := contradiction(results):
        return f"{against} {text}"
    if pd.notna(best["pxp"]):
        name, nats = best["model"], criterion.simpler_wins_within
        if shows_wins(results):
            rule = f"With the simpler model winning within {nats:g} nats, " if nats else ""
            text += f" {rule}{name} wins in {best['win_share']:.0%} of resamples of the people."
        text += f" The probability that {name} is the commonest model is {best['pxp']:.2f}."
    return text


def shows_wins(results: Results) -> bool:
    """Among models that cannot be told apart, the simplest wins every resample by the rule
    alone."""
    is_close = any(TOO_CLOSE in caveat for caveat in results["caveats"]["caveat"])
    return len(results["model_comparison"]) > 1 and not (is_close or contradiction(results))


def headline(results: Results) -> list[str]:
    """What undermines the answer, and always which model WBIC favours."""
    found = list(results["caveats"]["caveat"])
    winners = favourites(results["model_comparison"])
    if (
        len(results["model_comparison"]) > 1
        and len(winners) > 1
        and len(set(winners.values())) == 1
    ):
        found.insert(0, f"The criteria agree: {favours(winners)}.")
    return found


def doubts(results: Results) -> list[str]:
    """All of caveats.csv: the comparison's own, and those from every later table."""
    people, found = results["participants"], list(results["caveats"]["caveat"])
    if results.has("pooled_scores") and pooling(results)[1]:
        found.append("Some pooled fits are marginal or failed. See pooled_scores.csv.")
    if len(guessers := people[people["better_than_chance"].isin([False])]):
        found.append(
            f"No model beats chance for {guessers['participant'].nunique():,} of the people: "
            f"{named_people(list(who(guessers)))}."
        )
    seen = results.rows("reliability", model=results.winner)
    if faint := list(seen["parameter"][seen["reliability"] < LOW_RELIABILITY]):
        found.append(
            f"The reliability of {listed(faint)} is under {LOW_RELIABILITY:g}, so one person's "
            "estimate is mostly noise. See reliability.csv."
        )
    if "condition" in people and results["pooled_scores"].empty:
        found.append("The conditions' parameters are not compared, as that needs a pooled fit.")
    if results.has("excluded"):
        found.append(f"Left out: {named_people(list(who(results['excluded'])))}. See excluded.csv.")
    return [*found, *_doubts_from_chains(results)] if "fits" in results else found


def _doubts_from_chains(results: Results) -> list[str]:
    fits, found = results["fits"], []
    if len(troubles(results)):
        found.append(f"{convergence(results)} See fits.csv and posterior_checks.csv.")
    if len(far := fits[fits["wbic_far_from_evidence"]]):
        found.append(
            f"WBIC is over {FAR_FROM_EVIDENCE} away from minus the log evidence in "
            f"{counted(len(far), 'fit')}, of {named_people(list(who(far).unique()))}."
        )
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
            f"Under {results.winner}, the prior mostly decides the estimate of {listed(counts)}."
        )
    if results.has("predictive_checks") and (missed := _mispredicted(results)):
        found.append(
            f"{results.winner} is the best of these models, but it mispredicts "
            f"{'; '.join(missed)}.{_about_world(results)}"
        )
    return found


def _mispredicted(results: Results) -> list[str]:
    """With many people any miss is outside its interval, so its size must matter too."""
    missed, checks = [], results["predictive_checks"]
    spread = results["predictive_people"].groupby("measure")["observed"].std()
    for row in checks.itertuples():
        if row.outside and abs(row.observed - row.predicted) > _LARGE_IN_SDS * spread[row.measure]:
            values = f"predicted {row.predicted:.3g}, observed {row.observed:.3g}"
            missed.append(f"{MEASURES[row.measure]} ({values})")
        elif row.n_outside > 1 + _MANY * row.n_participants:
            missed.append(
                f"{MEASURES[row.measure]} in {row.n_outside:,} of its {row.n_participants:,} fits"
            )
    if results.has("predictive_pictures"):
        for title, cells in results["predictive_pictures"].groupby("picture", sort=False):
            gaps = (cells["observed"] - cells["predicted"]).abs()
            size = cells["observed"].abs().max()
            if (cells["outside"] & (gaps > _LARGE_SHARE * size)).mean() > _LARGE_SHARE:
                missed.append(f'the picture "{title}", by up to {gaps.max():.2g}')
    return missed


def group_caption(results: Results) -> str:
    """Empty where the winner has no pooled estimates."""
    if results.rows("pooled_group", model=results.winner)["median"].isna().all():
        return ""
    has_effects = has_rows_of_winner(results, "effects")
    alike = " It is among people who have the same covariates and condition." if has_effects else ""
    return (
        f"The group under {results.winner}, in model units. An sd is on the "
        f"unbounded scale: {_scales(results)}.{alike}"
    )


def _scales(results: Results) -> str:
    """Of the winner's parameters. The prior's bounds decide it, and not the parameter's."""
    names: dict[str, dict[str, None]] = {}
    for name, prior in SubModel.model_validate(
        results.record["models"][results.winner]
    ).priors.items():
        names.setdefault(_scale(prior), {})[parameter_of(name)] = None
    return "; ".join(f"{scale} for {', '.join(own)}" for scale, own in names.items())


def _scale(prior: AnyPrior) -> str:
    lower, upper = prior.support
    if math.isinf(upper):
        return "the value itself" if math.isinf(lower) else "the log"
    return "the logit" if (lower, upper) == (0, 1) else f"the logit between {lower:g} and {upper:g}"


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


def pooling(results: Results) -> tuple[str, list[str]]:
    """How the pooled fits fared, and each group or person whose weights were not ok."""
    groups = results["pooled_group"].drop_duplicates("model")
    groups = groups.assign(who="the group").query("status != 'ok'")
    people = results["pooled_scores"].assign(who=lambda rows: "participant " + who(rows))
    people = people[(people["status"] != "ok") & (people["note"] != GROUP_FAILED)]
    table = pd.concat([groups, people.sort_values("status", kind="stable")])
    lines = [f"{row.status}: {row.who} under {row.model}: {row.note}" for row in table.itertuples()]
    if not lines:
        return "Pooled fits: all passed their sampling checks.", []
    return "Pooled fits: not all are ok. Where the ESS is low, raise fitting.retries.", lines


def first_few(lines: list[str], tables: str) -> list[str]:
    hidden = len(lines) - _TROUBLES_SHOWN
    return [*lines[:_TROUBLES_SHOWN], f"{hidden:,} more: see {tables}"] if hidden > 0 else lines


def sensitivity(results: Results, study: StudyFile) -> str:
    table, factor = results["prior_sensitivity"], study.comparison.prior_factor
    winners = table[table["rank"] == 1].groupby("priors")["model"].first()
    under = {priors: winners.get(priors, "no model") for priors in ("narrower", "wider")}
    if winners.empty:
        return "No model is named the winner under any of the priors."
    if table["ranked_by"].nunique() > 1:
        return (
            "A pooled fit failed under only some of the priors, so their rankings are by different "
            "criteria and cannot be compared. See prior_sensitivity.csv."
        )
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
    criterion = CRITERIA[table["ranked_by"].iloc[0]]
    nats = criterion.simpler_wins_within
    rule = f", or the simplest within {nats:g} nats of it" if nats else ""
    return f"The best model in each condition by {criterion.name}{rule}: {', '.join(winners)}."


def has_rows_of_winner(results: Results, table: str) -> bool:
    return results.has(table) and not results.rows(table, model=results.winner).empty


def effects(results: Results) -> str:
    table = results.rows("effects", model=results.winner)
    clear = table[(table["lower"] > 0) | (table["upper"] < 0)]
    names = [f"{row.term} on {row.parameter}" for row in clear.itertuples()]
    found = f"{len(names)} exclude{'s' if len(names) == 1 else ''} 0: {listed(names)}"
    return (
        f"Effects under {results.winner}, on the unbounded scale ({_scales(results)}). Of "
        f"{counted(len(table), 'interval')}, {found if names else 'none excludes 0'}. With no true "
        "effect, up to 1 in 20 would."
    )


def power(results: Results) -> str:
    first = results["recovery_power"].iloc[0]
    design = {"groups": "two groups", "visits": "two visits", "number": "a covariate"}
    return (
        f"Power under {first['model']}, from {first['studies']:,} SIMULATED studies of "
        f"{design[first['design']]}. Where nothing is planted, a finding is a false one."
    )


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
    return f"{_predicted(results)}{_about_world(results)}"


def _about_world(results: Results) -> str:
    about = results.record.get("about_world")
    return f" The payoffs were {about}." if about else ""


def _predicted(results: Results) -> str:
    checks = results["predictive_checks"]
    if missed := [MEASURES[name] for name in checks["measure"][checks["outside"]]]:
        names = ", ".join(missed)
        return f"The group lies outside the model's 95% predictive interval in: {names}."
    return "The group lies within the model's 95% predictive interval in every measure."


def recovery(results: Results, study: StudyFile) -> str:
    source = {"fitted": "people's estimates", "priors": "the priors"}[study.recovery_source]
    table = results["recovery_models"]
    text = (
        f"Recovery, on {study.recovery.people:,} SIMULATED people a model, with true values from "
        f"{source}. A group is {table['group_size'].max():,} of them, resampled."
    )
    if (fewest := table["n"].min()) < study.recovery.people:
        text += (
            f" Some fits have no score, which leaves as few as {fewest:,}: see recovery_fits.csv."
        )
    return text + _about_world(results)
