"""A linear SVM on the same features, for texts in which a few words decide.

Naive Bayes adds up every feature's evidence, so twenty vague words outvote a decisive one. An SVM
weighs features by their effect on its mistakes. It need only correct Naive Bayes, so a few passes
of dual coordinate descent (Hsieh and others, 2008), for all classes at once, are enough.
"""

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting.loops import Array, unsigned
from wordodds._counting.shards import run
from wordodds.apps.classifier.features import MANY_TEXTS

PASSES = 4  # half as many do for a large file
SOFTNESS = 0.5  # 1 / 2C in the usual terms: more of it forgives more mistakes
MAX_CELLS = 10_000_000  # the most weights that are fitted, and the most (text, class) pairs
NEGLIGIBLE = 0.05  # smaller weights are not kept


def fit_correction(
    present: csr_array, classes: np.ndarray, n_classes: int, rows: np.ndarray
) -> csr_array:
    """Weights of shape (features, classes), learnt from some rows, which must be shuffled."""
    rows = rows[: MAX_CELLS // n_classes]
    holders = np.bincount(rows, minlength=len(classes)).astype(np.int32) @ present
    commonest = np.argsort(-holders, kind="stable")[: MAX_CELLS // n_classes]
    features = np.sort(commonest[holders[commonest] > 1])
    places = np.full(len(holders), -1, np.int32)
    places[features] = np.arange(len(features))
    rarity = np.log(len(rows) / holders[features]) + 1
    rarity = (2 * rarity / np.log(len(rows) + 2)).astype(np.float32)  # from about 0 to 2

    weights = np.zeros((len(features), n_classes), np.float32)
    pulls = np.zeros(len(rows) * n_classes, np.float32)
    scores, steps = np.zeros((2, n_classes), np.float32)
    bounds = present.indptr.astype(np.int64)
    arguments = present.indices, bounds, rows, classes, places, rarity, weights.ravel()
    for _ in range(PASSES if len(rows) < MANY_TEXTS else PASSES // 2):
        run(descend, *arguments, pulls, scores, steps)

    weights *= rarity[:, None]
    kept, kept_classes = np.nonzero(np.abs(weights) > NEGLIGIBLE)
    cells = features[kept].astype(np.int32), kept_classes.astype(np.int32)
    return csr_array((weights[kept, kept_classes], cells), shape=(len(holders), n_classes))


def descend(
    columns: Array, bounds: Array, rows: Array, classes: Array, places: Array, rarity: Array,
    weights: Array, pulls: Array, scores: Array, steps: Array,
) -> None:  # fmt: skip
    """One pass. Each text pulls its own class's score up towards 2, and the others' down to 0.

    A feature's value is its rarity over the root of the text's size. pulls[text, class] is how
    hard the text has pulled so far; it may take that back, but never push.
    """
    n_classes = len(steps)
    for number in range(len(rows)):
        start, end = bounds[rows[number]], bounds[rows[number] + 1]
        scale = max(end - start, 1) ** -0.5
        curvature = SOFTNESS
        for c in range(n_classes):
            scores[c] = 0
        for at in range(start, end):
            place = places[unsigned(columns[at])]
            if place >= 0:
                value, first = rarity[place], unsigned(place * n_classes)
                curvature += (value * scale) ** 2
                for c in range(n_classes):
                    scores[c] += value * weights[first + unsigned(c)]

        for c in range(n_classes):
            side = 1 if c == classes[rows[number]] else -1
            shortfall = 1 - side * (scores[c] * scale - 1)
            pull = pulls[number * n_classes + c]
            step = max(-pull, (shortfall - SOFTNESS * pull) / curvature)
            pulls[number * n_classes + c] = pull + step
            steps[c] = side * step * scale

        for at in range(start, end):
            place = places[unsigned(columns[at])]
            if place >= 0:
                value, first = rarity[place], unsigned(place * n_classes)
                for c in range(n_classes):
                    weights[first + unsigned(c)] += value * steps[c]
