"""Essays as the phrases that they hold, and what a phrase says about its author."""

import numpy as np

from wordodds._counting.ngrams import learn_and_count
from wordodds._counting.tokens import tokenize
from wordodds.core.probabilities import log_odds, smooth

ALPHA = 0.1  # most phrases are rare, and Laplace's 1 would drown their counts
FEWEST_PHRASES = 50  # the mean of fewer can be wild, so a shorter text is padded with neutral ones


class Phrases:
    """Which runs of one to three tokens each essay holds: `present` is (essays, phrases)."""

    def __init__(self, texts: list[str], min_occurrence: int = 1) -> None:
        self.tokens = tokenize(texts, "all", lowercase=False)
        self.vocabulary, self.present = learn_and_count(
            self.tokens, (1, 3), min_occurrence, binary=True
        )


def balancing_scales(counts: np.ndarray) -> np.ndarray:
    """What to multiply the rows of (human, generated) counts by, to give them the same total."""
    totals = counts.sum(axis=1, keepdims=True) + 1.0  # a class may be empty
    return (np.sqrt(totals.prod()) / totals).astype(np.float32)


def evidence(human: np.ndarray, generated: np.ndarray) -> np.ndarray:
    """Each phrase's log-odds for "generated", from balanced counts.

    Both classes have the same total, so it cancels, and smoothing favours neither.

    >>> evidence(np.array([2, 1]), np.array([0, 1])).round(2).tolist()
    [-3.04, 0.0]
    """
    p_human = smooth(human, total=1, outcomes=len(human), alpha=ALPHA)
    p_generated = smooth(generated, total=1, outcomes=len(human), alpha=ALPHA)
    return log_odds(p_human, p_generated)
