"""The door to the one reader: a file of any supported format becomes a table of strings."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from wordodds._reading.table import Table
from wordodds._support.checks import check_text_sizes


def read_table(
    path: str | Path,
    *,
    encoding: str | None = None,
    header: bool | None = None,
    member: str | None = None,
    expect: Sequence[str] = (),
) -> pd.DataFrame:
    """Read every cell as a string. Columns without a name are called "1", "2" and so on.

    `member` picks a file in a zip. `expect` is column names, which mark the header row.
    """
    table = Table(path, encoding, header, member, expect)
    frame = pd.DataFrame(list(table.rows()), columns=table.names, dtype=object)
    for name in frame:
        check_text_sizes(frame[name].tolist())
    return frame
