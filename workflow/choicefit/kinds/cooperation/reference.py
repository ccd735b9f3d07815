"""A cooperation study's part of docs/study-file.md."""

from choicefit.kinds.cooperation import schema
from choicefit.study.key_tables import titled_keys


def reference() -> list[str]:
    return [
        "## `kind: cooperation`\n",
        titled_keys("### Top level", schema.CooperationStudy),
        titled_keys("### `data`", schema.GameData),
        titled_keys("### `models`, each entry", schema.GameModel),
        titled_keys("### `simulation`", schema.Simulation),
        titled_keys("### `sensitivity`", schema.Sensitivity),
        titled_keys("### `new_games`, each entry", schema.NewGame),
    ]
