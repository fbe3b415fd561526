"""What `TextClassifier` counts. Saved models depend on it: a change needs a new format."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from wordodds._counting.ngrams import count, learn_and_count
from wordodds._counting.tokens import Tokens, tokenize
from wordodds._counting.vocabulary import Vocabulary

DIGIT = re.compile(r"\d")
TYPED = dict(zip("‘’“”–—", "''\"\"--", strict=True))  # what a word processor swaps in
REPEAT = re.compile(r"([Xx])\1+")
UNSEEN = re.compile(
    "[\u00ad\u034f\u061c\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff"  # invisible
    "\ufe00-\ufe0f\U000e0000-\U000e01ef"  # selectors and tags of emoji
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc"  # Arabic vowel marks, and tatweel
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"  # Hebrew vowel marks
    "\u0307]"  # the dot that is left over when the Turkish İ is put in lower case
)
REVISION = 2  # a model of format 1 learnt its features without `one_spelling` and START
START = "^"  # a token before each text, because its first word often tells the most
MANY_TEXTS = 100_000  # past this, features seen once are most of the memory and little of the gain
STEM_LETTERS = 5
LONGEST_WORD = 20  # the rest of a longer one is ignored, except in the first view


def one_spelling(text: str) -> str:
    """Drop the marks that writers use or omit at will, and the dots of the Turkish i.

    >>> one_spelling("won\\u00adderful"), one_spelling("İyi kırık")
    ('wonderful', 'Iyi kirik')
    """
    return text if text.isascii() else UNSEEN.sub("", text).replace("İ", "I").replace("ı", "i")


def lower_case(word: str) -> str:
    """Lower case, with every digit as 0: "Win150" gives "win000"."""
    return word.lower() if word.isalpha() else DIGIT.sub("0", TYPED.get(word, word).lower())


def beginning(word: str) -> str:
    """The first five letters: a rough stem that serves many languages."""
    return lower_case(word[:LONGEST_WORD])[:STEM_LETTERS]


def shape(word: str) -> str:
    """Letter case, digits and punctuation alone: "Win150" gives "Xx000"."""
    if word.isalpha():
        return "X" if word.isupper() else "Xx" if word[0].isupper() else "x"
    word = TYPED.get(word, word[:LONGEST_WORD])
    marks = ("X" if c.isupper() else "x" if c.isalpha() else c for c in word)
    return REPEAT.sub(r"\1", DIGIT.sub("0", "".join(marks)))


# Three views of the same tokens: how to rewrite them, and the longest n-gram.
VIEWS: list[tuple[Callable[[str], str], int]] = [(lower_case, 2), (beginning, 1), (shape, 2)]


@dataclass
class Features:
    """Each view's vocabulary. Their columns stand side by side."""

    vocabularies: list[Vocabulary]
    revision: int = REVISION

    def find(self, texts: list[str]) -> csr_array:
        """Which of the known features each text holds."""
        views = zip(_views(texts, self.revision), self.vocabularies, strict=True)
        return hstack([count(tokens, vocabulary, binary=True) for tokens, vocabulary in views])

    def merged_names(self, columns: np.ndarray) -> list[str]:
        """Spell out one text's columns, in rising order. Views of one word get that word's name."""
        spelled = []
        for vocabulary in self.vocabularies:
            spelled.append(vocabulary.names(columns[(columns >= 0) & (columns < len(vocabulary))]))
            columns = columns - len(vocabulary)
        words, beginnings, shapes = spelled
        word_with = {beginning(word): word for word in reversed(words) if " " not in word}
        known = set(words)
        return [
            *words,
            *(word_with.get(start, f"{start}-") for start in beginnings),
            *(name if name in known and "x" not in name else f"<{name}>" for name in shapes),
        ]


def learn_features(texts: list[str]) -> tuple[Features, csr_array]:
    """Every feature of the texts, and which of them each text holds."""
    min_occurrence = 2 if len(texts) > MANY_TEXTS else 1
    learned = [
        learn_and_count(tokens, (1, longest), min_occurrence, binary=True)
        for tokens, (_, longest) in zip(_views(texts, REVISION), VIEWS, strict=True)
    ]
    vocabularies, views = zip(*learned, strict=True)
    return Features(list(vocabularies)), hstack(views)


def _views(texts: list[str], revision: int) -> Iterator[Tokens]:
    prepared = (unicodedata.normalize("NFKC", text) for text in texts)
    if revision >= 2:
        prepared = (f"{START} {one_spelling(text)}" if text.strip() else "" for text in prepared)
    tokens = tokenize(prepared, "all", lowercase=False)
    return (tokens.replace(rewrite) for rewrite, _ in VIEWS)
