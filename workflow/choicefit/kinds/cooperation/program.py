"""stan/fit.stan around a binomial regression."""

from choicefit.stan.build import Program, source_text, with_includes


def regression_program() -> Program:
    text = source_text("fit").replace("#include LEARNER.stan", "")
    text = text.replace("#include trials.stan", "#include regression/cells.stan")
    return Program("the regression", with_includes(text.replace("LIKELIHOOD/", "regression/")))
