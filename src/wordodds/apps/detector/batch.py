"""Naive Bayes on the batch's own phrases, under guessed labels, with each essay left out."""

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting.ngrams import as_float32
from wordodds.apps.detector.phrases import FEWEST_PHRASES, balancing_scales, evidence

COMMON_DISCOUNT = 0.3  # common phrases overlap, so each weighs 1 / holders ** this

RARE = 30  # a phrase that more essays hold says nothing about copying
RARE_SAMPLE = 8  # every eighth rare phrase is enough to spot a copy
COPY_SHARE = 0.6


class Batch:
    """The essays to rank, as the phrases that they share."""

    def __init__(self, present: csr_array) -> None:
        holders = np.bincount(present.indices, minlength=present.shape[1])
        shared = holders > 1  # a phrase that only one essay holds is evidence of nothing
        self.present = as_float32(present[:, shared])
        self.weights = holders[shared].astype(np.float32) ** -COMMON_DISCOUNT
        self.sizes = np.diff(present.indptr).clip(FEWEST_PHRASES)

    def rescore(self, human: np.ndarray, generated: np.ndarray) -> np.ndarray:
        """Count the essays marked, and score each essay with its own count left out."""
        counts = (self.present.T @ np.column_stack([human, generated]).astype(np.float32)).T
        scales = balancing_scales(counts)
        in_human, in_generated = counts * scales
        one_human, one_generated = scales
        # Leaving an essay out takes one from each of its phrases, so three tables serve them all.
        for_unmarked = evidence(in_human, in_generated)
        for_human = evidence((in_human - one_human).clip(0), in_generated)
        for_generated = evidence(in_human, (in_generated - one_generated).clip(0))
        tables = np.column_stack([for_unmarked, for_human, for_generated]) * self.weights[:, None]
        sums = self.present @ tables
        return np.choose(human + 2 * generated, sums.T) / self.sizes


def originals(present: csr_array) -> np.ndarray:
    """For each essay, the first one that shares most of its rare phrases: nearly always itself."""
    holders = np.bincount(present.indices, minlength=present.shape[1])
    rare = present[:, np.flatnonzero(holders <= RARE)[::RARE_SAMPLE]]
    sizes = np.diff(rare.indptr).clip(FEWEST_PHRASES / RARE_SAMPLE)  # or short texts would match
    shared = (rare @ rare.T).tocoo()  # rare phrases pair up few essays, so this stays sparse
    alike = shared.data > COPY_SHARE * np.maximum(sizes[shared.row], sizes[shared.col])
    original = np.arange(present.shape[0])
    np.minimum.at(original, shared.row[alike], shared.col[alike])
    return original
