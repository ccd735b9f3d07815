"""A social-learning study's part of docs/study-file.md."""

from choicefit.kinds.social import schema
from choicefit.study.key_tables import titled_keys
from choicefit.study.trial_files import Columns


def reference() -> list[str]:
    shared = set(Columns.model_fields) - {"condition"}
    return [
        "## `kind: social_learning`\n",
        titled_keys("### Top level", schema.SocialStudy),
        titled_keys("### `data.columns`, beside a bandit study's", schema.PairColumns, shared),
        titled_keys("### `task`", schema.Board),
        titled_keys("### `watching`", schema.Watching),
    ]
