"""A second opinion from a pretrained language model. It needs the optional extra `lm`."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from wordodds.apps.detector.model import EssayDetector
from wordodds.apps.language_model.detector import DEFAULT_MODEL, FULL, GLANCE, LanguageModelDetector
from wordodds.apps.ranking import Ranker

PROBABLY_HUMAN = 1 / 3  # the share of a batch, from the detector's human end
# The rest are in standard deviations of the human training essays.
SURE = 4  # an essay that the detector puts this high needs no second opinion
IN_DOUBT = 0.75  # one that a glance puts this high is read in full
LOWEST = -1  # typos make any essay look human, so the language model may not vouch for more
WEIGHT, SOFTNESS = 1.25, 3


class SecondOpinion(Ranker):
    """`EssayDetector(adapt)` and `LanguageModelDetector(model)`: either can lift an essay."""

    def __init__(self, model: str | Path = DEFAULT_MODEL, adapt: bool = True) -> None:
        self.model = model
        self.adapt = adapt

    def _learn(self, texts: list[str], generated: np.ndarray) -> None:
        # The language model goes first, so that a missing one is noticed at once.
        self.language_model_ = LanguageModelDetector(self.model).fit(texts, generated)
        self.detector_ = EssayDetector(self.adapt).fit(texts, generated)

    def _rank(self, texts: list[str], prompts: list) -> np.ndarray:
        return self.combine(self.detector_.decision_function(texts, prompts), texts)

    def combine(self, counted: np.ndarray, texts: Iterable[str]) -> np.ndarray:
        """A soft maximum of the detector's scores and the language model's.

        What is usual for a human varies from school to school for the detector, so the batch sets
        its 0. For the language model it hardly varies.
        """
        counted = counted - np.quantile(counted, PROBABLY_HUMAN)
        essays, unlike = np.array(list(texts), object), np.zeros(len(counted))
        unsure = counted < SURE
        unlike[unsure] = self.language_model_.unlikeness(essays[unsure], GLANCE)
        in_doubt = unlike > IN_DOUBT
        unlike[in_doubt] = self.language_model_.unlikeness(essays[in_doubt], FULL)
        return np.logaddexp(counted / SOFTNESS, WEIGHT * unlike.clip(LOWEST) / SOFTNESS)
