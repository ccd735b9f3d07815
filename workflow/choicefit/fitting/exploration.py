"""Chains in every peak and importance sampling beside them, each checking the other."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from choicefit.arrays import Floats
from choicefit.fitting.approximation import Approximation, approximate_lone_peak, approximate_peaks
from choicefit.fitting.chains import Chains, run_chains
from choicefit.fitting.density import Density
from choicefit.fitting.diagnostics import Convergence, Estimate, chain_mean
from choicefit.fitting.importance import ImportanceSample, importance_sample, importance_sample_once
from choicefit.fitting.peaks import Peak
from choicefit.fitting.records import Checks, Status
from choicefit.study.effort import Effort


@dataclass(frozen=True)
class Exploration:
    approximation: Approximation
    sample: ImportanceSample
    chains: list[Chains]
    """One set for each peak."""

    @property
    def convergence(self) -> Convergence:
        return Convergence.worst([peak.convergence for peak in self.chains])

    @cached_property
    def chains_log_lik(self) -> Estimate:
        """The chains' mean, with peaks weighted by mass."""
        means = [chain_mean(peak.log_lik) for peak in self.chains]
        masses = self.sample.peak_masses
        return Estimate(
            float(masses @ [mean.value for mean in means]),
            math.hypot(*(masses * [mean.mcse for mean in means])),
        )

    @property
    def log_lik(self) -> Estimate:
        """The most precise mean that can be trusted."""
        return self.sample.mean_log_lik if self.sample.is_reliable else self.chains_log_lik

    @property
    def draws(self) -> tuple[Floats, Floats]:
        """Every chain's points, with weights that give each peak its mass."""
        by_peak = [peak.points.reshape(-1, peak.points.shape[-1]) for peak in self.chains]
        counts = list(map(len, by_peak))
        return np.concatenate(by_peak), np.repeat(self.sample.peak_masses / counts, counts)

    @property
    def is_contradicted(self) -> bool:
        return self.log_lik.disagrees_with(self.chains_log_lik)

    def verdict(self) -> tuple[Status, str]:
        if self.convergence.status == "failed":
            return "failed", f"the chains did not converge ({self.convergence})"
        if self.is_contradicted:
            return "failed", "the chains and importance sampling disagree"
        if len(self.chains) > 1 and not self.sample.is_reliable:
            return "failed", "the masses of its peaks could not be estimated"
        if self.convergence.status == "marginal":
            return "marginal", f"the chains met only the looser check ({self.convergence})"
        return "ok", ""

    def checks(self) -> Checks:
        status, reason = self.verdict()
        return Checks(
            status=status,
            reason=reason,
            rhat_max=self.convergence.rhat_max,
            ess_min=self.convergence.ess_min,
            divergences=self.convergence.divergences,
            pareto_k=self.sample.pareto_k,
            peak_masses=self.sample.peak_masses.tolist(),
        )


def explore(
    density: Density, power: float, peaks: list[Peak], effort: Effort, rng: np.random.Generator
) -> Exploration:
    """Retry whichever part falls short, with more effort each time."""

    def is_precise(sample: ImportanceSample) -> bool:
        return sample.mean_log_lik.mcse < effort.wbic_mcse

    def importance_sampled(first_try: int) -> tuple[Approximation, ImportanceSample]:
        pilots = _pilot_sizes(density, effort)[first_try:]
        return _first_reliable(
            density, power, peaks, pilots, _first_points(density), is_precise, rng
        )

    approximation, sample = importance_sampled(0)
    earlier: dict[int, Chains] = {}
    kept: dict[int, Chains] = {}
    for retry in range(effort.retries + 1):
        chains = [
            kept.get(peak)
            or run_chains(density, approximation, peak, effort, retry, rng, earlier.get(peak))
            for peak in range(len(approximation.shapes))
        ]
        result = Exploration(approximation, sample, chains)
        has_precision = sample.is_reliable or result.log_lik.mcse < effort.wbic_mcse
        if retry == effort.retries or (result.verdict()[0] == "ok" and has_precision):
            break
        earlier = dict(enumerate(chains))
        kept = {at: peak for at, peak in earlier.items() if peak.convergence.status == "ok"}
        if not has_precision:
            kept = {}
        elif result.is_contradicted:
            (approximation, sample), earlier, kept = importance_sampled(retry + 1), {}, {}
    return result


def log_evidence(
    density: Density,
    peaks: list[Peak],
    tempered: Approximation,
    effort: Effort,
    rng: np.random.Generator,
) -> Estimate | None:
    """None where importance sampling stays unreliable."""

    def is_precise(sample: ImportanceSample) -> bool:
        return sample.log_marginal_likelihood.mcse < effort.wbic_mcse

    points = _first_points(density)
    if len(peaks) == 1:
        sample = importance_sample_once(
            density, approximate_lone_peak(tempered, peaks[0]), points, rng
        )
        if sample.is_reliable and is_precise(sample):
            return sample.log_marginal_likelihood
    pilots = [size // 2 for size in _pilot_sizes(density, effort)]
    _, sample = _first_reliable(density, 1, peaks, pilots, points, is_precise, rng)
    return sample.log_marginal_likelihood if sample.is_reliable else None


def _first_points(density: Density) -> int:
    return 2 * _first_pilot(density)


def _pilot_sizes(density: Density, effort: Effort) -> list[int]:
    """For each try."""
    return [_first_pilot(density) * 2**retry for retry in range(effort.retries + 1)]


def _first_pilot(density: Density) -> int:
    return 512 if density.dimensions <= 3 else 1024 if density.dimensions <= 5 else 2048


def _first_reliable(
    density: Density,
    power: float,
    peaks: list[Peak],
    pilots: list[int],
    points: int,
    is_precise: Callable[[ImportanceSample], bool],
    rng: np.random.Generator,
) -> tuple[Approximation, ImportanceSample]:
    """Or the last, if no size of pilot gives a reliable sample."""
    for pilot in pilots:
        approximation = approximate_peaks(density, power, peaks, pilot, rng)
        sample = importance_sample(density, approximation, points, is_precise, rng)
        if sample.is_reliable:
            break
    return approximation, sample
