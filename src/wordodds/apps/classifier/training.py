"""Count, correct, and calibrate on texts that neither the counts nor the correction have seen."""

import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from unicodedata import normalize

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from wordodds._counting.shards import in_parallel
from wordodds.apps.classifier.calibration import calibrate
from wordodds.apps.classifier.correction import fit_correction
from wordodds.apps.classifier.features import learn_features
from wordodds.apps.classifier.scoring import Scorer, Tables
from wordodds.core.errors import InputError
from wordodds.core.probabilities import sum_by_class

FIRST_CHUNK = 64_000_000  # characters; these two bound the memory
LATER_CHUNK = 20_000_000
PREDICT_CHUNK = 50_000_000  # characters scored at a time
ROW_COST = 120  # a row takes as much memory as this many characters, however short it is
SCORE_COST = 8  # and so does each of its scores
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


def distinct_rows(texts: list[str], classes: np.ndarray) -> np.ndarray:
    """One row for each text, shuffled. A thousand copies of "No comment" teach no more than one.

    Copies may differ in letter case. If they disagree, each label stays that is at least half as
    common as their commonest.
    """
    hashes = np.fromiter(map(_hash, texts), np.uint64, len(texts))
    rows = pd.DataFrame({"text": hashes, "label": classes, "row": np.arange(len(texts))})
    # Grouping sorts by the hash, which shuffles the texts whatever the file's order was.
    pairs = rows.groupby(["text", "label"], as_index=False)["row"].agg(row="first", copies="size")
    commonest = pairs.groupby("text", sort=False)["copies"].transform("max")
    return pairs["row"][pairs["copies"] >= commonest / 2].to_numpy()


def _hash(text: str) -> int:
    data = normalize("NFKC", text).strip().lower().encode(errors="replace")
    return zlib.crc32(data) << 32 | zlib.crc32(data[::-1])


def chunks(texts: Iterable[str], size: int, n_classes: int = 0) -> Iterator[list[str]]:
    """The texts in order, in lists of about `size` characters. The last may be empty.

    A row costs more if it is to get a score for each of `n_classes`.
    """
    chunk: list[str] = []
    room = size
    for text in texts:
        chunk.append(text)
        room -= len(text) + ROW_COST + SCORE_COST * n_classes
        if room <= 0:
            yield chunk
            chunk, room = [], size
    yield chunk
