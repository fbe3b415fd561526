"""Cutting scores into a lower and an upper group, and telling whether there really are two."""

import numpy as np

from wordodds.apps.ranking import TINY, spread

# What cutting a single bell curve in half gives: a `separation` of this much means nothing.
ONE_BELL = 2 * np.sqrt(2 / np.pi) / np.sqrt(1 - 2 / np.pi)
# Maximum likelihood would weigh the groups' sizes by 1, but then it cuts off a few outliers.
SIZE_WEIGHT = 0.5
HALF_TRUST = 50  # so many examples of a class earn half of the trust that countless would


def upper_group(scores: np.ndarray) -> np.ndarray:
    """Cut the scores where two bell curves of one width fit best. This estimates the mix.

    >>> upper_group(np.array([0.1, 0.2, 0.3, 0.4, 1.9])).tolist()
    [False, False, False, False, True]
    """
    scores = scores - scores.mean()
    ordered = np.sort(scores)
    lower = np.arange(1, len(scores)) / len(scores)  # the share below each possible cut
    upper = 1 - lower
    variance_between = (np.cumsum(ordered)[:-1] / len(scores)) ** 2 / (lower * upper)
    width = np.sqrt((scores.var() - variance_between).clip(TINY))
    entropy = -lower * np.log(lower) - upper * np.log(upper)
    return scores > ordered[np.argmin(np.log(width) + SIZE_WEIGHT * entropy)]


def separation(scores: np.ndarray, upper: np.ndarray) -> float:
    """The gap between the two groups' means, in units of the spread within them."""
    high, low = scores[upper].mean(), scores[~upper].mean()
    return (high - low) / spread(scores - np.where(upper, high, low))


def trust_in(examples: int) -> float:
    """From 0 for a handful of examples to 1 for hundreds."""
    return examples**2 / (examples**2 + HALF_TRUST**2)
