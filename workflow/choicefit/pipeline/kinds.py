"""From a study file's keys to the run of its kind. A kind is imported only when it is run."""

from collections.abc import Mapping

from choicefit.errors import StudyError
from choicefit.pipeline.run import Run
from choicefit.study.load import checked_study, validated
from choicefit.study.resolve import suggestion


def run_of(keys: Mapping[str, object], origin: str) -> Run:
    match keys.get("kind", "bandit"):
        case "bandit":
            from choicefit.pipeline.bandit_run import BanditRun

            return BanditRun(checked_study(keys, origin))
        case "cooperation":
            from choicefit.cooperation.run import CooperationRun
            from choicefit.cooperation.schema import CooperationStudy

            return CooperationRun(validated(CooperationStudy, keys, origin))
        case "social_learning":
            from choicefit.social.run import SocialRun
            from choicefit.social.schema import SocialStudy

            return SocialRun(validated(SocialStudy, keys, origin))
        case kind:
            advice = suggestion(str(kind), ["bandit", "cooperation", "social_learning"])
            raise StudyError(f'{origin}, kind: "{kind}" is not a kind of study. {advice}')
