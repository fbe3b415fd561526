"""Scoring multinomial Naive Bayes on texts that it was not trained on. Labels are 0 and 1."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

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

Folds = Mapping[str, np.ndarray]  # a fold's name -> the rows it holds out; the others train
SMALLEST_GROUP = 10  # with fewer texts of a class, a group's figures are noise


def random_folds(labels: ArrayLike, k: int = 5, seed: int = 0) -> Folds:
    """Deal the rows of each class into k folds, or as many as the smaller class can fill."""
    y = zeros_and_ones(labels)
    if (smaller := np.bincount(y).min()) < 2:
        raise InputError("Cross-validation needs two texts or more of each class.")
    if smaller < k:
        say(f"One class has only {smaller} texts, so there are {smaller} folds and not {k}.")
    splits = StratifiedKFold(min(k, smaller), shuffle=True, random_state=seed).split(y, y)
    return {f"fold {number}": held for number, (_, held) in enumerate(splits, 1)}


def prompt_folds(labels: ArrayLike, prompts: ArrayLike) -> Folds:
    """Hold out each named prompt whole, if that leaves enough of both classes on both sides."""
    y, prompts = zeros_and_ones(labels), np.asarray(prompts)
    return _large_enough(y, {name: prompts == name for name in set(prompts)})


def generator_folds(labels: ArrayLike, sources: ArrayLike, seed: int = 0) -> Folds:
    """Hold out each source of class 1 whole, beside one random fifth of class 0."""
    y, sources = zeros_and_ones(labels), np.asarray(sources)
    humans = (y == 0) & (np.random.default_rng(seed).permutation(len(y)) % 5 == 0)
    return _large_enough(y, {name: humans | (y == 1) & (sources == name) for name in set(sources)})


def _large_enough(y: np.ndarray, masks: dict[str, np.ndarray]) -> Folds:
    return {
        name: np.flatnonzero(held)
        for name, held in sorted(masks.items())
        if name != "" and np.bincount(2 * held + y, minlength=4).min() >= SMALLEST_GROUP
    }


def cross_validate(
    counts: csr_array,
    labels: ArrayLike,
    folds: Folds,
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
    for name, held in folds.items():
        held_counts, truth = counts[held].astype(float), y[held]
        words = totals - sum_by_class(held_counts, truth, 2).toarray()
        texts = np.bincount(y) - np.bincount(truth, minlength=2)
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
        say(f"Skipped min_occurrence {', '.join(map(str, skipped))}: a fold has no words left.")
    return scores[~scores["min_occurrence"].isin(skipped)].reset_index(drop=True)


def sweep_min_occurrence(
    texts: Iterable[str], labels: ArrayLike, values: Iterable[int], folds: Folds | None = None
) -> pd.DataFrame:
    """`cross_validate` from raw texts, cleaned the textbook's way and counted once."""
    counts = Vectorizer(tokens="letters", stop_words="english").fit_transform(texts)
    return cross_validate(counts, labels, random_folds(labels) if folds is None else folds, values)


def zeros_and_ones(labels: ArrayLike) -> np.ndarray:
    """The labels as an array of integers, with both classes present."""
    if set(np.asarray(labels).tolist()) != {0, 1}:
        raise InputError("The labels must be 0 and 1, with texts of both.")
    return np.asarray(labels, int)
