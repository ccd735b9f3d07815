"""Reinforcement-learning sub-models, fitted to each participant's choices on a bandit."""

from choicefit.jobs.kind import Kind

KIND = Kind(
    name="bandit",
    planner=f"{__name__}.planner:BanditPlanner",
    reference=f"{__name__}.reference:reference",
    targets=("pooled", "sensitivity", "recovery", "power", "demonstrator", "predictive_checks"),
)
