"""Save a table so that a spreadsheet takes its text for text."""

from pathlib import Path

import pandas as pd

from choicefit.files import write_whole


def write_table(path: Path, table: pd.DataFrame) -> None:
    safe = table.copy()
    for column in table.select_dtypes(include="str"):
        # An apostrophe is marked too, so that taking one off always gives the original.
        safe[column] = table[column].str.replace(r"^([=+\-@'\t\r])", r"'\1", regex=True)
    write_whole(path, safe.to_csv(index=False, float_format="%.10g").encode())
