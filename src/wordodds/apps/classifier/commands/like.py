"""`predict --like`: the answers in the layout of another competition's sample submission."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordodds._reading.cells import NUMBER, last_word
from wordodds._reading.guessing import find_column, text_columns
from wordodds._reading.table import Table
from wordodds._support.files import check_output, write_csv
from wordodds._support.labels import label_key
from wordodds._support.report import say
from wordodds.apps.classifier.model import TextClassifier
from wordodds.core.errors import InputError

POSITIVE = ("1", "yes")  # the label whose probability a single column asks for

Filler = Callable[[np.ndarray], list[str]]  # a text's probabilities -> its cells


def predict_like(
    saved: Path, file: Path, like: Path, out: Path, text: Sequence[str], **reading: Any
) -> None:
    """Write the sample's columns, ids and row order."""
    check_output(out, saved, file, like)
    model, sample = TextClassifier.load(saved), Table(like, header=True)
    rows = list(sample.rows())
    if len(sample.names) < 2 or not rows:
        raise InputError(f"{like} should have rows, with a column of ids and one for the answers.")
    place = next((n for n, name in enumerate(sample.names) if last_word(name) == "id"), 0)
    ids = [row.pop(place) for row in rows]
    columns = sample.names[:place] + sample.names[place + 1 :]
    fill = _filler(sample.name, columns, {row[0].strip() for row in rows}, model)
    table = Table(file, expect=[*text, *model.text_columns_, sample.names[place]], **reading)
    texts = _texts_of(
        ids, sample.names[place], table, text_columns(table, text, model.text_columns_)
    )
    probabilities = model.predict_proba(texts)
    answers = (
        [*cells[:place], row_id, *cells[place:]]
        for row_id, cells in zip(ids, map(fill, probabilities), strict=True)
    )
    write_csv(out, sample.names, answers, exact=True)  # the competition matches them as they are
    say(f"Wrote {len(ids):,} rows to {out}.")


def _texts_of(ids: list[str], id_column: str, table: Table, columns: list[str]) -> list[str]:
    try:
        place = table.names.index(find_column(table.names, id_column))
    except InputError as error:
        raise InputError(f"{table.path} lacks the sample's ids. {error}") from None
    text_of: dict[str, str] = {}
    for _, text, row in table.texts(columns):
        if text_of.setdefault(row[place].strip(), text) != text:
            raise InputError(f"{table.path} gives the id {row[place]!r} to two texts.")
    ids = [row_id.strip() for row_id in ids]
    if missing := [row_id for row_id in ids if row_id not in text_of]:
        raise InputError(
            f"{table.path} lacks {len(missing):,} of the sample's ids, such as {missing[0]!r}."
        )
    if unwanted := len(text_of) - len(set(ids)):
        say(f"Leaving out {unwanted:,} row(s) whose id is not in the sample.")
    return [text_of[row_id] for row_id in ids]


def _filler(file: str, columns: list[str], values: set[str], model: TextClassifier) -> Filler:
    """Work out from the sample's names and values what it asks for, and say so."""
    labels = list(map(str, model.classes_))
    class_of = {label_key(label): number for number, label in enumerate(labels)}
    are_numbers = all(map(NUMBER.fullmatch, values))
    are_labels = values <= set(labels) or (
        all("." not in value and label_key(value) in class_of for value in values)
    )
    if len(columns) == 1 and (are_labels or not are_numbers):
        say(f"{file}: column {columns[0]} gets the label.")
        return lambda row: [labels[row.argmax()]]

    classes = [class_of.get(label_key(name)) for name in columns]
    if classes == [None] and len(labels) == 2:
        classes = [next((class_of[key] for key in POSITIVE if key in class_of), None)]
    if None in classes:
        raise InputError(
            f"{file}: cannot tell what column {columns[classes.index(None)]} asks for. "
            f"Name it after a label, or fill it with one: {', '.join(labels[:10])}."
        )
    known = [number for number in classes if number is not None]
    wanted = ", ".join(labels[number] for number in known)
    say(f"{file}: column {', '.join(columns)} gets the probability of {wanted}.")
    return lambda row: list(map(repr, row[known].tolist()))
