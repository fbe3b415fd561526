"""Naive Bayes for any labelled texts, with nothing to tune."""

import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from wordodds._counting import shards
from wordodds._counting.tokens import as_texts
from wordodds._support.estimator import Classifier, as_column
from wordodds._support.limits import MAX_CLASSES
from wordodds._support.report import progress
from wordodds.apps.classifier.calibration import calibrate, root, temper
from wordodds.apps.classifier.features import feature_names, find_features, learn_features
from wordodds.apps.classifier.model_file import label_array, read_model, write_model
from wordodds.apps.classifier.scoring import CELLS, class_shares, feature_evidence, summed_evidence
from wordodds.core.errors import InputError
from wordodds.core.probabilities import sum_by_class

CHUNK = 40_000_000  # characters counted at a time; the vocabulary comes from the first chunk
FOLDS = 10
HELD_OUT = 15_000  # texts enough to calibrate on


class TextClassifier(Classifier):
    """Texts and labels in; the same labels and calibrated probabilities out.

    >>> model = TextClassifier().fit(["Win cash now!", "See you at lunch"], ["spam", "ham"])
    >>> model.predict(["win a prize now"]).tolist()
    ['spam']
    """

    def fit(self, texts: Iterable[str], y: Iterable, *, text_columns: Iterable[str] = ()) -> Self:
        """Count, then calibrate. `text_columns` is kept so that `predict` can find them again."""
        texts = as_texts(texts)
        labels, classes = _number_labels(y, len(texts))
        # Shuffled by a hash of the text, so that its repeats fall into the same fold.
        hashes = np.array([zlib.crc32(text.encode(errors="replace")) for text in texts], np.int64)
        order = np.argsort(hashes, kind="stable")
        texts, classes = [texts[i] for i in order], classes[order]
        folds = hashes[order] * FOLDS // 2**32

        def by_class(views: list[csr_array], rows: slice) -> csr_array:
            add_up = partial(sum_by_class, classes=classes[rows], n_classes=len(labels))
            return vstack(shards.in_parallel(lambda view: add_up(view).T.tocsr(), views))

        chunks = _chunks(texts, "Counting")
        first = next(chunks)
        vocabularies, views = learn_features(texts[first])
        if not len(vocabularies[0]):
            raise InputError("The vocabulary is empty: the texts hold no words.")
        counts = by_class(views, first)
        n_held = min(first.stop, HELD_OUT, CELLS // len(labels))
        held = hstack([view[:n_held] for view in views])
        del views
        for chunk in chunks:
            counts += by_class(find_features(texts[chunk], vocabularies), chunk)

        # Counts subtract: taking a fold's out gives the model that never saw that fold.
        edges = np.flatnonzero(np.diff(folds[:n_held], prepend=-1, append=FOLDS))
        scored = [
            summed_evidence(held[fold], counts - by_class([held[fold]], fold))
            for fold in starmap(slice, pairwise(edges))
        ]
        evidence, sizes = map(np.hstack, zip(*scored, strict=True))
        self.calibration_ = calibrate(evidence, sizes, classes[:n_held], np.bincount(classes))
        self.classes_, self.text_columns_ = labels, list(text_columns)
        self.vocabularies_, self.counts_ = vocabularies, counts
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

    def score(self, texts: Iterable[str], y: Iterable, sample_weight: Any = None) -> float:
        """The share of texts that get the right label."""
        answers = self.predict(texts)
        right = answers == np.array(as_column(y, len(answers)), object)
        return float(np.average(right, weights=sample_weight))

    def explain(self, text: str, top: int = 10) -> list[tuple[str, float]]:
        """The features that weigh most, with their log-odds for the answer over the runner-up.

        "prize-" is any word with that beginning, and "<Xx 00>" is a shape.
        """
        best, second = np.argsort(-self.predict_proba([text])[0], kind="stable")[:2]
        columns = np.sort(hstack(find_features([text], self.vocabularies_)).indices)
        weights = self._weights(columns) / root(np.array([len(columns)]))
        odds = (weights[:, best] - weights[:, second]).tolist()
        named = zip(feature_names(columns, self.vocabularies_), odds, strict=True)
        return sorted(named, key=lambda pair: -abs(pair[1]))[:top]

    def typical_words(self, top: int = 10) -> dict[Any, list[str]]:
        """For each label, the words and word pairs that point to it most, and most often."""
        self._check_fitted()
        words = self.counts_[: len(self.vocabularies_[0])]
        common = np.argsort(-words.sum(axis=1), kind="stable")[:10_000]
        weights = self._weights(common)
        lean = weights - weights.mean(axis=1, keepdims=True)
        telling = lean * np.log1p(words[common].toarray())
        best = [common[np.argsort(-c, kind="stable")[: min(top, (c > 0).sum())]] for c in telling.T]
        columns = np.unique(np.concatenate(best))
        name = dict(zip(columns, feature_names(columns, self.vocabularies_), strict=True))
        return {label: [name[c] for c in b] for label, b in zip(self.classes_, best, strict=True)}

    def save(self, path: str | Path) -> None:
        """Write the model to one file, atomically and without pickle."""
        self._check_fitted()
        write_model(path, vars(self))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a saved model."""
        model = cls()
        vars(model).update(read_model(path))
        return model

    def _probabilities(self, texts: Iterable[str]) -> Iterator[np.ndarray]:
        self._check_fitted()
        texts = as_texts(texts)
        for chunk in _chunks(texts, "Predicting", rows=CELLS // len(self.classes_)):
            present = hstack(find_features(texts[chunk], self.vocabularies_))
            scores = self.calibration_.scores(*summed_evidence(present, self.counts_))
            yield np.exp(temper(scores.astype(float), self.calibration_.tempering))

    def _weights(self, columns: np.ndarray) -> np.ndarray:
        evidence = np.array(feature_evidence(self.counts_[columns], class_shares(self.counts_)))
        return self.calibration_.weigh(evidence, np.ones(len(columns)))


def _chunks(texts: list[str], doing: str, rows: int = CHUNK) -> Iterator[slice]:
    """Slices of about CHUNK characters, or of about `rows` texts if those are shorter."""
    bounds = shards.bounds_of(len(text) + CHUNK // rows for text in texts)
    pieces = bounds[-1] // CHUNK + 1
    bounds[-1] = pieces * CHUNK  # so that all but the last are full
    return iter(progress(shards.cut(bounds, pieces), doing))


def _number_labels(y: Any, n_texts: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels in order, and each text's place among them."""
    y = as_column(y, n_texts)
    try:
        labels = sorted(set(y))
    except TypeError:
        raise InputError("Labels must be all strings or all numbers, and none missing.") from None
    if any(label != label for label in labels):
        raise InputError("Some labels are missing (NaN).")
    if not 2 <= len(labels) <= MAX_CLASSES:
        raise InputError(f"Training needs 2 to {MAX_CLASSES:,} classes, and found {len(labels):,}.")
    number = {label: i for i, label in enumerate(labels)}
    return label_array(labels), np.fromiter(map(number.get, y), np.int32, n_texts)
