"""Scoring multinomial Naive Bayes on texts that it was not trained on. Labels are 0 and 1."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from wordodds._support.checks import zeros_and_ones
from wordodds._support.report import say
from wordodds.core.errors import InputError
from wordodds.core.probabilities import (
    log_joint,
    log_odds,
    priors,
    sum_by_class,
    word_probabilities,
)
from wordodds.core.vectorizer import Vectorizer

SMALLEST_GROUP = 10  # with fewer texts of a class, a group's figures are noise
MODEL_FAMILIES = re.compile("claude|falcon|llama|mistral|palm", re.IGNORECASE)


class Folds(dict[str, np.ndarray]):
    """A fold's name -> the rows that it holds out. It also serves as scikit-learn's `cv=`.

    All the other rows train, except any that `unused` lists under the same name.
    """

    def __init__(self, held: Mapping[str, np.ndarray], unused: Mapping | None = None) -> None:
        super().__init__(held)
        self.unused = unused or {}

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple]:
        """The training rows and the held-out rows of each fold."""
        rows = np.arange(X.shape[0] if hasattr(X, "shape") else len(X))
        for name, held in self.items():
            yield np.setdiff1d(rows, [*held, *self.unused.get(name, [])]), held

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self)


def random_folds(labels: ArrayLike, k: int = 5, seed: int = 0) -> Folds:
    """Deal the rows of each class into k folds, or as many as the smaller class can fill."""
    y = zeros_and_ones(labels)
    if (smaller := np.bincount(y).min()) < 2:
        raise InputError("Cross-validation needs two texts or more of each class.")
    if smaller < k:
        say(f"One class has only {smaller} texts, so there are {smaller} folds and not {k}.")
    splits = StratifiedKFold(min(k, smaller), shuffle=True, random_state=seed).split(y, y)
    return Folds({f"fold {number}": held for number, (_, held) in enumerate(splits, 1)})


def prompt_folds(labels: ArrayLike, prompts: ArrayLike) -> Folds:
    """Hold out each named prompt whole, if that leaves enough of both classes on both sides."""
    y, prompts = zeros_and_ones(labels), np.asarray(prompts)
    return _large_enough(y, {name: prompts == name for name in set(prompts)})


def generator_folds(labels: ArrayLike, sources: Iterable[str], seed: int = 0) -> Folds:
    """Hold out each generator whole, beside one random fifth of the human essays."""
    y, generators = zeros_and_ones(labels), np.array(list(map(generator_of, sources)))
    humans = (y == 0) & (np.random.default_rng(seed).permutation(len(y)) % 5 == 0)
    masks = {name: humans | (y == 1) & (generators == name) for name in set(generators.tolist())}
    return _large_enough(y, masks)


def generator_of(source: str) -> str:
    """The model behind a source. DAIGT's sources are uploads, often several of one model.

    >>> [generator_of(name) for name in ["darragh_claude_v6", "darragh_claude_v7", "mine_v2"]]
    ['claude', 'claude', 'mine']
    """
    family = MODEL_FAMILIES.search(source)
    return family[0].lower() if family else re.sub(r"_v\d+$", "", source)


def _large_enough(y: np.ndarray, masks: dict[str, np.ndarray]) -> Folds:
    return Folds({
        name: np.flatnonzero(held)
        for name, held in sorted(masks.items())
        if name != "" and has_enough(y[held]) and has_enough(y[~held])
    })  # fmt: skip


def has_enough(y: np.ndarray) -> bool:
    """Are there enough texts of both classes to train on, or to test on?"""
    return np.bincount(y, minlength=2).min() >= SMALLEST_GROUP


def cross_validate(
    counts: csr_array,
    labels: ArrayLike,
    folds: Mapping[str, np.ndarray],
    min_occurrence: Iterable[int] = (1,),
    alpha: float = 1.0,
) -> pd.DataFrame:
    """Vocabulary size, accuracy and ROC AUC: one row for each fold and each `min_occurrence`.

    `counts` holds every word of every text. No model is refitted: a fold's training counts are
    the totals less its held-out rows, and its vocabulary comes from those training counts alone.
    """
    y, values, rows = zeros_and_ones(labels), sorted(set(min_occurrence)), []
    if min(values, default=0) < 1 or not alpha > 0:
        raise InputError("min_occurrence must be 1 or more, and alpha above 0.")
    if not folds:
        raise InputError("There are no folds: no group has enough texts to be held out.")
    totals = sum_by_class(counts, y, 2).toarray()
    folds = folds if isinstance(folds, Folds) else Folds(folds)
    for name, (training, held) in zip(folds, folds.split(y), strict=True):
        held_counts, truth = counts[held].astype(float), y[held]
        others = np.delete(np.arange(len(y)), training)
        words = totals - sum_by_class(counts[others], y[others], 2).toarray()
        texts = np.bincount(y[training], minlength=2)
        if not texts.all() or len(np.unique(truth)) < 2:
            raise InputError(f"{name} needs both classes, held out and in training.")
        for value in values:
            if (kept := words.sum(axis=0) >= value).any():
                evidence = np.zeros(len(kept))  # a word outside the vocabulary adds nothing
                evidence[kept] = log_odds(*word_probabilities(words[:, kept], alpha))
                odds = log_joint(held_counts, evidence, log_odds(*priors(texts)))
                accuracy = np.mean((odds > 0) == truth)
                rows.append((name, value, kept.sum(), accuracy, roc_auc_score(truth, odds)))
    scores = pd.DataFrame(rows, columns=["fold", "min_occurrence", "vocabulary", "accuracy", "auc"])
    if skipped := [v for v in values if (scores["min_occurrence"] == v).sum() < len(folds)]:
        if skipped == values:
            raise InputError(f"No word occurs {values[0]:,} times in training: try lower values.")
        say(f"Skipped min_occurrence {', '.join(map(str, skipped))}: a fold has no words left.")
    return scores[~scores["min_occurrence"].isin(skipped)].reset_index(drop=True)


def sweep_min_occurrence(
    texts: Iterable[str], labels: ArrayLike, values: Iterable[int], folds: Folds | None = None
) -> pd.DataFrame:
    """`cross_validate` from raw texts, cleaned the textbook's way and counted once."""
    counts = Vectorizer(tokens="letters", stop_words="english").fit_transform(texts)
    return cross_validate(counts, labels, random_folds(labels) if folds is None else folds, values)
