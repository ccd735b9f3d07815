"""A sub-model with every default and override applied."""

from choicefit.study.priors import Prior
from choicefit.study.section import Section


class SubModel(Section):
    """Has no name, because a name does not change a fit. Keys follow the learner's order."""

    priors: dict[str, Prior]
    fixed: dict[str, float]

    @property
    def free(self) -> list[str]:
        return list(self.priors)
