"""Every formula of Naive Bayes, once: count by class, smooth, take logs, score."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

Numbers = Any  # one number, an array or a tensor


def sum_by_class(
    counts: csr_array, classes: np.ndarray, n_classes: int, weights: np.ndarray | None = None
) -> csr_array:
    """Add up the rows of each class: (texts, words) -> (classes, words). Classes count from 0.

    >>> counts = csr_array([[2, 0], [1, 1], [0, 3]])
    >>> sum_by_class(counts, classes=np.array([0, 0, 1]), n_classes=2).toarray().tolist()
    [[3, 1], [0, 3]]
    """
    texts = np.arange(len(classes), dtype=np.int32)
    if weights is None:
        weights = np.ones(len(texts), np.int32)
    places = classes.astype(np.int32), texts
    membership = csr_array((weights, places), shape=(n_classes, len(texts)))
    return membership @ counts


def priors(texts_by_class: Numbers) -> Numbers:
    """P(class): its share of the training texts.

    >>> priors(np.array([3, 1])).tolist()
    [0.75, 0.25]
    """
    return texts_by_class / texts_by_class.sum()


def smooth(count: Numbers, total: Numbers, outcomes: int, alpha: Numbers) -> Numbers:
    """P = count / total, as if each of the possible outcomes had been seen alpha more times.

    A word that was 0 of 6 words, in a vocabulary of 4, with Laplace's alpha of 1:

    >>> smooth(count=0, total=6, outcomes=4, alpha=1)
    0.1
    """
    return (count + alpha) / (total + alpha * outcomes)


def word_probabilities(word_counts: Numbers, alpha: float) -> Numbers:
    """Multinomial P(word | class) from counts of shape (classes, words). Each word is an outcome.

    >>> word_probabilities(np.array([[2, 0]]), alpha=1).tolist()
    [[0.75, 0.25]]
    """
    tokens_by_class = word_counts.sum(axis=1, keepdims=True)
    return smooth(word_counts, tokens_by_class, word_counts.shape[1], alpha)


def presence_probabilities(
    holders: np.ndarray, texts_by_class: np.ndarray, alpha: float
) -> np.ndarray:
    """Bernoulli P(a text holds the word | class). There are two outcomes: it does, or it does not.

    >>> presence_probabilities(np.array([[2, 0]]), np.array([2]), alpha=1).tolist()
    [[0.75, 0.25]]
    """
    return smooth(holders, texts_by_class[:, None], 2, alpha)


def complement(word_counts: np.ndarray) -> np.ndarray:
    """For each class, the counts of all the other classes together.

    >>> complement(np.array([[1], [2], [4]])).tolist()
    [[6], [5], [3]]
    """
    return word_counts.sum(axis=0) - word_counts


def log_odds(p_first: Numbers, p_second: Numbers) -> Numbers:
    """How far a prior or a word favours the second class over the first: its evidence.

    >>> log_odds(0.1, 0.2).round(2).item()
    0.69
    """
    return np.log(p_second / p_first)


def log_joint(counts: Numbers, log_likelihoods: Numbers, log_priors: Numbers) -> Numbers:
    """log P(class) + the sum of log P(word | class) over a text's words: (texts, classes).

    `log_likelihoods` has the shape (words, classes). Given log-odds instead, it adds those up.

    >>> log_joint(np.array([[2, 1]]), np.array([[-1, -2], [-3, -1]]), np.array([-1, -1])).tolist()
    [[-6, -6]]
    """
    return counts @ log_likelihoods + log_priors


def log_normalize(scores: np.ndarray) -> np.ndarray:
    """Bayes' theorem in logs: shift each row so that its probabilities add up to 1.

    >>> np.exp(log_normalize(np.array([[-1000.0, -1000.0]]))).tolist()
    [[0.5, 0.5]]
    """
    scores = scores - scores.max(axis=1, keepdims=True)  # or exp would underflow
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
