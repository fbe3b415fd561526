"""From `TextClassifier`'s counts to the evidence for each class, multinomial and complement."""

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting.shards import in_parallel

CELLS = 4_000_000  # the most that a dense table with a column for each class holds at a time


def feature_evidence(counts: csr_array, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What features say for each class, in two kinds. All shapes are (features, classes).

    Dividing a count by the class's share of all counts gives P(feature | class), but for a
    constant. Smoothing is the same for every class after that, so it favours none of them.
    """
    counts = counts.astype(np.float32)
    total, own = counts.sum(axis=1)[:, None], counts.toarray()
    multinomial = np.log(own / shares + (total + np.float32(0.2 * len(shares))))
    complement = -np.log((total - own) / (1 - shares) + 2)
    return multinomial, complement


def summed_evidence(present: csr_array, counts: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each text's evidence, of shape (2 kinds, texts, classes), and its count of features."""
    shares, seen = class_shares(counts), counts.count_nonzero(axis=1) > 0
    by_feature = present.T.tocsr()
    used = np.flatnonzero(seen & (by_feature.count_nonzero(axis=1) > 0))

    def add_up(features: np.ndarray) -> np.ndarray:
        sums = np.zeros((2, present.shape[0], len(shares)), np.float32)
        # A block at a time: the table of all features by all classes could be huge.
        for block in np.array_split(features, len(features) * len(shares) // CELLS + 1):
            holders = by_feature[block].T.astype(np.float32)
            for kind, table in enumerate(feature_evidence(counts[block], shares)):
                sums[kind] += holders @ table
        return sums

    halves = in_parallel(add_up, np.array_split(used, 2))
    return halves[0] + halves[1], (present @ seen).astype(np.float32)


def class_shares(counts: csr_array) -> np.ndarray:
    """Each class's share of all the counts."""
    totals = counts.sum(axis=0) + 1.0
    return (totals / totals.sum()).astype(np.float32)
