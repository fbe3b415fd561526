"""Naive Bayes on a matrix of counts, in three steps: count, smooth, score."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from wordodds.core.errors import InputError
from wordodds.core.probabilities import (
    complement,
    log_joint,
    log_normalize,
    presence_probabilities,
    priors,
    sum_by_class,
    word_probabilities,
)

VARIANTS = ("multinomial", "bernoulli", "complement")


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Score each class by log P(class) + the sum of log P(word | class) over a text's words.

    variant: "multinomial" counts every occurrence of a word. "bernoulli" asks only whether a text
        holds it, and counts its absence as evidence too. "complement" picks the class whose
        rivals fit the text worst, which helps when some classes are much larger than others.
    alpha: the count that smoothing adds to every word. 1 is Laplace's rule.

    After `fit`, `class_count_` and `class_log_prior_` have the shape (classes,), and
    `feature_count_` and `feature_log_prob_` have the shape (classes, words).

    >>> model = NaiveBayes().fit([[3, 0], [0, 3]], ["cats", "dogs"])
    >>> model.predict_proba([[1, 0]]).round(2).tolist()
    [[0.8, 0.2]]
    """

    def __init__(self, variant: str = "multinomial", alpha: float = 1.0) -> None:
        self.variant = variant
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from counts X of shape (texts, words), and one label for each text.

        A text with a `sample_weight` of 2 counts as two copies of it.
        """
        if hasattr(self, "classes_"):
            del self.classes_
        return self.partial_fit(X, y, sample_weight=sample_weight)

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Add a batch of texts. If the first batch lacks a class, name them all in `classes`."""
        if self.variant not in VARIANTS:
            raise InputError(f"variant must be one of {VARIANTS}, not {self.variant!r}.")
        if not 0 < self.alpha < np.inf:
            raise InputError(f"alpha must be a number above 0, not {self.alpha}.")
        first = not hasattr(self, "classes_")
        X, y = validate_data(self, X, y, accept_sparse="csr", reset=first)
        check_classification_targets(y)
        counts = self._as_counts(X)
        weights = _as_weights(sample_weight, counts.shape[0])
        if first:
            self._start(unique_labels(y if classes is None else classes))
        if unknown := np.setdiff1d(y, self.classes_).tolist():
            raise InputError(f"The label {unknown[0]!r} is not among the first batch's `classes`.")
        self._count(counts, np.searchsorted(self.classes_, y), weights)
        self._smooth()
        return self

    def _start(self, classes: np.ndarray) -> None:
        if len(classes) < 2:
            raise InputError("Naive Bayes needs two classes or more, and found only one class.")
        self.classes_ = classes
        self.class_count_ = np.zeros(len(classes))
        self.feature_count_ = np.zeros((len(classes), self.n_features_in_))

    def _count(self, counts: csr_array, classes: np.ndarray, weights: np.ndarray) -> None:
        n_classes = len(self.classes_)
        self.class_count_ += np.bincount(classes, weights, n_classes)
        self.feature_count_ += sum_by_class(counts, classes, n_classes, weights).toarray()

    def _smooth(self) -> None:
        words, texts = self.feature_count_, self.class_count_
        with np.errstate(divide="ignore"):  # a class that no batch has held yet gets log 0
            self.class_log_prior_ = np.log(priors(texts))
        if self.variant == "multinomial":
            self.feature_log_prob_ = np.log(word_probabilities(words, self.alpha))
        elif self.variant == "bernoulli":
            self.feature_log_prob_ = np.log(presence_probabilities(words, texts, self.alpha))
        else:
            self.feature_log_prob_ = -np.log(word_probabilities(complement(words), self.alpha))

    def predict_joint_log_proba(self, X: ArrayLike) -> np.ndarray:
        """log P(class) + log P(text | class), of shape (texts, classes)."""
        check_is_fitted(self, "classes_")
        counts = self._as_counts(validate_data(self, X, accept_sparse="csr", reset=False))
        if self.variant == "multinomial":
            return log_joint(counts, self.feature_log_prob_.T, self.class_log_prior_)
        if self.variant == "complement":
            return log_joint(counts, self.feature_log_prob_.T, log_priors=0)
        # Start as if every word were absent, then swap in the words that are present.
        lackers = self.class_count_[:, None] - self.feature_count_
        absent = np.log(presence_probabilities(lackers, self.class_count_, self.alpha))
        swaps = self.feature_log_prob_ - absent
        return log_joint(counts, swaps.T, self.class_log_prior_ + absent.sum(axis=1))

    def predict_log_odds(self, X: ArrayLike) -> np.ndarray:
        """log P(second class | text) - log P(first class | text), when there are two classes."""
        scores = self.predict_joint_log_proba(X)
        if len(self.classes_) != 2:
            raise InputError(f"Log-odds compare two classes, not {len(self.classes_)}.")
        return scores[:, 1] - scores[:, 0]

    def predict_log_proba(self, X: ArrayLike) -> np.ndarray:
        """log P(class | text), of shape (texts, classes)."""
        return log_normalize(self.predict_joint_log_proba(X))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """P(class | text). For long texts it rounds to 0 or 1: rank by `predict_log_odds`."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class of each text."""
        best = self.predict_joint_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _as_counts(self, X: ArrayLike) -> csr_array:
        check_non_negative(X, "NaiveBayes")
        return csr_array(csr_array(X) > 0 if self.variant == "bernoulli" else X, dtype=float)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on scikit-learn's test blobs, which are not counts
        return tags


def _as_weights(sample_weight: ArrayLike | None, n_texts: int) -> np.ndarray:
    weights = np.ones(n_texts) if sample_weight is None else np.asarray(sample_weight, float)
    if weights.shape != (n_texts,) or not (weights >= 0).all() or not 0 < weights.sum() < np.inf:
        raise InputError("sample_weight must be one number from 0 up for each text, not all zero.")
    return weights
