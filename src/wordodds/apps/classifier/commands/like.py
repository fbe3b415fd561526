"""`predict --like`: the answers in the layout of another competition's sample submission."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from wordodds._reading.cells import last_word
from wordodds._reading.guessing import find_column
from wordodds._reading.table import Table
from wordodds._support.files import check_csv_output, write_csv
from wordodds._support.labels import label_key, simplified
from wordodds._support.report import say
from wordodds.apps.classifier.commands.predict import open_texts
from wordodds.apps.classifier.commands.train import ONE_COLUMN
from wordodds.apps.classifier.model import TextClassifier
from wordodds.core.errors import InputError

NUMBER = re.compile(r"[-+]?[\d.,]+(e-?\d+)?")
PROBABILITY = re.compile(r"(?i)prob(a|s?\b|_)")
# For two labels: the one whose probability a column asks for, if its name does not say.
POSITIVE: dict[tuple, str] = {("0", "1"): "1", ("-1", "1"): "1", ("no", "yes"): "yes"}

Filler = Callable[[np.ndarray], list[str]]  # a text's probabilities -> its cells


def predict_like(
    saved: Path, file: Path, out: Path, like: Path, answer: str | None, **reading: Any
) -> None:
    """Write the sample's columns, ids and row order. `answer` is "label" or "probability"."""
    check_csv_output(out, saved, file, like)
    model, sample = TextClassifier.load(saved), Table(like, header=True)
    rows = list(sample.rows())
    if len(sample.names) < 2 or not rows:
        raise InputError(f"{like} should have rows, with a column of ids and one for the answers.")
    place = next((n for n, name in enumerate(sample.names) if last_word(name) == "id"), 0)
    ids = [row.pop(place) for row in rows]
    columns = sample.names[:place] + sample.names[place + 1 :]
    labels, values = list(map(str, model.classes_)), {row[0].strip() for row in rows}
    if len(columns) == 1 and (answer or _asks_for(columns[0], values, labels)) == "label":
        say(f"Column {columns[0]} gets the label (if not, give --answer probability).")
        fill = _label_filler(values, labels)
    else:
        fill = _probability_filler(columns, labels, answer)

    table, text = open_texts(file, model, sample.names[place], **reading)
    probabilities = model.predict_proba(_texts_of(ids, sample.names[place], table, text))
    answers = (
        [*cells[:place], row_id, *cells[place:]]
        for row_id, cells in zip(ids, map(fill, probabilities), strict=True)
    )
    write_csv(out, sample.names, answers, exact=True)  # the competition matches them as they are


def _texts_of(ids: list[str], id_column: str, table: Table, columns: list[str]) -> list[str]:
    if simplified(id_column) not in map(simplified, table.names) and table.id_place is None:
        texts = [text for _, text, _ in table.texts(columns)]
        if len(texts) == len(ids):
            say(f"{table.name} has no column {id_column}, so its rows are matched by position.")
            return texts
    place = table.names.index(find_column(table.names, id_column, "id"))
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


def _asks_for(column: str, values: set[str], labels: list[str]) -> str:
    """Decimals ask for a probability, and so does the column's name. Zeros only hold the place."""
    if not all(map(NUMBER.fullmatch, values)):
        return "label"
    has_decimals = any(re.search("[.,e]", value) for value in values - set(labels))
    is_named = PROBABILITY.search(column) or label_key(column) in map(label_key, labels)
    return "probability" if has_decimals or is_named else "label"


def _label_filler(values: set[str], labels: list[str]) -> Filler:
    """Where the labels are 0 and 1, or False and True, spell them as the sample does."""
    for pair in ("0", "1"), ("False", "True"), ("false", "true"), ("FALSE", "TRUE"):
        if values <= set(pair) and set(map(label_key, labels)) == {"0", "1"}:
            labels = [pair[int(label_key(label))] for label in labels]
    return lambda row: [labels[row.argmax()]]


def _probability_filler(columns: list[str], labels: list[str], answer: str | None) -> Filler:
    keys = list(map(label_key, labels))
    wanted = list(map(label_key, columns))
    if len(wanted) == 1 and wanted[0] not in keys:
        wanted = [POSITIVE.get(tuple(sorted(keys)), wanted[0])]
    if len(wanted) > 1 and (answer == "label" or not set(wanted) <= set(keys)):
        raise InputError(f"The sample has the columns {', '.join(columns[:10])}. {ONE_COLUMN}")
    if wanted[0] not in keys:
        raise InputError(
            f"Cannot tell whose probability column {columns[0]} asks for. Give --answer label, "
            f"or name the column after one of: {', '.join(labels[:10])}."
        )
    classes = list(map(keys.index, wanted))
    names = ", ".join(labels[number] for number in classes)
    hint = " (if not, give --answer label)" if len(columns) == 1 else ""
    say(f"Column {', '.join(columns)} gets the probability of {names}{hint}.")
    return lambda row: list(map(repr, row[classes].tolist()))
