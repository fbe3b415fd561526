"""What `train`, `predict` and `explain` do: from a user's files to the classifier."""

import math
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee
from pathlib import Path

from wordodds._reading.table import Table
from wordodds._reading.texts import Labelled, Texts, texts_to_label
from wordodds._reading.unpacking import as_stream, encoding_of
from wordodds._support.checks import MAX_TEXT_BYTES
from wordodds._support.files import check_output, write_csv
from wordodds._support.labels import simplified
from wordodds._support.report import printable, progress, say, working
from wordodds.apps.classifier.model import TextClassifier
from wordodds.apps.classifier.rows import PREDICT_CHUNK, chunks
from wordodds.core.columns import read_labelled
from wordodds.core.errors import InputError

ANSWER_COLUMNS = ["id", "label", "probability"]


@dataclass
class Source:
    """A user's file, and what the user has said about it."""

    file: Path
    text: list[str]
    encoding: str | None
    header: bool | None

    def labelled(self, label: str | None, group: str | None = None, ids: bool = False) -> Labelled:
        return read_labelled(
            self.file,
            text=self.text,
            label=label,
            group=group,
            encoding=self.encoding,
            header=self.header,
            with_ids=ids,
        )

    def unlabelled(self, model: TextClassifier, *other_names: str) -> Texts:
        expect = [*self.text, *model.text_columns_, *other_names]
        table = Table(self.file, encoding=self.encoding, header=self.header, expect=expect)
        return texts_to_label(table, self.text, model.text_columns_)


def train(source: Source, label: str | None, out: Path) -> None:
    """Learn from a labelled file and save the model."""
    check_output(out, source.file)
    rows = source.labelled(label)
    with working(f"Learning from {len(rows.texts):,} rows"):
        model = TextClassifier().fit(rows.texts, rows.labels, text_columns=rows.text_columns)
    model.save(out)
    say(f"Learned {len(model.classes_):,} classes from {len(rows.texts):,} rows, and saved {out}.")


def predict(saved: Path, source: Source, out: Path) -> None:
    """Write id,label,probability and then the file's own columns, for every row."""
    check_output(out, saved, source.file)
    model = TextClassifier.load(saved)
    texts = source.unlabelled(model)
    own = [name for place, name in enumerate(texts.table.names) if place != texts.id_place]
    own = [f"input_{name}" if simplified(name) in ANSWER_COLUMNS else name for name in own]
    n_rows = write_csv(out, ANSWER_COLUMNS + own, _answers(model, texts))
    say(f"Wrote {n_rows:,} rows to {out}.")


def _answers(model: TextClassifier, texts: Texts) -> Iterator[list[str]]:
    """A chunk at a time, so that the rows are never all in memory."""
    ahead, behind = tee(texts)
    pieces = chunks((text for _, text, _ in ahead), PREDICT_CHUNK, len(model.classes_))
    for chunk in progress(pieces, "Predicting"):
        labels, probabilities = model.predict_with_probability(chunk)
        answers = zip(map(str, labels), probabilities.tolist(), behind, strict=False)
        for label, probability, (row_id, _, row) in answers:
            if texts.id_place is not None:
                del row[texts.id_place]
            yield [row_id, label, f"{probability:.6f}", *row]


def explain(saved: Path, text: str | None) -> None:
    """Print the evidence for one text's label, or the typical words of every label."""
    model = TextClassifier.load(saved)
    if text is None:
        for label, words in model.typical_words().items():
            print(printable(f"{label}: {' | '.join(words)}"))
        return
    text = _text_meant(text)
    probabilities = model.predict_proba([text])[0]
    best, second = (-probabilities).argsort(kind="stable")[:2]
    answers = (f"{model.classes_[c]} ({probabilities[c]:.1%})" for c in (best, second))
    print(printable(" rather than ".join(answers)))
    evidence = model.explain(text)
    for feature, log_odds in evidence:
        print(f"{log_odds:+7.2f}  {printable(feature)}")
    if not evidence:
        print("The model knows nothing in this text.")
    elif probabilities[second] > 0:
        rest = math.log(probabilities[best] / probabilities[second]) - sum(dict(evidence).values())
        print(f"{rest:+7.2f}  (all the rest, and how common each label is)")


def _text_meant(argument: str) -> str:
    """Standard input for "-", a file's contents for its name, or else the argument itself."""
    if argument == "-":
        data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1)
    elif os.path.isfile(argument):  # noqa: PTH113 - pathlib raises on a text too long for a name
        say(f"Explaining the text in {argument}.")
        with Path(argument).open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    elif re.fullmatch(r"\S+\.(txt|md)", argument):
        raise InputError(f"There is no file {argument}.")
    else:
        return argument
    if len(data) > MAX_TEXT_BYTES:
        raise InputError("The text is over 10 MB, which is the limit.")
    try:
        return as_stream(data, encoding_of(data)).read()
    except InputError:
        raise InputError(f"Cannot read {argument}: save it as plain text in UTF-8.") from None
