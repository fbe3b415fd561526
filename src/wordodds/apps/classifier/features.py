"""What `TextClassifier` counts. Saved models depend on it: a change needs a new format."""

import re
import unicodedata
from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting.ngrams import count, learn_and_count
from wordodds._counting.tokens import Tokens, tokenize
from wordodds._counting.vocabulary import Vocabulary

DIGIT = re.compile(r"\d")
TYPED = dict(zip("‘’“”–—", "''\"\"--", strict=True))  # what a word processor swaps in
REPEAT = re.compile(r"([Xx])\1+")


def lower_case(word: str) -> str:
    """Lower case, with every digit as 0: "Win150" gives "win000"."""
    return word.lower() if word.isalpha() else DIGIT.sub("0", TYPED.get(word, word).lower())


def beginning(word: str) -> str:
    """The first five letters: a rough stem that serves many languages."""
    return lower_case(word[:20])[:5]


def shape(word: str) -> str:
    """Letter case, digits and punctuation alone: "Win150" gives "Xx000"."""
    if word.isalpha():
        return "X" if word.isupper() else "Xx" if word[0].isupper() else "x"
    marks = ("X" if c.isupper() else "x" if c.isalpha() else c for c in TYPED.get(word, word[:20]))
    return REPEAT.sub(r"\1", DIGIT.sub("0", "".join(marks)))


# Three views of the same tokens: how to rewrite them, the longest n-gram, and how to show one.
VIEWS: list[tuple[Callable[[str], str], int, str]] = [
    (lower_case, 2, "{}"),
    (beginning, 1, "{}-"),
    (shape, 2, "<{}>"),
]


def learn_features(texts: list[str]) -> tuple[list[Vocabulary], list[csr_array]]:
    """Each view's vocabulary, and which of its features each text holds."""
    learned = [
        learn_and_count(tokens, (1, longest), binary=True)
        for tokens, (_, longest, _) in zip(_views(texts), VIEWS, strict=True)
    ]
    return [vocabulary for vocabulary, _ in learned], [present for _, present in learned]


def find_features(texts: list[str], vocabularies: list[Vocabulary]) -> list[csr_array]:
    """For each view, which of its known features each text holds."""
    views = zip(_views(texts), vocabularies, strict=True)
    return [count(tokens, vocabulary, binary=True) for tokens, vocabulary in views]


def feature_names(columns: np.ndarray, vocabularies: list[Vocabulary]) -> list[str]:
    """Spell out some columns, in rising order, of the views set side by side."""
    names: list[str] = []
    for vocabulary, (_, _, pattern) in zip(vocabularies, VIEWS, strict=True):
        own = columns[(columns >= 0) & (columns < len(vocabulary))]
        names += map(pattern.format, vocabulary.names(own))
        columns = columns - len(vocabulary)
    return names


def _views(texts: list[str]) -> Iterator[Tokens]:
    tokens = tokenize([unicodedata.normalize("NFKC", t) for t in texts], "all", lowercase=False)
    return (tokens.replace(rewrite) for rewrite, _, _ in VIEWS)
