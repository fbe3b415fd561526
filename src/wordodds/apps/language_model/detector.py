"""Ranking essays by a language model's statistics alone."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from wordodds._support.checks import as_texts
from wordodds.apps.ranking import Ranker, some_humans, spread
from wordodds.core.errors import InputError
from wordodds.core.text import to_competition_alphabet

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M"
GLANCE, FULL = 128, 256  # how many tokens of an essay are read
HUMAN_SAMPLE = 100  # essays enough to tell what is usual for a human
LEAST_SPREAD = 0.01  # in nats, in case those are all alike
INSTALL = (
    'The language model needs torch and transformers: pip install ".[lm]" in the project, '
    "or in a notebook %pip install torch transformers. On Linux that is several GB."
)


class LanguageModelDetector(Ranker):
    """Rank essays by how unlike a human's they are to a language model.

    model: the name of any causal model on Hugging Face, or a folder that holds one.

    An essay counts as generated if it is easy to predict, or evenly so, or if its surprises are
    far from those that the model expected. `fit` only measures a sample of the human essays.
    """

    def __init__(self, model: str | Path = DEFAULT_MODEL) -> None:
        self.model = model

    def _learn(self, texts: list[str], generated: np.ndarray) -> None:
        humans = self._read(some_humans(texts, generated, HUMAN_SAMPLE), FULL)
        self.usual_ = {n: _summarise([essay[: n - 1] for essay in humans]) for n in (GLANCE, FULL)}

    def statistics(self, texts: Iterable[str], length: int = FULL) -> pd.DataFrame:
        """Each essay's mean `surprise`, its `excess` over the expected, and its `unevenness`."""
        return _summarise(self._read(texts, length))

    def _rank(self, texts: list[str], prompts: list) -> np.ndarray:
        return self.unlikeness(texts, FULL)

    def unlikeness(self, texts: Iterable[str], length: int) -> np.ndarray:
        """One score for each essay, in standard deviations from the usual human's 0."""
        usual = self.usual_[length]

        def score(statistics: pd.DataFrame) -> np.ndarray:
            far = ((statistics - usual.mean()) / usual.std(ddof=0).clip(LEAST_SPREAD)).fillna(0)
            return (far["excess"].abs() - far["surprise"] - far["unevenness"]).to_numpy()

        human = score(usual)
        return (score(self.statistics(texts, length)) - human.mean()) / spread(human)

    def _read(self, texts: Iterable[str], length: int) -> list[np.ndarray]:
        try:
            from wordodds.apps.language_model.network import load
        except ModuleNotFoundError:
            raise InputError(INSTALL) from None
        texts = list(map(to_competition_alphabet, as_texts(texts)))
        return load(str(self.model)).read(texts, length)


def _summarise(essays: list[np.ndarray]) -> pd.DataFrame:
    """An empty essay gets NaN."""
    rows = [[*e.mean(axis=0), e[:, 0].std()] if len(e) else [np.nan] * 3 for e in essays]
    surprise, expected, unevenness = np.array(rows, float).reshape(-1, 3).T
    columns = {"surprise": surprise, "excess": surprise - expected, "unevenness": unevenness}
    return pd.DataFrame(columns)
