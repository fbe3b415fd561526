"""`predict`: an answer for every row of a file, in our layout or `--like` a sample submission's."""

import re
from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from typing import Any

import numpy as np

from wordodds._reading.cells import last_word
from wordodds._reading.guessing import find_column, text_columns
from wordodds._reading.table import Table
from wordodds._support.checks import label_key, simplified
from wordodds._support.files import check_csv_output, write_csv
from wordodds._support.report import progress, say
from wordodds.apps.classifier.commands.train import ONE_COLUMN
from wordodds.apps.classifier.model import TextClassifier
from wordodds.apps.classifier.training import PREDICT_CHUNK, chunks
from wordodds.core.errors import InputError

ANSWER_COLUMNS = ["id", "label", "probability"]
NUMBER = re.compile(r"[-+]?[\d.,]+(e-?\d+)?")
PROBABILITY = re.compile(r"(?i)prob(a|s?\b|_)")
# For two labels: the one whose probability a column asks for, if its name does not say.
POSITIVE: dict[tuple, str] = {("0", "1"): "1", ("-1", "1"): "1", ("no", "yes"): "yes"}


def predict(saved: Path, file: Path, out: Path, **reading: Any) -> None:
    """Write id,label,probability and then the file's own columns, for every row."""
    check_csv_output(out, saved, file)
    model = TextClassifier.load(saved)
    table, columns = _open(file, model, **reading)
    own = [name for place, name in enumerate(table.names) if place != table.id_place]
    own = [f"input_{name}" if simplified(name) in ANSWER_COLUMNS else name for name in own]
    write_csv(out, ANSWER_COLUMNS + own, _answers(model, table, columns))


def _open(file: Path, model: TextClassifier, *names: str, text: list, **reading: Any) -> tuple:
    """The table, and its text columns. `names` are further columns to expect."""
    table = Table(file, expect=[*text, *model.text_columns_, *names], **reading)
    columns = text_columns(table, text, model.text_columns_)
    table.say_columns(f"text from column {' + '.join(columns)}")
    return table, columns


def _answers(model: TextClassifier, table: Table, columns: list[str]) -> Iterator[list[str]]:
    """A chunk at a time, so that the rows are never all in memory."""
    ahead, behind = tee(table.texts(columns))
    pieces = chunks((text for _, text, _ in ahead), PREDICT_CHUNK, len(model.classes_))
    for chunk in progress(pieces, "Predicting"):
        labels, probabilities = model.predict_with_probability(chunk)
        answers = zip(map(str, labels), probabilities.tolist(), behind, strict=False)
        for label, probability, (row_id, _, row) in answers:
            if table.id_place is not None:
                del row[table.id_place]
            yield [row_id, label, f"{probability:.6f}", *row]


def predict_like(
    saved: Path, file: Path, out: Path, like: Path, answer: str | None, **reading: Any
) -> None:
    """Write the sample's columns, ids and row order. `answer` is "label" or "probability"."""
    check_csv_output(out, saved, file, like)
    model, sample = TextClassifier.load(saved), Table(like)
    sample = sample if sample.has_header else Table(like, header=True)  # it always has one
    rows = list(sample.rows())
    if len(sample.names) < 2 or not rows:
        raise InputError(f"{like} should have rows, with a column of ids and one for the answers.")
    place = next((n for n, name in enumerate(sample.names) if last_word(name) == "id"), 0)
    ids = [row.pop(place) for row in rows]
    columns = sample.names[:place] + sample.names[place + 1 :]
    table, text = _open(file, model, sample.names[place], **reading)
    probabilities = model.predict_proba(_texts_of(ids, sample.names[place], table, text))

    labels, values = list(map(str, model.classes_)), {row[0].strip() for row in rows}
    if len(columns) == 1 and (answer or _asks_for(columns[0], values, labels)) == "label":
        say(f"Column {columns[0]} gets the label (if not, give --answer probability).")
        filled = np.array(_spelled_like(values, labels), object)[probabilities.argmax(axis=1), None]
    else:
        filled = probabilities[:, _classes_for(columns, labels, answer)]
    answers = np.insert(filled.astype(object), place, ids, axis=1).tolist()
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
        raise InputError(f"{table.path} lacks {len(missing):,} sample ids, such as {missing[0]!r}.")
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


def _spelled_like(values: set[str], labels: list[str]) -> list[str]:
    """Where the labels are 0 and 1, or False and True, spell them as the sample does."""
    for pair in ("0", "1"), ("False", "True"), ("false", "true"), ("FALSE", "TRUE"):
        if values <= set(pair) and set(map(label_key, labels)) == {"0", "1"}:
            return [pair[int(label_key(label))] for label in labels]
    return labels


def _classes_for(columns: list[str], labels: list[str], answer: str | None) -> list[int]:
    """Whose probability each column asks for."""
    keys, wanted = list(map(label_key, labels)), list(map(label_key, columns))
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
    return classes
