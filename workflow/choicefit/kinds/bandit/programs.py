"""stan/fit.stan around one learner. The one program fits, replays and simulates."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from choicefit.kinds.bandit.study.learner import CHOICE_RULE, DELTA_RULE, Learner, built_in
from choicefit.kinds.bandit.study.learner_text import BLOCKS, NAME, LearnerText
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.stan.build import Program, source_text, with_includes

PREFIX = "learner_"
"""Goes before each of a learner's own names, so that none can collide with ours."""
TRIAL_VALUES = ("chosen_value", "prediction_error", "uncertainty_bonus")

_IN_THE_WALK = {
    **{name: name for name in ("arms", "cues", "utility")},
    "cue": "shown[i]",
    "stage": "stage[i]",
    "t": "nth[i]",
    "counts": "tally[i]",
    "offered": "masks[menu[i]]",
    "choice": "chosen[i]",
    "reward": "paid[i]",
    "forgone": "passed_up[i]",
}
"""Written in place of the name. A local copy would turn data into a node of the gradient's tape."""
_KEYWORDS = """int real complex vector row_vector matrix complex_vector complex_row_vector
    complex_matrix array tuple void data for in while if else return break continue""".split()  # noqa: SIM905


def program_of(model: SubModel) -> Program:
    return program(model.learner_name, model.written)


def programs(models: Mapping[str, SubModel]) -> list[Program]:
    return list(dict.fromkeys(map(program_of, models.values())))


@cache
def program(name: str = DELTA_RULE, written: Learner | None = None) -> Program:
    likelihood = "vectorised" if name == DELTA_RULE else "bandit"
    parts = _learner_parts(written or built_in(name))
    for part in ("functions", "prepare", "assign_total"):
        parts[f"MODEL/{part}"] = source_text(f"{likelihood}/{part}")
    parts |= {
        "MODEL/data": source_text("bandit/data"),
        "MODEL/generate": source_text("bandit/play"),
    }
    scoring = {
        "BEFORE_CHOICE": "",
        "AFTER_CHOOSING": "",
        "ON_CHOICE": source_text("bandit/score_choice"),
        "AFTER_LEARNING": "",
    }
    playing = {
        "BEFORE_CHOICE": source_text("bandit/count"),
        "ON_CHOICE": source_text("bandit/play_choice"),
        "AFTER_CHOOSING": parts["LEARNER/report_choose"],
        "AFTER_LEARNING": parts["LEARNER/report_learn"],
    }
    for walk, hooks in {"SCORING_WALK": scoring, "PLAYING_WALK": playing}.items():
        parts[walk] = with_includes(source_text("bandit/walk"), parts | hooks)
    source = with_includes(source_text("fit"), parts)
    return Program(
        f"the learner {name}", source, is_ours=not written, is_optimised=name == DELTA_RULE
    )


def learners_line(source: str, line: int) -> int | None:
    """The line of the learner's file that this line of its program came from, if any."""
    found = re.search(r"// line (\d+)$", source.splitlines()[line - 1])
    return int(found[1]) if found else None


def located(message: str, model: SubModel) -> str:
    """A message of the running program's, in the terms of the learner's own file."""

    def place(found: re.Match[str]) -> str:
        line = learners_line(program_of(model).source, int(found[1]))
        return f"({model.learner.file}, line {line})" if line else ""

    return re.sub(r"\(in '[^']*', line (\d+)[^)]*\)", place, message).replace(PREFIX, "").strip()


def _learner_parts(learner: Learner) -> dict[str, str]:
    text = LearnerText.of(learner)
    functions = set(re.findall(r"(\w+)\s*\(", text.outermost("functions"))) - set(_KEYWORDS)
    columns = [*learner.columns, *learner.outcomes]
    provided = _IN_THE_WALK | {name: f"further[{at}, i]" for at, name in enumerate(columns, 1)}
    parts = {
        f"LEARNER/{block}": _renamed(code, functions, provided if block in BLOCKS else {})
        for block, code in text.code.items()
    }
    names = [PREFIX + each.name for each in learner.parameters] + [
        each.name for each in CHOICE_RULE
    ]
    parts["LEARNER/declare_parameters"] = f"real {', '.join(names)};"
    parts["LEARNER/set_parameters"] = "\n".join(
        f"{name} = theta[slots[in_force, {at}]];" for at, name in enumerate(names, 1)
    )
    named, states = text.named_values, text.states
    parts["LEARNER/count_reported"] = f"int n_named = {len(named)};\nint n_states = {len(states)};"
    for block in ("choose", "learn"):
        parts[f"LEARNER/report_{block}"] = "\n".join(
            f"if (replay > 1) v[before + i, {2 + named.index(name)}] = {PREFIX}{name};"
            for name in text.reals_in(block)
        )
    parts["LEARNER/report_state"] = "\n".join(
        f"v[before + i, column + {at} * arms] = {PREFIX}{name}[shown[i], k];"
        for at, name in enumerate(states, 2)
    )
    return parts


def _renamed(code: str, functions: Collection[str], provided: Mapping[str, str]) -> str:
    """Each line that is left ends with its number in the learner's file."""

    def renamed(found: re.Match[str]) -> str:
        name, is_called = found[0], code[found.end() :].lstrip().startswith("(")
        if name.startswith('"') or name in _KEYWORDS or (is_called and name not in functions):
            return name
        return PREFIX + name if is_called else provided.get(name, PREFIX + name)

    lines = re.sub(rf'"[^"\n]*"|{NAME.pattern}', renamed, code).split("\n")
    return "\n".join(
        f"{line.rstrip()} // line {number}" for number, line in enumerate(lines, 1) if line.strip()
    )
