"""The texts of a table, with their labels for training or with their rows for predicting."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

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


class Texts:
    """Some columns of a table, joined by a space."""

    def __init__(self, table: Table, columns: list[str]) -> None:
        self.table, self.columns = table, columns
        ids = [name for name in table.names if simplified(name) == "id"]
        self.id_place = table.names.index(ids[0]) if ids else None

    def __iter__(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each row's id (or else its number from 1), its text, and the row itself."""
        places = [self.table.names.index(name) for name in self.columns]
        for number, row in enumerate(self.table.rows(), 1):
            text = " ".join([row[place] for place in places])
            yield str(number) if self.id_place is None else row[self.id_place], text, row


def texts_to_label(table: Table, given: Sequence[str], remembered: Sequence[str]) -> Texts:
    """The columns given, else those that a model learned from, else a guess."""

    def fits(name: str) -> bool:
        if simplified(name) not in map(simplified, table.names):
            return False
        place = table.names.index(find_column(table.names, name))
        # A number says little about another file, so it counts only if it points at prose.
        return not name.isdecimal() or guessing.is_prose([row[place] for row in table.head])

    if given or (remembered and all(map(fits, remembered))):
        columns = [find_column(table.names, name) for name in given or remembered]
    else:
        columns = guessing.guess_text(table)
    guessing.say_choice(table, f"text from column {' + '.join(columns)}")
    return Texts(table, columns)


def labelled_texts(
    table: Table, text: Sequence[str], label: str | None, group: str | None, with_ids: bool
) -> Labelled:
    """The columns given, or else guessed. Rows without a label are left out, and counted."""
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
    for row_id, row_text, row in Texts(table, columns):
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
