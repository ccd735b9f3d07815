"""Participants who watched a demonstrator, and then played alone (Suganuma et al. 2025)."""

from choicefit.jobs.kind import Kind

KIND = Kind(
    name="social_learning",
    planner=f"{__name__}.planner:SocialPlanner",
    reference=f"{__name__}.reference:reference",
)
