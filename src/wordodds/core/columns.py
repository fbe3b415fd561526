"""A labelled file as texts and labels."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from wordodds._reading.guessing import check_labels, find_column, guess_label, text_columns
from wordodds._reading.table import Table
from wordodds._support.checks import simplified, tidy_labels
from wordodds._support.report import say, tally
from wordodds.core.errors import InputError


@dataclass
class Labelled:
    """The rows of a file that have a label, and the columns that their texts came from."""

    texts: list[str]
    labels: list[str]
    groups: list[str] | None
    ids: list[str] | None
    text_columns: list[str]


def read_labelled(
    path: str | Path,
    *,
    text: Sequence[str] = (),
    label: str | None = None,
    group: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    with_ids: bool = False,
    remembered: Sequence[str] = (),
) -> Labelled:
    """Columns that are not given, or `remembered` by a model, are guessed if there is no doubt."""
    given = [str(name) for name in (*text, *remembered, label, group) if name]
    table = Table(path, encoding=encoding, header=header, expect=given)
    if not table.head:
        raise InputError(f"{table.path} has no rows.")
    taken = [find_column(table.names, name) for name in (label, group) if name]
    columns = text_columns(table, text, remembered, taken)
    label = taken[0] if label else guess_label(table, taken + columns)
    if label in columns:
        raise InputError(f"Column {label} cannot be both the text and the label.")
    table.say_columns(f"text from column {' + '.join(columns)}, label from {label}")

    label_place = table.names.index(label)
    group_place = table.names.index(taken[-1]) if group else None
    texts, written, groups, ids = [], [], [], []
    for row_id, row_text, row in table.texts(columns):
        texts.append(row_text)
        written.append(sys.intern(row[label_place]))  # one copy of each in memory
        if group_place is not None:
            groups.append(simplified(row[group_place]))
        if with_ids:
            ids.append(row_id)
    if not any(map(str.strip, texts)):
        raise InputError(f"Column {' + '.join(columns)} of {table.path} holds no text.")
    labels = tidy_labels(written)
    check_labels(table, label, set(labels) - {""})
    if missing := Counter(old for old, new in zip(written, labels, strict=True) if not new):
        hint = " If that is a real class, rename it." if "".join(missing).strip() else ""
        say(f"Leaving out {missing.total():,} row(s) without a label: {tally(missing)}.{hint}")
    texts, groups, ids = (list(compress(values, labels)) for values in (texts, groups, ids))
    return Labelled(texts, list(filter(None, labels)), groups or None, ids or None, columns)
