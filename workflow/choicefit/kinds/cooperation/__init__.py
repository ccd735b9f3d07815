"""Predict play in repeated Prisoner's Dilemma games (Nay & Vorobeychik 2016)."""

from choicefit.jobs.kind import Kind

KIND = Kind(
    name="cooperation",
    planner=f"{__name__}.planner:CooperationPlanner",
    reference=f"{__name__}.reference:reference",
)
