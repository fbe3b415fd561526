"""What all models of essays share: which label means "generated", and scores that only rank."""

import inspect
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.utils.validation import check_is_fitted

from wordodds._support.checks import as_column, as_texts, meaning, zeros_and_ones
from wordodds._support.estimator import Classifier
from wordodds.core.errors import InputError

TINY = 1e-12  # in place of a spread of 0


class Ranker(Classifier):
    """Puts essays in order, from the most human to the most generated.

    It has no `predict`. The order carries over to another school, but no threshold does.
    """

    # Each kind of ranker has its own two.
    _learn: Any  # (texts, 0 or 1 for each)
    _rank: Any  # (texts, a prompt or None for each) -> scores

    def fit(self, texts: Iterable[str], y: Iterable) -> Self:
        """Learn from labelled essays: 0 and 1, False and True, or "human" and "machine"."""
        texts = as_texts(texts)
        labels = as_column(y, len(texts))
        generated = zeros_and_ones(labels)
        if meaning(last := max(labels, key=str)) == 0:
            raise InputError(
                f"The human label {last!r} sorts last, so scikit-learn's scorers would read the "
                f"scores backwards. Fit on 0 and 1: y = [int(label != {last!r}) for label in y]"
            )
        self._learn(texts, generated)
        self.classes_ = np.array([labels[generated.argmin()], labels[generated.argmax()]])
        return self

    def decision_function(self, texts: Iterable[str], prompts: Any = None) -> np.ndarray:
        """The higher, the more like an LLM's. `prompts`, where known, are hints to the topics."""
        check_is_fitted(self)
        texts = as_texts(texts)
        hints = [None] * len(texts) if prompts is None else prompts
        return self._rank(texts, as_column(hints, len(texts), "prompts")) if texts else np.zeros(0)

    def score(self, texts: Iterable[str], y: Iterable, sample_weight: Any = None) -> float:
        """The ROC AUC, which is the competition's score."""
        scores = self.decision_function(texts)
        generated = zeros_and_ones(as_column(y, len(scores)))
        return float(roc_auc_score(generated, scores, sample_weight=sample_weight))


def some_humans(texts: list[str], generated: np.ndarray, most: int) -> list[str]:
    """A sample of the human essays, by a rule on the texts, so that their order cannot matter."""
    humans = sorted(text for text, label in zip(texts, generated, strict=True) if label == 0)
    return humans[:: len(humans) // most + 1]


def fitted_copy(model: Any, texts: Any, generated: Any) -> Any:
    """The model may be a plain class, with no `get_params` and a `fit` that returns nothing."""
    copy = clone(model, safe=False)
    copy.fit(texts, generated)
    return copy


def scores_of(model: Any, texts: Any, prompts: Any = None, name: str = "") -> np.ndarray:
    """Any fitted model's score for each essay: the higher, the more like an LLM's."""
    scores = np.asarray(_for_second_class(model, texts, prompts), float)
    if scores.shape != (len(texts),) or not np.isfinite(scores).all():
        name = name or type(model).__name__
        raise InputError(f"The model {name!r} must give each essay one finite score, and no NaN.")
    return scores if meaning(getattr(model, "classes_", [0, 1])[-1]) else -scores


def _for_second_class(model: Any, texts: Any, prompts: Any) -> Any:
    # Log-odds where the model has them: the probabilities of long essays round to 0 or 1, and tie.
    if hasattr(model, "decision_function"):
        if "prompts" in inspect.signature(model.decision_function).parameters:
            return model.decision_function(texts, prompts=prompts)
        return model.decision_function(texts)
    if hasattr(model, "predict_log_proba"):
        with np.errstate(divide="ignore"):  # a probability may be 0
            first, second = model.predict_log_proba(texts).T
        return np.nan_to_num(second - first)
    if hasattr(model, "predict_proba"):
        return model.predict_proba(texts)[:, 1]
    raise InputError(f"{type(model).__name__} has neither decision_function nor predict_proba.")


def ranks(scores: np.ndarray) -> np.ndarray:
    """The share of the scores that lie below each one, with ties counting half.

    >>> ranks(np.array([9.0, -3.0, 9.0, 0.0])).tolist()
    [0.75, 0.125, 0.75, 0.375]
    """
    return (pd.Series(scores).rank().to_numpy() - 0.5) / max(len(scores), 1)


def spread(scores: np.ndarray) -> float:
    """The standard deviation, safe to divide by."""
    return max(scores.std(), TINY)
