"""The report of a study that fits sub-models, section by section."""

from collections.abc import Iterator

from choicefit.kinds.bandit.plan import Plan
from choicefit.kinds.bandit.report import (
    effect_figures,
    estimate_figures,
    findings,
    fit_figures,
    grids,
    play_figures,
)
from choicefit.kinds.bandit.report.methods import methods
from choicefit.kinds.bandit.tables.criteria import CRITERIA
from choicefit.report.document import Block, Chart, Report, Table
from choicefit.report.grid import grid
from choicefit.results import Results

_REMEDIES = {
    "error": "Mend what the message names, and run again.",
    "masses": "Raise fitting.retries. If it stays, see whether this person kept to one arm.",
    "disagree": "Raise fitting.draws. If it stays, narrow the priors or free fewer parameters.",
    "": "Raise fitting.draws or fitting.retries, and check that task.reward_unit suits the priors.",
}
"""By a word of the reason."""


def bandit_report(plan: Plan, results: Results) -> Report:
    sections: dict[str, Iterator[Block]] = {"Recovery": _recovery(plan, results)}
    if plan.study.data:
        sections = {
            "The answer": _answer(plan, results),
            "The models": _models(plan, results),
            "People by models": _people(plan, results),
            "Estimates": _estimates(plan, results),
            "Effects": _effects(plan, results),
            "Conditions": _conditions(results),
            "The demonstrator": _demonstrator(plan, results),
            "Predictive checks": _predictive(plan, results),
            **sections,
            "Diagnostics": _diagnostics(results),
        }
    blocks = {title: list(section) for title, section in sections.items()}
    return Report(
        plan.study.name, plan.study.is_simulated, blocks | {"Methods": methods(plan, results)}
    )


def _answer(plan: Plan, results: Results) -> Iterator[Block]:
    yield findings.answer(results)
    doubts = findings.headline(results)
    if results.has("prior_sensitivity"):
        doubts.append(findings.sensitivity(results, plan.study))
    yield doubts


def _models(plan: Plan, results: Results) -> Iterator[Block]:
    chance = results["model_comparison"]["chance_sum"].iloc[0]
    at_random = f"; choosing at random would score {chance:.1f}" if chance > 0 else ""
    nats = CRITERIA[findings.ranked_by(results)].simpler_wins_within
    rule = f", with the simpler model winning within {nats:g} nats" if nats else ""
    shows_wins = findings.shows_wins(results)
    wins = f' "Wins" is over resamples of people{rule}.' if shows_wins else ""
    caption = (
        f"An x marks a free parameter. Scores are in nats, and lower is better{at_random}. SE is "
        "that of the gap, paired over people, and pxp is the probability of being the commonest "
        f"model.{wins}"
    )
    models = grids.models(results, shows_wins)
    yield Table("model_comparison", models, caption, is_typeset=True)
    if results.winner and len(plan.models) > 1:
        most = fit_figures.MOST_MODELS
        some = f", for the best {most}" if len(plan.models) > most else ""
        caption = f"Each model's gap to the best{some}, with its 95% interval."
        yield Chart("differences", fit_figures.differences(results), caption)
    if results.has("families"):
        caption = "Models that free a parameter, against those that fix it. A gain favours free."
        yield Table("families", grids.families(results), caption)
    if results.has("prior_sensitivity"):
        yield Table(
            "prior_sensitivity",
            grids.sensitivity(results),
            findings.sensitivity(results, plan.study),
        )


def _people(plan: Plan, results: Results) -> Iterator[Block]:
    if results.winner and len(plan.models) > 1:
        figure = fit_figures.people_by_models(results)
        caption = (
            "Light cells fit a person nearly as well as any model does. The bars give each "
            "model's expected share of the population."
        )
        yield Chart("people_by_models", figure, caption)


def _estimates(plan: Plan, results: Results) -> Iterator[Block]:
    if (winner := results.winner) and plan.models[winner].free:
        model, pooled = plan.models[winner], findings.group_caption(results)
        if pooled:
            yield Table("pooled_group", grids.group(results), pooled)
        group = " and the group's distribution from the pooled fit" if pooled else ""
        if pooled and plan.design and plan.design.factors:
            group += ", for people at the average of the covariates and conditions"
        caption = f"People's separate posterior medians under {winner}, against the priors{group}."
        yield Chart("estimates", estimate_figures.estimates(results, winner, model), caption)
        if pooled:
            caption = (
                "How pooling changed each estimate. A dot on the diagonal did not move, and "
                "the level line is the typical value."
            )
            yield Chart("shrinkage", estimate_figures.shrinkage(results, winner, model), caption)
    if results.has("demonstrator"):
        caption = (
            f"The demonstrator: the median MAP under {results['demonstrator']['model'].iloc[0]}. "
            f"Model units are rewards divided by {plan.study.task.reward_unit:g}."
        )
        yield Table("demonstrator", grids.demonstrator(results), caption)


def _effects(plan: Plan, results: Results) -> Iterator[Block]:
    design, winner = plan.design, results.winner
    if design and winner and findings.has_rows_of_winner(results, "effects"):
        yield Table("effects", grids.effects(results), findings.effects(results))
        yield Chart(
            "effects", effect_figures.forest(results), "Each effect, with its 95% interval."
        )
        for number, factor in enumerate(design.factors, 1):
            is_paired = factor is design.visits
            figure = effect_figures.against(results, plan.models[winner], factor, is_paired)
            caption = (
                f"People's pooled estimates by {factor.name}, and the typical value with its 95% "
                "interval. The fit pulls people towards that value, so their scatter is no test."
            )
            yield Chart(f"covariate_{number}", figure, caption)
    if findings.has_rows_of_winner(results, "correlations"):
        caption = "Of people's true values. One between visits is the test-retest reliability."
        yield Table("correlations", grids.correlations(results), caption)


def _conditions(results: Results) -> Iterator[Block]:
    if results.has("condition_models"):
        yield findings.conditions(results)
    if findings.has_rows_of_winner(results, "condition_parameters"):
        caption = f"Differences in the typical value under {results.winner}, in model units."
        yield Table("condition_parameters", grids.condition_parameters(results), caption)
    if results.has("condition_frequencies"):
        yield Table(
            "condition_frequencies",
            grids.condition_frequencies(results),
            "The models' expected frequencies.",
        )


def _demonstrator(plan: Plan, results: Results) -> Iterator[Block]:
    if results.has("demonstrator_test"):
        yield findings.demonstrator(results)
        caption = (
            "Left: the mean reward, with 95% intervals over individuals. Right: a dot for "
            "each individual."
        )
        yield Chart("demonstrator", play_figures.demonstrator(results, plan.study), caption)


def _predictive(plan: Plan, results: Results) -> Iterator[Block]:
    if results.has("predictive_checks"):
        yield findings.predictive(results)
        caption = (
            f"Group means, against simulations under {results.winner}. A good model leaves at "
            "most about 5% of people outside their own interval."
        )
        yield Table("predictive_checks", grids.predictive(results), caption)
        caption = "A mark for each person. A cross lies outside that person's own 95% interval."
        yield Chart("predictive_checks", play_figures.predictive(results, plan.study), caption)
        caption = (
            f"Marks are the people. Bars are the central 95% of simulations under {results.winner}."
        )
        for number, (title, keys) in enumerate(plan.study.pictures.items(), 1):
            yield Chart(f"picture_{number}", play_figures.picture(results, title, keys), caption)
    elif plan.about_world.startswith("not"):
        yield f"The task was {plan.about_world}."


def _recovery(plan: Plan, results: Results) -> Iterator[Block]:
    if results.has("recovery_power"):
        yield Table("recovery_power", grids.power(results), findings.power(results))
    if not results.has("recovery_models"):
        return
    yield findings.recovery(results, plan.study)
    captions = {
        "confusion": "Confusion: how often each model wins, given the true one. Rows sum to 1.",
        "inversion": (
            "Inversion: which model is true, given the winner, if all are equally likely. "
            "Columns sum to 1."
        ),
    }
    for column, caption in captions.items() if len(plan.recovered_models) > 1 else ():
        yield Chart(
            f"recovery_{column}",
            play_figures.confusion(results, column),
            caption,
            is_simulated=True,
        )
    if results.has("recovery_parameters"):
        yield Table(
            "recovery_parameters",
            grids.recovered_parameters(results),
            "Posterior medians and intervals, against the truth.",
        )
        models = results["recovery_parameters"]["model"]
        winner = results.winner if plan.study.data else None
        shown = winner if winner in set(models) else models.value_counts().idxmax()
        caption = f"Posterior medians and 95% intervals under {shown}, in model units."
        yield Chart(
            "recovery_parameters",
            play_figures.recovered(results, str(shown)),
            caption,
            is_simulated=True,
        )
    if results.has("recovery_tradeoffs"):
        table = results["recovery_tradeoffs"].sort_values(
            "error_correlation", key=abs, ascending=False
        )
        columns = {
            "model": "model",
            "first": "first",
            "second": "second",
            "rank correlation": "error_correlation:.2f",
        }
        yield Table(
            "recovery_tradeoffs",
            grid(table[:10], columns),
            "The strongest trade-offs: pairs of parameters whose errors go together.",
        )


def _diagnostics(results: Results) -> Iterator[Block]:
    if results.has("pooled_scores"):
        verdict, lines = findings.pooling(results)
        yield verdict
        yield findings.first_few(lines, "pooled_scores.csv")
    yield findings.convergence(results)
    if len(table := findings.troubles(results)):
        remedies = [
            next(each for word, each in _REMEDIES.items() if word in note) for note in table["note"]
        ]
        columns = {
            "participant": "who",
            "model": "model",
            "fit for": "fit",
            "status": "status",
            "why": "note",
        }
        caption = (
            "Worst first. A marginal fit stays in the sums. A failed one has no numbers, and "
            "excluded.csv lists anyone who left the sums for that reason."
        )
        yield Table("fits", grid(table, columns) | {"what to do": remedies}, caption)
    if results.has("traces"):
        caption = (
            "The quantity with the highest R-hat in the worst fits. Chains that mix well "
            "overlap, and do not drift."
        )
        yield Chart("traces", fit_figures.traces(results), caption)
    if results.has("excluded"):
        table = results["excluded"]
        yield Table(
            "excluded",
            grid(table.assign(who=grids.who(table)), {"participant": "who", "reason": "reason"}),
            "Left out.",
        )
