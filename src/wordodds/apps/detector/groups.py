"""Cutting scores into a lower and an upper group, and telling whether there really are two."""

import numpy as np

from wordodds.apps.ranking import spread

# What cutting a single bell curve in half gives: a `separation` of this much means nothing.
ONE_BELL = 2 * np.sqrt(2 / np.pi) / np.sqrt(1 - 2 / np.pi)


def upper_group(scores: np.ndarray) -> np.ndarray:
    """Cut the scores where that leaves the least spread within the two groups (Otsu's method).

    >>> upper_group(np.array([0.1, 0.2, 0.3, 0.4, 1.9])).tolist()
    [False, False, False, False, True]
    """
    ordered = np.sort(scores)
    below = np.arange(1, len(scores))  # how many lie below each possible cut
    shortfall = np.cumsum(ordered - scores.mean())[:-1]
    variance_between = shortfall**2 / (below * (len(scores) - below))
    return scores > ordered[variance_between.argmax()]


def separation(scores: np.ndarray, upper: np.ndarray) -> float:
    """The gap between the two groups' means, in units of the spread within them."""
    high, low = scores[upper].mean(), scores[~upper].mean()
    return (high - low) / spread(scores - np.where(upper, high, low))
