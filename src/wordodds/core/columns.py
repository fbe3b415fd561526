"""The door to any labelled file: which column is the text, and which the label."""

from collections.abc import Sequence
from pathlib import Path

from wordodds._reading.table import Table
from wordodds._reading.texts import Labelled, labelled_texts


def read_labelled(
    path: str | Path,
    *,
    text: Sequence[str] = (),
    label: str | None = None,
    group: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    with_ids: bool = False,
) -> Labelled:
    """Read `texts` and `labels`. Columns that are not given are guessed, if there is no doubt."""
    given = [str(name) for name in (*text, label, group) if name]
    table = Table(path, encoding=encoding, header=header, expect=given)
    return labelled_texts(table, text, label, group, with_ids)
