"""The vocabulary: which n-gram each column of a count matrix stands for."""

from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np


@dataclass
class Vocabulary:
    """An exact list of n-grams, stored as a tree so that no string is built until it is read.

    levels[0] numbers the words. levels[n] is the sorted list of (n + 1)-grams, each written as
    (its first n words' place in levels[n - 1]) * len(words) + its last word.
    """

    words: list[str]
    levels: list[np.ndarray]
    shortest: int  # shorter n-grams only lead to longer ones, and get no column

    def __len__(self) -> int:
        return sum(map(len, self.levels[self.shortest - 1 :]))

    def number(self, words: list[str]) -> np.ndarray:
        """Each word's place in `self.words`, or -1."""
        return np.fromiter(map(self._numbers.get, words, repeat(-1)), np.int64, len(words))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def columns(self) -> list[np.ndarray]:
        """For each level, each n-gram's column: how many come before it alphabetically, or -1."""
        columns = []
        for n, level in enumerate(self.levels):
            column = np.arange(len(level))
            earlier = level // len(self.words)  # its beginning, and what precedes that, come first
            for shorter in reversed(self.levels[self.shortest - 1 : n]):
                column += earlier + 1
                earlier = shorter[earlier] // len(self.words)
            earlier = np.arange(len(level))  # so do the longer n-grams that begin with earlier ones
            for longer in self.levels[n + 1 :]:
                earlier = np.searchsorted(longer, earlier * len(self.words))
                column += earlier
            columns.append(column if n + 1 >= self.shortest else np.full(len(level), -1))
        return columns

    def names(self, columns: np.ndarray, separator: str = " ") -> np.ndarray:
        """The n-grams of some columns, spelled out. The columns must be in rising order."""
        names, words = np.empty(len(columns), object), np.array(self.words, object)
        for n in range(self.shortest - 1, len(self.levels)):
            places = find(self.columns[n], columns)
            found = places >= 0
            places = places[found]
            parts: list[np.ndarray] = []
            for level in reversed(self.levels[: n + 1]):
                places, last = np.divmod(level[places], len(words))
                parts.insert(0, words[last])
            names[found] = list(map(separator.join, zip(*parts, strict=True)))
        return names

    def parts(self, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns of the n-grams, of their first n - 1 words, and of their last words."""
        beginnings, last_words = np.divmod(self.levels[n - 1], len(self.words))
        return self.columns[n - 1], self.columns[n - 2][beginnings], self.columns[0][last_words]

    def columns_of(self, other: "Vocabulary") -> np.ndarray:
        """For each column of another vocabulary, our column for the same n-gram, or -1."""
        columns = np.full(len(other), -1)
        places = words = self.number(other.words)
        for n, level in enumerate(other.levels):
            if n > 0:
                first, last = places[level // len(words)], words[level % len(words)]
                places = find(self.levels[n], keys_of(first, last, len(self.words)))
            if n + 1 >= self.shortest:
                columns[other.columns[n][places >= 0]] = self.columns[n][places[places >= 0]]
        return columns


def keys_of(first: np.ndarray, last: np.ndarray, n_words: int) -> np.ndarray:
    """N-grams as a level writes them; negative where the beginning or the last word is unknown."""
    return np.where(last >= 0, first * np.int64(n_words) + last, -1)


def find(level: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each key in a level, or -1."""
    if not len(level):
        return np.full(len(keys), -1)
    places = np.searchsorted(level, keys)
    return np.where(level.take(places, mode="clip") == keys, places, -1)
