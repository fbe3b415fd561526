"""Naive Bayes for any labelled texts, with nothing to tune."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from wordodds._support.checks import MAX_CLASSES, as_column, as_texts
from wordodds._support.estimator import Classifier
from wordodds.apps.classifier.model_file import label_array, read_model, write_model
from wordodds.apps.classifier.training import PREDICT_CHUNK, chunks, train
from wordodds.core.errors import InputError


class TextClassifier(Classifier):
    """Texts and labels in; the same labels and calibrated probabilities out.

    >>> model = TextClassifier().fit(["Win cash now!", "See you at lunch"], ["spam", "ham"])
    >>> model.predict(["win a prize now"]).tolist()
    ['spam']
    """

    def fit(self, texts: Iterable[str], y: Iterable, *, text_columns: Iterable[str] = ()) -> Self:
        """Learn. `text_columns` is kept so that the `predict` command can find them again."""
        texts = as_texts(texts)
        labels, classes = _number_labels(as_column(y, len(texts)))
        self.scorer_ = train(texts, classes, len(labels))
        self.classes_, self.text_columns_ = labels, list(text_columns)
        return self

    def predict_proba(self, texts: Iterable[str]) -> np.ndarray:
        """P(class | text), of shape (texts, classes), in the order of `classes_`."""
        return np.vstack(list(self._probabilities(texts)))

    def predict_with_probability(self, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest label of each text, and how likely it is."""
        parts = [(p.argmax(axis=1), p.max(axis=1)) for p in self._probabilities(texts)]
        best, probability = map(np.concatenate, zip(*parts, strict=True))
        return self.classes_[best], probability

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """The likeliest label of each text."""
        return self.predict_with_probability(texts)[0]

    def explain(self, text: str, top: int = 10) -> list[tuple[str, float]]:
        """The features that weigh most, with their log-odds for the answer over the runner-up.

        "prize-" is any word with that beginning, "<Xx 00>" is a shape, and "^" the text's start.
        All the features and the classes' own biases add up to the log-odds of `predict_proba`.
        """
        check_is_fitted(self)
        [text] = as_texts([text])
        return self.scorer_.explain(text)[:top]

    def typical_words(self, top: int = 10) -> dict[Any, list[str]]:
        """For each label, the words and word pairs that point to it most, and most often."""
        check_is_fitted(self)
        return dict(zip(self.classes_, self.scorer_.typical_words(top), strict=True))

    def save(self, path: str | Path) -> None:
        """Write the model to one file, atomically and without pickle."""
        check_is_fitted(self)
        write_model(path, self.classes_, self.text_columns_, self.scorer_)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a saved model."""
        model = cls()
        model.classes_, model.text_columns_, model.scorer_ = read_model(path)
        return model

    def _probabilities(self, texts: Iterable[str]) -> Iterator[np.ndarray]:
        check_is_fitted(self)
        for chunk in chunks(as_texts(texts), PREDICT_CHUNK, len(self.classes_)):
            yield self.scorer_.probabilities(chunk)


def _number_labels(y: list) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels in order, and each text's place among them."""
    try:
        labels = sorted(set(y))
    except TypeError:
        raise InputError("Labels must be all strings or all numbers, and none missing.") from None
    if any(label != label for label in labels):
        raise InputError("Some labels are missing (NaN).")
    if not 2 <= len(labels) <= MAX_CLASSES:
        raise InputError(f"Training needs 2 to {MAX_CLASSES:,} classes, and found {len(labels):,}.")
    number = {label: i for i, label in enumerate(labels)}
    return label_array(labels), np.fromiter(map(number.get, y), np.int32, len(y))
