"""The programs in stan/, around one learner."""

import re
from functools import cache

from choicefit.errors import StudyError
from choicefit.kinds.bandit.study.learner import DELTA_RULE, Learner
from choicefit.kinds.bandit.study.submodel import SubModel
from choicefit.stan.build import Program, source_text, stanc_fault, with_includes

_STEPS = """\
  vector initial_state(vector theta, int arms)
  vector utilities(vector state, vector theta, int t, data vector counts, data vector offered)
  vector updated_state(vector state, vector theta, int choice, real reward, data vector offered)
  vector trial_values(vector state, vector theta, int t, data vector counts, int choice, real reward)"""  # noqa: E501


@cache
def program(name: str, learner: Learner = DELTA_RULE) -> Program:
    """The learner's lines keep their own numbers."""
    steps = learner.own_text or source_text(f"learners/{learner.name}")
    likelihood = "vectorised" if learner == DELTA_RULE else "stepwise"
    has_values = re.search(r"\btrial_values\s*\(", re.sub(r"//.*|/\*(?s:.*?)\*/", "", steps))
    fallback = "" if has_values else "#include functions/no_trial_values.stan"
    text = source_text(name).replace("#include TRIAL_VALUES.stan", fallback)
    rest = text.replace("LIKELIHOOD/", f"{likelihood}/").partition("#include LEARNER.stan")[2]
    source = f"functions {{ {steps}{with_includes(rest)}"
    return Program(f"{name}.stan for {learner.name}", source, is_ours=not learner.file)


def fitting_program(model: SubModel) -> Program:
    return program("fit" if model.free else "play", model.learner)


def programs(models: dict[str, SubModel]) -> list[Program]:
    """All that a study can need, the slowest to compile first."""
    playing = [program("play", model.learner) for model in models.values()]
    return list(dict.fromkeys([*map(fitting_program, models.values()), *playing]))


def check_syntax(learner: Learner) -> None:
    """Of a user's own learner. It takes a moment, where compiling takes half a minute."""
    file, whole = learner.file, program("play", learner)
    if not file or whole.is_compiled:
        return
    if fault := stanc_fault(learner.own_text, ".stanfunctions", file):
        raise StudyError(f"{file} does not compile.\n{fault}")
    if fault := stanc_fault(whole.source, ".stan", file):
        raise StudyError(
            f"{file} must define these functions, of which the last is optional:\n{_STEPS}\n"
            f"Stan says: {fault.rpartition('-' * 20)[2].strip()}"
        )


def located(message: str, learner: Learner) -> str:
    """Stan's message, with the user's own file named where the line is theirs."""

    def place(found: re.Match[str]) -> str:
        is_theirs = int(found[1]) <= learner.own_text.count("\n")
        return f"({learner.file}, line {found[1]})" if is_theirs else ""

    return re.sub(r"\(in '[^']*', line (\d+)[^)]*\)", place, message).strip()
