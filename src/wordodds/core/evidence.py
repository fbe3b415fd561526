"""Which words tell human essays (label 0) from an LLM's (label 1)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from wordodds._support.checks import zeros_and_ones
from wordodds.core.probabilities import log_odds, presence_probabilities, sum_by_class
from wordodds.core.validation import SMALLEST_GROUP

FEW_ESSAYS = 3  # a word in fewer of a group's essays may be a slip or a quotation
SMALL_SHARE = 1 / 50  # in a small group, this share of its essays is enough


def word_evidence(counts: csr_array, labels: ArrayLike, words: ArrayLike) -> pd.DataFrame:
    """For each word, the smoothed share of each class's essays that hold it, and the log ratio."""
    y = zeros_and_ones(labels)
    holders = sum_by_class(counts.sign(), y, 2).toarray()
    human, llm = presence_probabilities(holders, np.bincount(y), alpha=1)
    return pd.DataFrame({"human": human, "LLM": llm, "evidence": log_odds(human, llm)}, index=words)


def telling_words(
    counts: csr_array, labels: ArrayLike, words: ArrayLike, prompts: ArrayLike, sources: ArrayLike
) -> pd.DataFrame:
    """The rows of `word_evidence` that are a habit of the class they favour.

    That class uses the word in three essays or more, in half of its prompts (two at least) and in
    two of its sources. If it has fewer prompts or sources than that, all of them will do.
    """
    table, y = word_evidence(counts, labels, words), zeros_and_ones(labels)
    telling = np.zeros(len(table), bool)
    for label, favoured in enumerate([table["evidence"] < 0, table["evidence"] > 0]):
        own = y == label
        present = counts[own].sign()
        telling |= (
            favoured.to_numpy()
            & (present.count_nonzero(axis=0) >= FEW_ESSAYS)
            & _is_widespread(present, np.asarray(prompts)[own], share_of_groups=0.5)
            & _is_widespread(present, np.asarray(sources)[own], share_of_groups=0)
        )
    return table[telling]


def _is_widespread(present: csr_array, groups: np.ndarray, share_of_groups: float) -> np.ndarray:
    """For each word: is it used in that share of the groups, and in two of them at least?"""
    names, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    holders = sum_by_class(present, numbers, len(sizes)).toarray()
    uses = holders >= np.minimum(FEW_ESSAYS, SMALL_SHARE * sizes)[:, None]
    uses = uses[(sizes >= SMALLEST_GROUP) & (names != "")]  # essays with no name are no one group
    needed = min(len(uses), max(2, share_of_groups * len(uses)))
    return uses.sum(axis=0) >= needed


def top(values: pd.Series, n: int = 10) -> pd.Series:
    """The n largest values, with ties in alphabetical order.

    >>> top(pd.Series({"way": 2, "much": 1, "get": 2}), 2).index.tolist()
    ['get', 'way']
    """
    return values.sort_index().sort_values(ascending=False, kind="stable").head(n)
