"""`train`: from a labelled file to a saved model."""

from pathlib import Path
from typing import Any

from wordodds._support.files import check_output
from wordodds._support.report import say, working
from wordodds.apps.classifier.model import TextClassifier
from wordodds.apps.classifier.model_file import is_model_or_empty
from wordodds.core.columns import read_labelled
from wordodds.core.errors import InputError


def train(file: Path, out: Path, **reading: Any) -> None:
    """`reading` holds the options of `read_labelled`."""
    check_output(out, file)
    rows = read_labelled(file, **reading)
    if out.exists() and not is_model_or_empty(out):
        raise InputError(f"Cannot write {out}: it is there already, and is not a model.")
    with working(f"Learning from {len(rows.texts):,} rows"):
        model = TextClassifier().fit(rows.texts, rows.labels, text_columns=rows.text_columns)
    model.save(out)
    say(f"Learned {len(model.classes_):,} classes from {len(rows.texts):,} rows, and saved {out}.")
