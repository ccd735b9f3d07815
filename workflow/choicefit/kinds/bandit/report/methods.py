"""A methods section from the settings that a study really used."""

import pandas as pd

from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.report.model_methods import model_methods
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.pooling.design import name_of
from choicefit.report.credits import cited_in, software
from choicefit.report.document import Block
from choicefit.results import Results
from choicefit.words import counted, listed


def methods(plan: Plan, results: Results) -> list[Block]:
    """It ends with the references that it cites."""
    blocks = [
        *model_methods(plan),
        _fitting(plan, results),
        _simulation(plan, results),
        software(plan.versions, plan.study.seed),
    ]
    return [*blocks, list(map(str, cited_in(" ".join(map(str, blocks)))))]


def _fitting(plan: Plan, results: Results) -> str:
    study, effort = plan.study, plan.study.fitting
    unit = "participant, in each condition," if plan.identities else "participant"
    left_out = "left out, wholly or in a condition" if plan.identities else "left out"
    text = (
        f"Each model was fitted to each {unit} separately. We searched for "
        f"every peak of the posterior, and ran {effort.chains} chains of Stan's No-U-Turn sampler "
        f"in each, with {effort.draws:,} draws a chain, doubled up to {effort.retries} times "
        "until R-hat < 1.01, the effective sample size was at least 400 (Vehtari et al. 2021) "
        "and under 1% of draws diverged. WBIC (Watanabe 2013), with the likelihood raised to 1 / "
        "log(scored trials), and the log evidence were estimated by importance sampling to a "
        f"target error of {effort.wbic_mcse:g}, and WBIC was checked against the chains."
    )
    if not study.data:
        return text
    statuses = pd.concat(
        [results["fits"]["status"], results["posterior_checks"]["status"]]
    ).value_counts()
    first = results["model_comparison"].iloc[0]
    n_people, criterion = first["n_participants"], CRITERIA[first["ranked_by"]]
    selection = ""
    if pd.notna(first["pxp"]):
        selection = (
            " The models' frequencies came from random-effects model selection (Stephan et al. "
            "2009; Rigoux et al. 2014)."
        )
    simplest = (
        f" The winner was the model with the fewest free parameters within {nats:g} nats of "
        "the lowest sum."
        if (nats := criterion.simpler_wins_within) and len(plan.models) > 1 and results.winner
        else ""
    )
    return (
        f"{text} Of {counted(statuses.sum(), 'fit')}, {statuses.get('marginal', 0):,} met only "
        f"R-hat < 1.1 and {statuses.get('failed', 0):,} failed.{_pooling(plan, results)} "
        f"Models were ranked by {criterion.name}, summed over "
        f"{counted(n_people, 'simulated participant' if study.is_simulated else 'participant')} "
        f"({results['excluded']['participant'].nunique():,} {left_out}).{simplest}{selection}"
    )


def _pooling(plan: Plan, results: Results) -> str:
    if not results.has("pooled_scores"):
        return ""
    independently = "" if plan.study.correlations else ", independently"
    varying = any(model.vary for model in plan.models.values())
    contrasts = (
        " (for one with a value for each label, their mean and contrasts were)" if varying else ""
    )
    models = results["pooled_group"].groupby("status")["model"].unique()
    troubles = "".join(
        f" The fit of {listed(list(models[status]))} {words}."
        for status, words in {"marginal": "met only looser checks", "failed": "failed"}.items()
        if status in models
    )
    return (
        f" Each model was also fitted hierarchically to the participants, by importance "
        "sampling. A parameter's unbounded scale was the logit between its prior's bounds, the log "
        "where that prior was positive, and otherwise its own. On it, each parameter was normal "
        f"over people{independently}{contrasts}. Its typical value had the stated prior, and the "
        "log of its sd was "
        "normal(log(s / 2), 1), where s is half the distance between that prior's 16th and 84th "
        "centiles. Held-out prediction scores a person by minus the log probability of their "
        f"choices, given everyone else's.{_design(plan)}{troubles}"
    )


def _design(plan: Plan) -> str:
    if not (design := plan.design):
        return ""
    sentences = [""]
    if design.factors:
        sentences.append(
            f"Each parameter's mean on that scale was linear in "
            f"{', '.join(name_of(term) for term in design.terms[1:])}, and each effect had a "
            "normal(0, s) prior. These terms were centred. A number was divided by its sd, and a "
            "label or the higher of two values had a step of 1 from the first. Intervals are "
            "central 95% posterior intervals, with no adjustment for their number."
        )
        firsts = [f"{each.labels[0]} for {each.name}" for each in design.factors if each.labels]
        sentences += [f"The first label was {', '.join(firsts)}."] if firsts else []
    if design.visits:
        sentences.append(
            "A person's mean over the conditions and their contrasts varied independently, each "
            "with an sd that had the prior above, and a person was held out whole."
        )
    if design.correlations:
        sentences.append("The correlations between parameters had an LKJ(2) prior.")
    return " ".join(sentences)


def _simulation(plan: Plan, results: Results) -> str:
    study, sentences = plan.study, []
    if plan.about_world.startswith("estimated"):
        sentences.append(f"For simulation, the payoffs were {plan.about_world}.")
    if results.has("recovery_power"):
        sentences.append("Power was the share of simulated studies whose interval excluded 0.")
    if results.has("demonstrator_test") and results["demonstrator_test"]["t"].notna().all():
        sentences.append(
            f"{study.demonstrator.agents:,} agents played the task at the median MAP, and were "
            "compared with the participants by Welch's t-test and by two one-sided tests at a "
            f"margin of d = {study.demonstrator.margin:g}."
        )
    if results.has("predictive_checks"):
        sentences.append(
            "Each participant's task was simulated from 100 draws of their posterior: the "
            "hierarchical one where that fit passed its checks, and otherwise their own."
        )
    if results.has("recovery_models"):
        source = {"fitted": "the participants' estimates", "priors": "the priors"}[
            study.recovery_source
        ]
        sentences.append(
            f"For recovery (Wilson & Collins 2019), {study.recovery.people:,} people were "
            f"simulated under each model, with parameters from {source}, and fitted in the same "
            "way."
        )
    return " ".join(sentences)
