"""What all models of essays share: which label means "generated", and scores that only rank."""

import inspect
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from wordodds._support.checks import as_column, as_texts
from wordodds._support.estimator import Classifier
from wordodds.core.errors import InputError

HUMAN = ("0", "-1", "false", "human", "student", "person", "real", "human written")
GENERATED = ("1", "true", "llm", "ai", "generated", "machine", "gpt", "chatgpt", "ai generated")


class Ranker(Classifier):
    """Puts essays in order, from the most human to the most generated.

    It has no `predict`. The order carries over to another school, but no threshold does.
    """

    # Each kind of ranker has its own two.
    _learn: Any  # (texts, 0 or 1 for each)
    decision_function: Any

    def fit(self, texts: Iterable[str], y: Iterable) -> Self:
        """Learn from labelled essays: 0 and 1, or words such as "human" and "LLM"."""
        texts = as_texts(texts)
        generated, classes = read_labels(y, len(texts))
        self._learn(texts, generated)
        self.classes_ = classes
        return self

    def score(self, texts: Iterable[str], y: Iterable, sample_weight: Any = None) -> float:
        """The ROC AUC, which is the competition's score."""
        scores = self.decision_function(texts)
        generated, _ = read_labels(y, len(scores))
        return float(roc_auc_score(generated, scores, sample_weight=sample_weight))


def read_labels(y: Iterable, n_texts: int) -> tuple[np.ndarray, np.ndarray]:
    """0 for each human essay and 1 for each generated one, and the two labels in that order.

    >>> [part.tolist() for part in read_labels(["LLM", "human", "LLM"], 3)]
    [[1, 0, 1], ['human', 'LLM']]
    """
    labels = as_column(y, n_texts)
    meanings = {label: _meaning(label) for label in dict.fromkeys(labels)}
    if len(set(meanings.values())) < 2:
        raise InputError("This needs essays of two classes: human and generated.")
    spelling = {meaning: label for label, meaning in meanings.items()}
    return np.array([meanings[label] for label in labels]), np.array([spelling[0], spelling[1]])


def _meaning(label: object) -> int:
    word = str(label).strip().lower().removesuffix(".0").replace("_", " ")
    word = word if word == "-1" else word.replace("-", " ")
    if word not in HUMAN + GENERATED:
        raise InputError(
            f"Cannot tell whether the label {label!r} means human or generated. "
            'Give every essay 0 and 1, or "human" and "LLM".'
        )
    return int(word in GENERATED)


def some_humans(texts: list[str], generated: np.ndarray, most: int) -> list[str]:
    """A sample of the human essays, by a rule on the texts, so that their order cannot matter."""
    humans = sorted(text for text, label in zip(texts, generated, strict=True) if label == 0)
    return humans[:: len(humans) // most + 1]


def scores_of(model: Any, texts: Any, prompts: Any = None) -> np.ndarray:
    """Any fitted model's score for each essay: the higher, the more like an LLM's."""
    # Log-odds where the model has them: the probabilities of long essays round to 0 or 1, and tie.
    if hasattr(model, "decision_function"):
        if "prompts" in inspect.signature(model.decision_function).parameters:
            return model.decision_function(texts, prompts=prompts)
        return model.decision_function(texts)
    if hasattr(model, "predict_log_proba"):
        with np.errstate(divide="ignore"):  # a probability may be 0
            human, generated = model.predict_log_proba(texts).T
        return np.nan_to_num(generated - human)
    if hasattr(model, "predict_proba"):
        return model.predict_proba(texts)[:, 1]
    raise InputError(f"{type(model).__name__} has neither decision_function nor predict_proba.")


def ranks(scores: np.ndarray) -> np.ndarray:
    """The share of the scores that lie below each one, with ties counting half.

    >>> ranks(np.array([9.0, -3.0, 9.0, 0.0])).tolist()
    [0.75, 0.125, 0.75, 0.375]
    """
    return (pd.Series(scores).rank().to_numpy() - 0.5) / max(len(scores), 1)
