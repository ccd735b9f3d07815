"""The keys that say how hard to work on a fit."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from choicefit.study.section import Section


class Effort(Section):
    """The settings that can change a fit's numbers."""

    chains: Annotated[int, Field(ge=4, le=64)] = 4
    """Chains for each fit, and for each peak where there are several."""
    draws: Annotated[int, Field(ge=10, le=100_000)] = 300
    """Draws a chain at the first try."""
    retries: Annotated[int, Field(ge=0, le=6)] = 4
    """How often a fit that misses its checks is tried again, with more effort."""
    wbic_mcse: PositiveFloat = 0.07
    """The Monte Carlo error to reach for each score. It also sets the
    [checks of a pooled fit](pooling.md#checks)."""
