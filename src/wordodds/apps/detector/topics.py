"""Comparing an essay with others on its own topic, so that a topic is never taken for an author."""

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from wordodds._counting.ngrams import learn_and_count
from wordodds._counting.tokens import Tokens
from wordodds.core.text import STOP_WORDS

# A topic with this many neighbours is only half taken out: so few may just share a generator.
SMALL_TOPIC = 15


def topic_words(tokens: Tokens, prompts: list[str]) -> csr_array:
    """How often each essay repeats each word. Its prompt, if known, is one more such word."""
    repeats = learn_and_count(tokens.replace(_subject_word), (1, 1))[1]
    repeats.data -= 1
    names, numbers = np.unique(prompts, return_inverse=True)
    is_known = (names != "")[numbers].astype(np.int32)
    words = hstack([repeats, csr_array((is_known, (np.arange(len(prompts)), numbers)))], "csr")
    words.eliminate_zeros()
    return words


def _subject_word(token: str) -> str:
    word = token.lower()
    return word if len(word) > 1 and word not in STOP_WORDS else ""


class Topics:
    """How alike in topic the essays are: the cosine of their `topic_words`, weighted by rarity."""

    def __init__(self, words: csr_array) -> None:
        rarity = np.log(words.shape[0] / words.count_nonzero(axis=0).clip(1))
        rows = words @ diags_array(rarity)
        lengths = np.sqrt(rows.power(2).sum(axis=1))
        self.has_topic = lengths > 0
        self.rows = diags_array(1 / np.where(self.has_topic, lengths, 1)) @ rows

    def centre(self, values: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """Each value minus the mean of the other essays on its topic that are marked in `among`."""
        among = np.ones(len(values), bool) if among is None else among
        values = values - values[among].mean()
        neighbours = self._over_others(among * 1.0) + SMALL_TOPIC
        for _ in range(2):  # words blur topics together, so one pass leaves some behind
            values = values - self._over_others(values * among) / neighbours
        return values

    def _over_others(self, values: np.ndarray) -> np.ndarray:
        """The sum of the other essays' values, by likeness. It never builds the matrix of pairs."""
        return self.rows @ (self.rows.T @ values) - self.has_topic * values
