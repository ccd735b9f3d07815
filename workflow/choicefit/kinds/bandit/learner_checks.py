"""Find the mistakes in a user's learner in a moment, where compiling takes half a minute."""

import re

from choicefit.errors import StudyError
from choicefit.kinds.bandit.programs import PREFIX, TRIAL_VALUES, learners_line, program_of
from choicefit.kinds.bandit.study.learner import Learner
from choicefit.kinds.bandit.study.learner_text import BLOCKS, PROVIDED, LearnerText, without_strings
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.stan.build import stanc_says

_TYPE = r"\b(?:int|real|vector|row_vector|matrix)\s*(?:\[[^;{}]*?\])?"


def check_learner(model: SubModel) -> None:
    learner, text = model.learner, LearnerText.of(model.learner)
    if not text.code.keys() & set(BLOCKS) and "updated_state" in text.names_in("functions"):
        raise StudyError(_upgrade(learner, text))
    for block in BLOCKS:
        if block not in text.code:
            raise StudyError(f"{text.file} has no {block} block. See docs/write-a-learner.md.")
        _check_names(learner, text, block)
    if not (program := program_of(model)).is_compiled:
        _check_with_stan(program.source, text)
    used = {name for block in BLOCKS for name in text.names_in(block)}
    for name in _declared(learner):
        if name not in used:
            raise StudyError(
                f"{text.file} never uses {name}, which learners.{model.learner_name} declares. "
                "Use it, or remove it there."
            )


def _declared(learner: Learner) -> list[str]:
    return [*(each.name for each in learner.parameters), *learner.columns, *learner.outcomes]


def _check_names(learner: Learner, text: LearnerText, block: str) -> None:
    """Those that a learner is given, each in its own blocks and only to read."""
    ours = {name for names in PROVIDED.values() for name in names}
    if clashes := ours & set(_declared(learner)):
        raise StudyError(f"{text.file}: every learner is given {min(clashes)}, so rename yours.")
    hidden = {
        "start": [*learner.columns, *learner.outcomes],
        "choose": learner.outcomes,
        "learn": [],
    }
    unseen = {*hidden[block], *ours - set(PROVIDED[block])}
    code = without_strings(text.code[block])
    for name in sorted(ours) + _declared(learner):
        faults = {
            rf"(?:{_TYPE}|\bfor\s*\()\s*\b{name}\b": f"{name} is given to the learner. Call your "
            "own variable something else."
        }
        if name in unseen:
            faults[rf"\b{name}\b(?!\s*\()"] = f"{block} cannot see {name}."
        elif name != "utility":
            assigned = rf"(?:^|[;{{}})]|\belse)\s*\b{name}\s*(?:\[[^;=]*\])?\s*\.?[-+*/]?=(?!=)"
            faults[assigned] = f"{name} cannot be changed. Copy it to a variable of your own."
        for pattern, words in faults.items():
            if found := re.search(pattern, code):
                raise text.fault(code.count("\n", 0, found.end()) + 1, words)


def _check_with_stan(source: str, text: LearnerText) -> None:
    passed, said = stanc_says(source)
    for message in re.split(r"\n(?=Warning|Syntax error|Semantic error)", said):
        place = re.search(r"line (\d+)", message)
        if not place or (message.startswith("Warning") and "int division" not in message):
            continue
        # Stan notices a missing semicolon only on the next line, which may be one of ours.
        lines = (learners_line(source, line) for line in range(int(place[1]), 0, -1))
        words = " ".join(message.rpartition("-" * 20)[2].replace(PREFIX, "").split())
        if message.startswith("Warning"):
            words = (
                "one whole number divided by another is rounded down. Write 1.0 for 1, or use %/%."
            )
        raise text.fault(next(filter(None, lines), 1), words)
    if not passed:
        raise StudyError(f"{text.file} does not compile. {said}")


def _upgrade(learner: Learner, text: LearnerText) -> str:
    """For a learner of three functions, as choicefit 0.2 had them."""
    names = [each.name for each in learner.parameters]
    theta = f"[{', '.join(names)}]'" if names else "zeros_vector(0)"
    lines = [
        "start {",
        f"  vector[rows(initial_state({theta}, arms))] the_state = initial_state({theta}, arms);",
        "}",
        "choose {",
        f"  utility = utilities(the_state, {theta}, t, counts, offered);",
        "}",
        "learn {",
    ]
    if "trial_values" in text.names_in("functions"):
        lines.append(
            f"  vector[3] the_values = trial_values(the_state, {theta}, t, counts, choice, reward);"
        )
        lines += [f"  real {name} = the_values[{at}];" for at, name in enumerate(TRIAL_VALUES, 1)]
    lines += [f"  the_state = updated_state(the_state, {theta}, choice, reward, offered);", "}"]
    heading = f"a learner is now three blocks. Add these lines at the end of {text.file}:"
    return "\n".join([heading, "", *lines])
