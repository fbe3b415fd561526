"""Ranking essays by a language model's statistics alone."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from wordodds._support.checks import as_texts
from wordodds.apps.language_model.network import DEFAULT_MODEL, load
from wordodds.apps.ranking import Ranker, some_humans
from wordodds.core.text import to_competition_alphabet

HUMAN_SAMPLE = 100  # essays enough to tell what is usual for a human
LEAST_SPREAD = 0.01  # in nats, in case those are all alike


class LanguageModelDetector(Ranker):
    """Rank essays by how unlike a human's they are to a language model.

    model: the name of any causal model on Hugging Face, or a folder that holds one.

    An essay that is easy to predict counts as generated. So does one whose surprises are far
    larger or far smaller than the model expected, since people are about as surprising as it
    expects. `fit` only measures what is usual, on a sample of the human essays.
    """

    def __init__(self, model: str | Path = DEFAULT_MODEL) -> None:
        self.model = model

    def _learn(self, texts: list[str], generated: np.ndarray) -> None:
        """Load the model, and measure some human essays."""
        usual = self.statistics(some_humans(texts, generated, HUMAN_SAMPLE)).fillna(0)
        self.mean_, self.spread_ = usual.mean(), usual.std(ddof=0).clip(lower=LEAST_SPREAD)

    def statistics(self, texts: Iterable[str]) -> pd.DataFrame:
        """Each essay's mean `surprise` for a token, and its `excess` over the expected surprise.

        Both are NaN for an empty essay.
        """
        tokens = load(str(self.model)).read(list(map(to_competition_alphabet, as_texts(texts))))
        means = [essay.mean(axis=0) if len(essay) else [np.nan, np.nan] for essay in tokens]
        surprise, expected = np.array(means, float).reshape(-1, 2).T
        return pd.DataFrame({"surprise": surprise, "excess": surprise - expected})

    def decision_function(self, texts: Iterable[str]) -> np.ndarray:
        """One score for each essay, which depends on no other."""
        check_is_fitted(self)
        return self.unlikeness(self.statistics(texts), self.mean_)

    def unlikeness(self, statistics: pd.DataFrame, human: pd.Series) -> np.ndarray:
        """How far the essays lie from a `human`'s statistics, in standard deviations."""
        distance = ((statistics - human) / self.spread_).fillna(0)
        return (distance["excess"].abs() - distance["surprise"]).to_numpy()
