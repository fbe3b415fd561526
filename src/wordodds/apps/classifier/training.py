"""Count, correct, and calibrate on texts that neither the counts nor the correction have seen."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting.shards import in_parallel
from wordodds.apps.classifier.calibration import calibrate
from wordodds.apps.classifier.correction import fit_correction
from wordodds.apps.classifier.features import learn_features
from wordodds.apps.classifier.rows import chunks, distinct_rows
from wordodds.apps.classifier.scoring import Scorer, Tables
from wordodds.core.errors import InputError
from wordodds.core.probabilities import sum_by_class

FIRST_CHUNK = 64_000_000  # characters; these two bound the memory
LATER_CHUNK = 20_000_000
FOLDS = 5
HELD_OUT = 10_000  # texts enough to calibrate on, so a large file needs only part of one fold
HELD_CELLS = 4_000_000  # (text, class) pairs: with many classes, fewer texts must do


def train(texts: list[str], classes: np.ndarray, n_classes: int) -> Scorer:
    """The first chunk gives the vocabulary and the correction. Every chunk is counted."""
    rows = distinct_rows(texts, classes)
    classes = classes[rows]
    ordered = map(texts.__getitem__, rows)
    features, present = learn_features(next(chunks(ordered, FIRST_CHUNK)))
    if not present.nnz:
        raise InputError("The vocabulary is empty: the texts hold no words.")

    def count(present: csr_array, first_row: int) -> csr_array:
        own_classes = classes[first_row : first_row + present.shape[0]]
        return sum_by_class(present, own_classes, n_classes)

    done = present.shape[0]
    folds = _folds(done, n_classes)
    held = [present[fold] for fold in folds]
    training_rows = [np.delete(np.arange(done), fold) for fold in folds]
    correct = partial(fit_correction, present, classes[:done], n_classes)
    fold_corrections = in_parallel(correct, training_rows)

    counts = count(present, 0)
    del present, correct
    for piece in chunks(ordered, LATER_CHUNK):
        counts += count(features.find(piece), done)
        done += len(piece)

    # Counts subtract: taking a fold's out gives the model that never saw that fold.
    scored = [
        Tables((counts - count(own, fold.start)).T.tocsr(), fold_correction).by_kind(own)
        for fold, own, fold_correction in zip(folds, held, fold_corrections, strict=True)
    ]
    evidence, sizes = map(np.hstack, zip(*scored, strict=True))
    texts_by_class = np.bincount(classes, minlength=n_classes).clip(1)
    calibration = calibrate(evidence, sizes, classes[: len(sizes)], texts_by_class)
    # Their mean is about as good as one more fit on every row, and costs nothing.
    correction = sum(fold_corrections) * np.float32(1 / len(folds))
    return Scorer(features, Tables(counts.T.tocsr(), correction), calibration)


def _folds(n_rows: int, n_classes: int) -> list[slice]:
    """As many folds as it takes to hold out enough rows, or all of them."""
    enough = min(n_rows, HELD_OUT, HELD_CELLS // n_classes)
    size = min(enough, -(-n_rows // FOLDS))
    return [slice(start, min(start + size, enough)) for start in range(0, enough, size)]
