"""Comparing an essay with others on its own topic, so that a topic is never taken for an author."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array

from wordodds._counting.ngrams import learn_and_count
from wordodds._counting.tokens import tokenize
from wordodds.core.text import STOP_WORDS


class Topics:
    """How alike in topic the essays are: by prompt if that is known, or else by repeated words."""

    def __init__(self, prompt_of: dict[str, str]) -> None:
        self.prompt_of = prompt_of

    @cached_property
    def rows(self) -> csr_array:
        """One row of length 1 for each essay. The dot product of two rows is their likeness."""
        names, prompts = np.unique(list(self.prompt_of.values()), return_inverse=True)
        if 1 < len(names) <= len(prompts) / 10:
            return csr_array((np.ones(len(prompts)), (np.arange(len(prompts)), prompts)))
        tokens = tokenize(self.prompt_of).replace(lambda w: "" if w in STOP_WORDS else w)
        repeats = learn_and_count(tokens, (1, 1))[1]
        repeats.data -= 1
        repeats.eliminate_zeros()
        rows = repeats.multiply(
            np.log(len(prompts) / repeats.count_nonzero(axis=0).clip(1))
        ).tocsr()
        return diags_array(1 / np.sqrt(rows.power(2).sum(axis=1) + 1e-9)) @ rows

    @cached_property
    def _own_likeness(self) -> np.ndarray:
        return self.rows.power(2).sum(axis=1)

    def centre(self, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Each value minus the mean of the other essays on its topic that are marked in `among`."""

        def over_others(x: np.ndarray) -> np.ndarray:  # never builds the matrix of all pairs
            return self.rows @ (self.rows.T @ x) - self._own_likeness * x

        values, others = values - values[among].mean(), over_others(among * 1.0) + 1
        for _ in range(2):  # words blur topics together, so one pass leaves some behind
            values = values - over_others(values * among) / others
        return values
