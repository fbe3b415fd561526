"""The door to the one reader: a file of any supported format becomes a table of strings."""

from pathlib import Path
from typing import Any

import pandas as pd

from wordodds._reading.table import Table
from wordodds._support.checks import check_text_sizes


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    """Read every cell as a string. Columns without a name are called "1", "2" and so on.

    The options are `encoding`, `header` (True or False), `member` (a file in a zip) and `expect`
    (column names, which mark the header row).
    """
    table = Table(path, **options)
    frame = pd.DataFrame(list(table.rows()), columns=table.names, dtype=object)
    for name in frame:
        check_text_sizes(frame[name].tolist())
    return frame
