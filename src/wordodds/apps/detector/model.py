"""The competition model: Naive Bayes on phrases, which also learns from the batch that it ranks."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from wordodds._support.checks import as_texts
from wordodds._support.report import narrate, say
from wordodds.apps.detector.adaptation import adapt
from wordodds.apps.detector.clues import Training, first_scores
from wordodds.apps.detector.phrases import Phrases
from wordodds.apps.ranking import Ranker
from wordodds.core.text import to_competition_alphabet


class EssayDetector(Ranker):
    """Learn from labelled essays, then rank a batch from the most human to the most generated.

    A phrase is one to three words or punctuation marks, in their own letter case. An essay's
    first score comes from its `clues`, chiefly the mean log-odds of its phrases.

    adapt: also learn from the texts of the batch, which have no labels. An essay's score then
        depends on the rest of its batch.
    imitators: while adapting, also look for LLMs that imitate a child.

    The scores only rank. They are not probabilities, and none is evidence against a student.
    """

    def __init__(self, adapt: bool = True, imitators: bool = True) -> None:
        self.adapt = adapt
        self.imitators = imitators

    def _learn(self, texts: list[str], generated: np.ndarray) -> None:
        self.training_ = Training(_in_one_alphabet(texts), generated)

    def clues(self, texts: Iterable[str]) -> pd.DataFrame:
        """What each essay's first score is made of. `Training.clues` explains the columns."""
        check_is_fitted(self)
        return self.training_.clues(Phrases(_in_one_alphabet(texts)))

    def explain(self, text: str, top: int | None = 10) -> list[tuple[str, float]]:
        """The phrases that weigh most in a text's first score, with their log-odds for "generated".

        top=None gives every known phrase. Their mean is what the clue `phrases` measures.
        """
        check_is_fitted(self)
        odds = self.training_.explain(Phrases(_in_one_alphabet([text])))
        return sorted(odds.items(), key=lambda pair: -abs(pair[1]))[:top]

    def _rank(self, texts: list[str], prompts: list) -> np.ndarray:
        texts = _in_one_alphabet(texts)
        hints = ["" if pd.isna(prompt) else str(prompt) for prompt in prompts]
        # Sorted and without repeats: row order cannot matter, and no essay vouches for its copy.
        prompt_of = dict(sorted(zip(texts, hints, strict=True)))
        phrases = Phrases(list(prompt_of))
        if strangers := self.training_.strangers(phrases):
            tell = say if strangers > len(prompt_of) / 10 else narrate
            tell(f"Distrust the scores of {strangers:,} essay(s): blank, or in unknown words.")
        clues = self.training_.clues(phrases)
        scores = first_scores(clues)
        if self.adapt:
            n_generated = self.training_.n_generated
            scores += adapt(clues, phrases, list(prompt_of.values()), self.imitators, n_generated)
        score_of = dict(zip(prompt_of, scores, strict=True))
        return np.array([score_of[text] for text in texts], float)


def _in_one_alphabet(texts: Iterable[str]) -> list[str]:
    return list(map(to_competition_alphabet, as_texts(texts)))
