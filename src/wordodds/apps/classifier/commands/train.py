"""`train`: from a labelled file to a saved model."""

from collections import Counter
from pathlib import Path
from typing import Any

from wordodds._support.files import check_output
from wordodds._support.report import say, tally
from wordodds.apps.classifier.model import TextClassifier
from wordodds.apps.classifier.model_file import is_model_or_empty
from wordodds.core.columns import Labelled, read_labelled
from wordodds.core.errors import InputError

ONE_COLUMN = (
    "A model answers one column. For several, train one with each --label, "
    "run predict with each (without --like), and put their answers side by side."
)


def train(file: Path, out: Path, **reading: Any) -> None:
    """`reading` holds the options of `read_labelled`."""
    check_output(out, file)
    rows = read_and_show(file, **reading)
    if out.exists() and not is_model_or_empty(out):
        raise InputError(f"Cannot write {out}: it is there already, and is not a model.")
    model = TextClassifier().fit(rows.texts, rows.labels, text_columns=rows.text_columns)
    model.save(out)
    say(f"Learned {len(model.classes_):,} classes from {len(rows.texts):,} rows, and saved {out}.")


def read_and_show(file: Path, label: list[str], **reading: Any) -> Labelled:
    """Read a labelled file, and show enough of it that a person would notice a misreading."""
    if len(label) > 1:
        raise InputError(f"--label is given {len(label)} times. {ONE_COLUMN}")
    rows = read_labelled(file, label=label[0] if label else None, **reading)
    example = next((text for text in rows.texts if text.strip()), "")
    say(f'A text begins: "{example[:70]}"')
    sizes = Counter(rows.labels)
    say(f"{len(rows.texts):,} rows in {len(sizes):,} classes: {tally(sizes)}.")
    if lonely := Counter(label for label in sizes if sizes[label] == 1):
        say(f"On one row only, and so perhaps slips: {tally(lonely)}.")
    if empty := sum(not text.strip() for text in rows.texts):
        say(f"{empty:,} of those rows have an empty text.")
    return rows
