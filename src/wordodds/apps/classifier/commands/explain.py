"""`explain`: why a text gets its label."""

import math
import os
import re
import sys
from pathlib import Path

from wordodds._reading.unpacking import as_stream, encoding_of
from wordodds._support.checks import MAX_TEXT_BYTES
from wordodds._support.report import printable, say
from wordodds.apps.classifier.model import TextClassifier
from wordodds.core.errors import InputError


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
    except (InputError, UnicodeError):
        raise InputError(f"Cannot read {argument}: save it as plain text in UTF-8.") from None
