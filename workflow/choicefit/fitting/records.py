"""What a fit leaves behind. These classes are the store's format: see store.FORMAT_VERSION."""

import math
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

FEW_DRAWS = 100
"""Of a posterior, kept for simulating from it."""
Status = Literal["ok", "marginal", "failed"]


def _finite_or_none(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


Number = Annotated[float | None, AfterValidator(_finite_or_none)]
"""None where there is no trustworthy value."""


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Checks(Record):
    status: Status
    reason: str
    """Why the status is not ok."""
    rhat_max: Number = None
    ess_min: Number = None
    divergences: int | None = None
    pareto_k: Number = None
    peak_masses: list[Number] = []
    """Empty where an error ended the fit before its chains ran."""
    trace_of: str = ""
    trace: list[list[Number]] = []
    """Unless the status is ok: the thinned chains of the quantity with the worst R-hat."""


class TemperedFit(Record):
    """What every participant and model gets."""

    checks: Checks
    wbic: Number = None
    wbic_mcse: Number = None
    wbic_mcmc: Number = None
    wbic_mcmc_mcse: Number = None
    neg_log_evidence: Number = None
    neg_log_evidence_mcse: Number = None
    map: dict[str, float] = {}
    map_log_posterior: Number = None
    max_log_lik: Number = None
    no_map_reason: str = ""
    decided_by_prior: list[str] = []


class Summary(Record):
    median: Number
    lower: Number
    upper: Number
    mean: Number
    sd: Number


class PosteriorFit(Record):
    """From chains at power 1."""

    checks: Checks
    parameters: dict[str, Summary] = {}
    draws: dict[str, list[float]] = {}
    """A hundred, nearly independent, with each peak in proportion to its mass."""


Fit = TemperedFit | PosteriorFit


class StoredPeak(Record):
    centre: list[float]
    covariance: list[list[float]]
    log_density: float


class StoredLandscape(Record):
    """What the search for peaks found, which every later fit of that person starts from."""

    tempered: list[StoredPeak]
    posterior: list[StoredPeak]
    summits: list[list[float]]
