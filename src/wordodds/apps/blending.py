"""One ranking from several models."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordodds.apps.ranking import Ranker, fitted_copy, ranks, scores_of
from wordodds.core.errors import InputError


class Blend(Ranker):
    """The weighted mean of the ranks that several models give to each essay of a batch.

    Ranks, because one model's scores may be a hundred times as large as another's.

    models: any models that take texts. Copies of them are fitted, as `models_`.
    weights: one for each model, or None for equal ones.
    """

    def __init__(self, models: Sequence[Any], weights: Sequence[float] | None = None) -> None:
        self.models = models
        self.weights = weights

    def _learn(self, texts: list[str], generated: np.ndarray) -> None:
        self._shares()  # so that a mistake shows before the slow part
        self.models_ = [fitted_copy(model, texts, generated) for model in self.models]

    def _rank(self, texts: list[str], prompts: list) -> np.ndarray:
        return self._shares() @ [ranks(scores_of(model, texts, prompts)) for model in self.models_]

    def _shares(self) -> np.ndarray:
        if not isinstance(self.models, list | tuple) or not self.models:
            raise InputError("Blend takes a list of models, as in Blend([first, second]).")
        weights = np.ones(len(self.models)) if self.weights is None else np.array(self.weights)
        is_usable = (weights >= 0).all() and 0 < weights.sum() < np.inf
        if weights.shape != (len(self.models),) or not is_usable:
            raise InputError("Blend needs a finite weight from 0 up for each model, not all zero.")
        return weights / weights.sum()
