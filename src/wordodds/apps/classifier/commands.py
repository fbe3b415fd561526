"""What `train`, `predict`, `evaluate` and `explain` do: from a user's files to the classifier."""

import csv
import json
import re
from collections.abc import Sequence
from pathlib import Path

from wordodds._support.files import check_output, replacing
from wordodds._support.report import printable, say, working
from wordodds.apps.classifier.model import TextClassifier

FORMULA = re.compile(r"[\t\r]|\s*(?![-+]\d*\.?\d+\Z)[-+=@]")  # a signed number is no formula


def train(
    file: Path, out: Path, text: Sequence[str], label: str | None, encoding: str | None
) -> None:
    """Learn from a labelled file and save the model."""
    from wordodds.core.columns import (
        read_labelled,
    )  # pandas is slow to import; `explain` has no use

    check_output(out, file)
    rows = read_labelled(file, text=text, label=label, encoding=encoding)
    with working(f"Learning from {len(rows.texts):,} rows"):
        model = TextClassifier().fit(rows.texts, rows.labels, text_columns=rows.text_columns)
    model.save(out)
    say(f"Learned {len(model.classes_):,} classes from {len(rows.texts):,} rows, and saved {out}.")


def predict(saved: Path, file: Path, out: Path, text: Sequence[str], encoding: str | None) -> None:
    """Write id,label,probability for every row of a file."""
    from wordodds.core.columns import read_unlabelled

    check_output(out, saved, file)
    model = TextClassifier.load(saved)
    ids, texts = read_unlabelled(file, text=text, remembered=model.text_columns_, encoding=encoding)
    labels, probabilities = model.predict_with_probability(texts)
    cell = {label: as_text(str(label)) for label in model.classes_}
    rows = zip(
        map(as_text, ids), map(cell.get, labels), probabilities.round(6).tolist(), strict=True
    )
    with replacing(out) as draft, draft.open("w", encoding="utf-8", newline="") as output:
        writer = csv.writer(output)
        writer.writerow(["id", "label", "probability"])
        writer.writerows(rows)
    say(f"Wrote {len(ids):,} rows to {out}.")


def as_text(cell: str) -> str:
    """Put ' before what a spreadsheet would run as a formula."""
    return "'" + cell if FORMULA.match(cell) else cell


def evaluate(
    file: Path,
    text: Sequence[str],
    label: str | None,
    folds: int,
    group: str | None,
    as_json: bool,
    encoding: str | None,
) -> None:
    """Cross-validate, and print the result beside the majority baseline."""
    from wordodds.core.columns import read_labelled

    rows = read_labelled(file, text=text, label=label, group=group, encoding=encoding)
    from wordodds.apps.classifier.evaluation import (
        evaluate_classifier,  # slower still, so after the file is read
    )

    result = evaluate_classifier(rows.texts, rows.labels, folds, rows.groups)
    if as_json:
        print(json.dumps(result))
        return
    print(f"{result['rows']:,} rows, {result['folds']} folds")
    print(f"Accuracy  {result['accuracy']:.1%}")
    always = printable(result["majority_label"])
    print(f"Baseline  {result['majority_baseline']:.1%} (always answering {always})")
    print(f"Macro-F1  {result['macro_f1']:.3f}\n\nprecision  recall     F1      rows  class")
    for name, row in result["classes"].items():
        print("{precision:9.3f} {recall:7.3f} {f1:6.3f} {rows:9,} ".format(**row), printable(name))


def explain(saved: Path, text: str | None) -> None:
    """Print the evidence for one text's label, or the typical words of every label."""
    model = TextClassifier.load(saved)
    if text is None:
        for label, words in model.typical_words().items():
            print(printable(f"{label}: {' | '.join(words)}"))
        return
    probabilities = model.predict_proba([text])[0]
    ranked = (-probabilities).argsort(kind="stable")[:2]
    best, second = (printable(f"{model.classes_[c]} ({probabilities[c]:.1%})") for c in ranked)
    print(f"{best} rather than {second}")
    evidence = model.explain(text)
    for feature, log_odds in evidence:
        print(f"{log_odds:+7.2f}  {printable(feature)}")
    if not evidence:
        print("The model knows nothing in this text.")
