"""Plan a run of a social-learning study."""

from collections.abc import Collection

from choicefit.jobs.analysis import AnalysisPlanner, Input
from choicefit.jobs.job import Job, Machine
from choicefit.kinds.social.pairs import read_pairs
from choicefit.kinds.social.schema import SocialStudy
from choicefit.words import counted, listed

_JOBS = "choicefit.kinds.social.jobs"


class SocialPlanner(AnalysisPlanner[SocialStudy]):
    schema = SocialStudy

    def jobs(self, parts: Collection[str], machine: Machine) -> list[Job]:
        return [
            Job("analyse_pairs", f"{_JOBS}:analyse_pairs"),
            Job("write_report", f"{_JOBS}:report_pairs", ["analyse_pairs"]),
        ]

    def _read(self) -> Input:
        pairs, timing = read_pairs(self.file), self.file.watching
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
