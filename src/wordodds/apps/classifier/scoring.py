"""From `TextClassifier`'s counts and correction to probabilities, and the reasons for them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting.ngrams import as_float32
from wordodds._counting.shards import in_parallel
from wordodds.apps.classifier.calibration import Calibration, root, stretch, temper
from wordodds.apps.classifier.features import START, Features
from wordodds.core.probabilities import complement, priors, smooth

KINDS = 3  # multinomial, complement and correction
CELLS = 1_000_000  # the most that a dense table with a column for each class holds at a time
COMMON_WORDS = 10_000  # only so many are candidates for being typical
# Saved models depend on these two.
MULTINOMIAL_ALPHA = 0.2  # for each class; a feature's own total is added, to calm the common ones
COMPLEMENT_ALPHA = 2


@dataclass
class Tables:
    """`counts` and `correction` have the shape (features, classes)."""

    counts: csr_array
    correction: csr_array

    @cached_property
    def shares(self) -> np.ndarray:
        """Each class's share of all the counts."""
        return priors(self.counts.sum(axis=0) + 1.0).astype(np.float32)

    @cached_property
    def known(self) -> np.ndarray:
        """Which features have been counted at all. Without one fold, some have not."""
        return np.diff(self.counts.indptr) > 0

    def evidence(self, features: np.ndarray) -> np.ndarray:
        """What some features say for each class, of shape (KINDS, features, classes).

        Each class's counts are scaled to the same total, so that smoothing favours none. That
        total is then the same in every denominator, cancels, and may as well be 1.
        """
        own = as_float32(self.counts[features]).toarray()
        others = complement(own.T).T
        alpha = own.sum(axis=1, keepdims=True) + np.float32(MULTINOMIAL_ALPHA * len(self.shares))
        p_own = smooth(own / self.shares, total=1, outcomes=1, alpha=alpha)
        p_others = smooth(others / (1 - self.shares), total=1, outcomes=1, alpha=COMPLEMENT_ALPHA)
        return np.array([np.log(p_own), -np.log(p_others), self.correction[features].toarray()])

    def by_kind(self, present: csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Each text's evidence, of shape (KINDS, texts, classes), and its number of features."""
        sums = self.add_up(present, lambda features: np.hstack([*self.evidence(features)]))
        return np.array(np.hsplit(sums, KINDS)), (present @ self.known).astype(np.float32)

    def add_up(self, present: csr_array, table_of: Callable) -> np.ndarray:
        """Each text's sum of its known features' rows of `table_of(features)`."""
        by_feature = as_float32(present).T.tocsr()
        used = np.flatnonzero(self.known & (np.diff(by_feature.indptr) > 0))

        def add_up_some(features: np.ndarray) -> np.ndarray:
            # A block at a time: the table of all features by all classes could be huge.
            blocks = np.array_split(features, len(features) * len(self.shares) // CELLS + 1)
            return np.asarray(sum(by_feature[b].T @ table_of(b) for b in blocks))

        halves = in_parallel(add_up_some, np.array_split(used, 2))
        return halves[0] + halves[1]


@dataclass
class Scorer:
    """All that a fitted classifier knows, but for the names of its classes."""

    features: Features
    tables: Tables
    calibration: Calibration

    def weights(self, features: np.ndarray) -> np.ndarray:
        """The kinds of evidence as one, of shape (features, classes)."""
        evidence = self.tables.evidence(features)
        return self.calibration.weigh(evidence, np.ones(len(features), np.float32))

    def scores(self, present: csr_array) -> np.ndarray:
        """log P(class | text) before tempering, of shape (texts, classes)."""
        sizes = np.diff(present.indptr).astype(np.float32)
        return self.calibration.scores(self.tables.add_up(present, self.weights), sizes)

    def probabilities(self, texts: list[str]) -> np.ndarray:
        """P(class | text), of shape (texts, classes)."""
        scores = self.scores(self.features.find(texts))
        return np.exp(temper(scores.astype(float), self.calibration.tempering))

    def explain(self, text: str) -> list[tuple[str, float]]:
        """Every known feature's part in the log-odds of the answer over the runner-up."""
        present = self.features.find([text])
        scores = self.scores(present)
        best, second = np.argsort(-scores[0], kind="stable")[:2]
        columns = np.sort(present.indices)
        scale = stretch(scores, self.calibration.tempering) / root(np.array([len(columns)]))
        weights = self.weights(columns) * scale
        odds = (weights[:, best] - weights[:, second]).tolist()

        merged: dict[str, float] = defaultdict(float)
        for name, value in zip(self.features.merged_names(columns), odds, strict=True):
            merged[name] += value
        return sorted(merged.items(), key=lambda pair: -abs(pair[1]))

    def typical_words(self, top: int) -> list[list[str]]:
        """For each class, the words and pairs that lean to it, weighted by their use there."""
        words = self.tables.counts[: len(self.features.vocabularies[0])]
        common = np.sort(np.argsort(-words.sum(axis=1), kind="stable")[:COMMON_WORDS])
        weights = self.weights(common)
        lean = weights - weights.mean(axis=1, keepdims=True)
        typical = lean * np.log1p(words[common].toarray())
        names = self.features.vocabularies[0].names(common)
        typical[names == START] = 0  # every text has it
        best = np.argsort(-typical, axis=0, kind="stable")[:top].T
        return [names[places[typical[places, c] > 0]].tolist() for c, places in enumerate(best)]
