"""A methods paragraph from the settings that a study really used."""

from collections.abc import Collection, Mapping

from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.study.learner import DELTA_RULE
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.pooling.design import name_of
from choicefit.report.credits import PAPER_REFERENCE, WBIC_REFERENCE, software
from choicefit.results import Results
from choicefit.words import counted, listed

_REFERENCES = {
    "Suganuma": PAPER_REFERENCE,
    "Watanabe": WBIC_REFERENCE,
    "Vehtari": (
        "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner P-C (2021). "
        "Rank-normalization, folding, and localization: an improved R-hat for assessing "
        "convergence of MCMC. Bayesian Analysis 16, 667-718."
    ),
    "Stephan": (
        "Stephan KE, Penny WD, Daunizeau J, Moran RJ, Friston KJ (2009). Bayesian model "
        "selection for group studies. NeuroImage 46, 1004-1017."
    ),
    "Rigoux": (
        "Rigoux L, Stephan KE, Friston KJ, Daunizeau J (2014). Bayesian model selection for "
        "group studies, revisited. NeuroImage 84, 971-985."
    ),
    "Daw": (
        "Daw ND, O'Doherty JP, Dayan P, Seymour B, Dolan RJ (2006). Cortical substrates for "
        "exploratory decisions in humans. Nature 441, 876-879."
    ),
    "Wilson": (
        "Wilson RC, Collins AG (2019). Ten simple rules for the computational modeling of "
        "behavioral data. eLife 8, e49547."
    ),
}


def methods(plan: Plan, results: Results) -> tuple[list[str], list[str]]:
    """Paragraphs, and the references that they cite."""
    paragraphs = [
        _models(plan),
        _fitting(plan, results),
        _simulation(plan, results),
        software(plan.versions, plan.study.seed),
    ]
    text = " ".join(paragraphs)
    return paragraphs, sorted(full for author, full in _REFERENCES.items() if author in text)


def _models(plan: Plan) -> str:
    task, data, models = plan.study.task, plan.study.data, plan.models
    learners = dict.fromkeys(
        m.learner.description or f"the learner {m.learner_name}" for m in models.values()
    )
    sentences = [
        f"We compared {counted(len(models), 'model')} of a task with {len(task.arms):,} arms, "
        f"based on {', '.join(learners)}."
    ]
    if task.reward_unit != 1:
        sentences.append(f"Rewards were divided by {task.reward_unit:g}.")
    if data and data.columns.offered:
        sentences.append("Only the arms on offer entered the softmax.")
    if data:
        sentences.append(
            "Missed trials were skipped, and forced ones were learnt from but not scored."
        )
    if data and data.blank_reward == "no_feedback":
        sentences.append("Trials without feedback were scored, and nothing was learnt from them.")
    if "cue" in plan.labels:
        sentences.append(f"Each trial had one of {counted(len(plan.labels['cue']), 'cue')}.")
    if task.reset_between_blocks:
        sentences.append("Learning started afresh in each block.")
    if any(
        "tau" in model.in_use and model.learner_name == DELTA_RULE and model.fixed.get("tau") != 0
        for model in models.values()
    ):
        sentences.append(
            f"The uncertainty bonus counted an arm's earlier choices plus {task.count_offset:g}."
        )
    priors = {name: model.priors for name, model in models.items()}
    if stated := _by_parameter(priors, "~"):
        sentences.append(f"Priors: {stated}.")
    values = {
        name: {each: f"{value:g}" for each, value in model.fixed.items()} | model.tied
        for name, model in models.items()
    }
    optional = {
        n for m in models.values() for n, each in m.learner.by_name.items() if each.optional
    }
    if stated := _by_parameter(values, "=", always_named=optional):
        sentences.append(f"Values when not free: {stated}.")
    return " ".join(sentences)


def _by_parameter(
    settings: Mapping[str, Mapping[str, object]], sign: str, always_named: Collection[str] = ()
) -> str:
    """`settings` is by model and parameter. The models are named where they differ."""
    models_with: dict[str, dict[str, list[str]]] = {}
    for model, own in settings.items():
        for parameter, setting in own.items():
            models_with.setdefault(parameter, {}).setdefault(str(setting), []).append(model)
    items = []
    for parameter, variants in models_with.items():
        is_named = len(variants) > 1 or parameter in always_named
        for setting, names in variants.items():
            where = f" (in {listed(names)})" if is_named else ""
            items.append(f"{parameter} {sign} {setting}{where}")
    return "; ".join(items)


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
    statuses, first = results["fits"]["status"].value_counts(), results["model_comparison"].iloc[0]
    n_people, criterion = first["n_participants"], CRITERIA[first["ranked_by"]]
    simplest = (
        f" The winner was the model with the fewest free parameters within {nats:g} nats of "
        "the lowest sum."
        if (nats := criterion.simpler_wins_within)
        else ""
    )
    return (
        f"{text} Of {counted(statuses.sum(), 'fit')}, {statuses.get('marginal', 0):,} met only "
        f"R-hat < 1.1 and {statuses.get('failed', 0):,} failed.{_pooling(plan, results)} "
        f"Models were ranked by {criterion.name}, summed over "
        f"{counted(n_people, 'simulated participant' if study.is_simulated else 'participant')} "
        f"({results['excluded']['participant'].nunique():,} {left_out}), and by "
        f"random-effects model selection (Stephan et al. 2009; Rigoux et al. 2014).{simplest}"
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
        "sampling. On its unbounded scale (logit, log or its own), each parameter was normal over "
        f"people{independently}{contrasts}. Its typical value had the stated prior, and the log of "
        "its sd was "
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
    if results.has("demonstrator_test"):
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
