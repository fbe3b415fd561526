"""The counting detector and the language model together."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from wordodds._support.checks import as_texts
from wordodds._support.report import narrate
from wordodds.apps.detector.model import EssayDetector
from wordodds.apps.language_model.detector import LanguageModelDetector
from wordodds.apps.language_model.network import DEFAULT_MODEL
from wordodds.apps.ranking import Ranker, ranks, spread

PROBABLY_HUMAN = 1 / 3  # the share of a batch, from the detector's human end


class SecondOpinion(Ranker):
    """`EssayDetector` and `LanguageModelDetector` together: this is `--method blend`.

    model: the language model's name or folder.

    A fixed weight would do harm where the language model is fooled, so the batch sets it.
    """

    def __init__(self, model: str | Path = DEFAULT_MODEL, adapt: bool = True) -> None:
        self.model = model
        self.adapt = adapt

    def _learn(self, texts: list[str], generated: np.ndarray) -> None:
        """Fit both. The language model goes first, so that a missing one is noticed at once."""
        self.language_model_ = LanguageModelDetector(self.model).fit(texts, generated)
        self.detector_ = EssayDetector(self.adapt).fit(texts, generated)

    def decision_function(
        self, texts: Iterable[str], prompts: Iterable | None = None
    ) -> np.ndarray:
        """One score for each essay, which depends on the rest of its batch."""
        check_is_fitted(self)
        texts = as_texts(texts)
        counted = self.detector_.decision_function(texts, prompts)
        return self.combine(counted, self.language_model_.statistics(texts))

    def combine(self, counted: np.ndarray, statistics: pd.DataFrame) -> np.ndarray:
        """Add the language model's opinion to the detector's, as far as the two agree."""
        if len(set(counted)) < 2:
            return counted
        # Scientists surprise a model more than children do, so take this batch's own humans.
        probably_human = counted <= np.quantile(counted, PROBABLY_HUMAN)
        unlike = self.language_model_.unlikeness(statistics, statistics[probably_human].median())
        agreement = np.corrcoef(ranks(counted), ranks(unlike))[0, 1] if unlike.std() else 0
        weight = max(agreement, 0) ** 2  # the share of their variance that they have in common
        narrate(
            f"The test essays give the language model a weight of {weight:.2f} to the detector's 1."
        )
        return counted / spread(counted) + weight * unlike / spread(unlike)
