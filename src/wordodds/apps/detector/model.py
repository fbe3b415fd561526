"""The competition model: Naive Bayes on phrases, which also learns from the batch that it ranks."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from wordodds._counting.ngrams import learn_and_count
from wordodds._counting.tokens import as_texts, tokenize
from wordodds._counting.vocabulary import Vocabulary
from wordodds._support.estimator import Classifier
from wordodds.apps.detector.adaptation import adapt, balanced, log_odds
from wordodds.core.errors import InputError
from wordodds.core.probabilities import sum_by_class
from wordodds.core.text import to_competition_alphabet

ALPHA = 0.1


class EssayDetector(Classifier):
    """Learn from labelled essays, then rank a batch from the most human to the most generated.

    A phrase is one to three words or punctuation marks, in their own letter case. An essay's
    score is the mean log-odds of the phrases that it holds.

    adapt: also learn from the texts of the batch, which have no labels. An essay's score then
        depends on the rest of its batch, so scores only rank: they are not probabilities.
    imitators: while adapting, also look for LLMs that imitate a child.

    No score is evidence against a student: at a new school many real essays score above 0.
    """

    def __init__(self, adapt: bool = True, imitators: bool = True) -> None:
        self.adapt = adapt
        self.imitators = imitators

    def fit(self, texts: Iterable[str], y: ArrayLike) -> Self:
        """Count the essays of each class that hold each phrase. Human is 0 and generated is 1."""
        texts = _in_one_alphabet(texts)
        labels, classes = np.unique(np.ravel(y), return_inverse=True)
        if len(labels) != 2 or classes.shape != (len(texts),):
            raise InputError("Training needs one label for each essay, and exactly two classes.")
        phrases, present = _phrases(texts, min_occurrence=2)
        if not len(phrases):
            raise InputError("The vocabulary is empty: no word occurs twice in the essays.")
        self.classes_, self.phrases_ = labels, phrases
        self.counts_ = sum_by_class(present, classes, 2).toarray()
        return self

    def decision_function(
        self, texts: Iterable[str], prompts: ArrayLike | None = None
    ) -> np.ndarray:
        """One score for each essay. `prompts`, if known, says which essays share a prompt."""
        self._check_fitted()
        texts = _in_one_alphabet(texts)
        hints = [""] * len(texts) if prompts is None else list(map(str, np.ravel(prompts)))
        if len(hints) != len(texts):
            raise InputError(f"There are {len(texts):,} essays but {len(hints):,} prompts.")
        # Sorted and without repeats: row order cannot matter, and no essay vouches for its copy.
        prompt_of = dict(sorted(zip(texts, hints, strict=True)))
        scores = dict(zip(prompt_of, self._score(prompt_of), strict=True))
        return np.array([scores[text] for text in texts], float)

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """The class on each score's side of 0. Rankings travel far better than this threshold."""
        generated = self.decision_function(texts) > 0
        return self.classes_[generated.astype(int)]

    def score(self, texts: Iterable[str], y: ArrayLike, sample_weight: Any = None) -> float:
        """The share of essays that get the right label."""
        return float(np.average(self.predict(texts) == np.ravel(y), weights=sample_weight))

    def _score(self, prompt_of: dict[str, str]) -> np.ndarray:
        phrases, present = _phrases(list(prompt_of), min_occurrence=1)
        columns = self.phrases_.columns_of(phrases)
        known = columns >= 0
        training = balanced(self.counts_)[:, columns] * known
        evidence = log_odds(training[0], training[1], ALPHA)
        first = present @ evidence / (present @ known).clip(1)
        return adapt(first, present, training, prompt_of, self.imitators) if self.adapt else first


def _in_one_alphabet(texts: Iterable[str]) -> list[str]:
    return list(map(to_competition_alphabet, as_texts(texts)))


def _phrases(texts: list[str], min_occurrence: int) -> tuple[Vocabulary, csr_array]:
    tokens = tokenize(texts, "all", lowercase=False)
    return learn_and_count(tokens, (1, 3), min_occurrence, binary=True)
