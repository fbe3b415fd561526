"""`predict`: a label for every row of a file."""

from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from typing import Any

from wordodds._reading.guessing import text_columns
from wordodds._reading.table import Table
from wordodds._support.files import check_csv_output, write_csv
from wordodds._support.labels import simplified
from wordodds._support.report import progress
from wordodds.apps.classifier.model import TextClassifier
from wordodds.apps.classifier.rows import PREDICT_CHUNK, chunks

ANSWER_COLUMNS = ["id", "label", "probability"]


def predict(saved: Path, file: Path, out: Path, **reading: Any) -> None:
    """Write id,label,probability and then the file's own columns, for every row."""
    check_csv_output(out, saved, file)
    model = TextClassifier.load(saved)
    table, columns = open_texts(file, model, **reading)
    own = [name for place, name in enumerate(table.names) if place != table.id_place]
    own = [f"input_{name}" if simplified(name) in ANSWER_COLUMNS else name for name in own]
    write_csv(out, ANSWER_COLUMNS + own, _answers(model, table, columns))


def open_texts(
    file: Path, model: TextClassifier, *other_names: str, text: list[str], **reading: Any
) -> tuple[Table, list[str]]:
    """The table, and its text columns."""
    table = Table(file, expect=[*text, *model.text_columns_, *other_names], **reading)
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
