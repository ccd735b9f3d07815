"""A run of a social-learning study."""

from choicefit.pipeline.analysis import AnalysisRun, Input
from choicefit.social.pairs import read_pairs
from choicefit.social.schema import SocialStudy
from choicefit.words import counted, listed


class SocialRun(AnalysisRun[SocialStudy]):
    rules = ("social",)
    report_step = "report_pairs"
    steps = ("social",)

    def _read(self) -> Input:
        pairs, timing = read_pairs(self.study), self.study.watching
        people = pairs.participants.groupby("participant").agg(
            {"condition": "first", "pair": "first", "alone": "any"}
        )
        sizes = [f"{name} ({n:,})" for name, n in people.groupby("condition").size().items()]
        facts = [
            f"{counted(len(people), 'participant')}, with "
            f"{counted(people['pair'].nunique(), 'demonstrator')}",
            f"conditions: {listed(sizes, 12)}",
            f"{(~people['alone']).sum():,} never switch to playing alone",
            f"left out: {listed(pairs.excluded) or 'nobody'}",
            f"the demonstrator leads by {timing.lead} trials, and the earliest switch is on trial "
            f"{timing.earliest_switch}",
        ]
        return Input(
            {"participants": pairs.participants, "demonstrators": pairs.demonstrators},
            pairs.files,
            facts,
        )
