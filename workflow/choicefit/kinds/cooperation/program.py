"""stan/fit.stan around a binomial regression."""

from choicefit.stan.build import Program, source_text, with_includes


def regression_program() -> Program:
    parts = {"MODEL/prepare": "", "MODEL/generate": ""}
    for part in ("functions", "data", "assign_total"):
        parts[f"MODEL/{part}"] = source_text(f"regression/{part}")
    return Program("the regression", with_includes(source_text("fit"), parts))
