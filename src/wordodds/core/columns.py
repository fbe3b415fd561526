"""A labelled file as texts and labels."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from wordodds._reading import guessing
from wordodds._reading.guessing import find_column, listed, tidy_labels
from wordodds._reading.table import Table
from wordodds._support.checks import MAX_CLASSES
from wordodds._support.labels import simplified
from wordodds._support.report import say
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
) -> Labelled:
    """Read `texts` and `labels`. Columns that are not given are guessed, if there is no doubt."""
    given = [str(name) for name in (*text, label, group) if name]
    table = Table(path, encoding=encoding, header=header, expect=given)
    if not table.head:
        raise InputError(f"{table.path} has no rows.")
    taken = [find_column(table.names, name) for name in (label, group) if name]
    columns = [find_column(table.names, name) for name in text] or guessing.guess_text(table, taken)
    label = taken[0] if label else guessing.guess_label(table, taken + columns)
    if label in columns:
        raise InputError(f"Column {label} cannot be both the text and the label.")
    guessing.say_choice(table, f"text from column {' + '.join(columns)}, label from {label}")

    label_place = table.names.index(label)
    group_place = table.names.index(taken[-1]) if group else None
    texts, labels, groups, ids = [], [], [], []
    for row_id, row_text, row in table.texts(columns):
        texts.append(row_text)
        labels.append(sys.intern(row[label_place]))
        if group_place is not None:
            groups.append(simplified(row[group_place]))
        if with_ids:
            ids.append(row_id)
    if not any(map(str.strip, texts)):
        raise InputError(f"Column {' + '.join(columns)} of {table.path} holds no text.")
    labels = tidy_labels(labels)
    _check_labels(table, label, labels)
    texts, groups, ids = (list(compress(values, labels)) for values in (texts, groups, ids))
    return Labelled(texts, list(filter(None, labels)), groups or None, ids or None, columns)


def _check_labels(table: Table, column: str, labels: list[str]) -> None:
    sizes = Counter(filter(None, labels))
    if not 0 < len(sizes) <= MAX_CLASSES:
        raise InputError(
            f"Column {column} has {len(sizes):,} different labels, and 1 to {MAX_CLASSES:,} "
            f"are allowed; that is usually the wrong column. {listed(table.names)}"
        )
    if all(map(guessing.STRUCTURE.fullmatch, sizes)):
        raise InputError(
            f"The labels in column {column} are objects or lists. Give each row one plain label."
        )
    if lonely := [repr(label[:40]) for label, size in sizes.items() if size == 1]:
        examples = ", ".join(lonely[:3])
        say(f"{table.name}: {len(lonely)} label(s) on one row only, such as {examples}.")
    if missing := labels.count(""):
        say(f"{table.name}: leaving out {missing:,} row(s) without a label.")
