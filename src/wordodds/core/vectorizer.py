"""Texts to a matrix of counts: one row for each text, one column for each word or n-gram.

Cut each text into tokens, number the distinct ones, and count. Notebook 4 does that by hand;
here a compiled engine does it, with the same result, and you need not read the engine.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted

from wordodds._counting.ngrams import count, learn_and_count
from wordodds._counting.tokens import Tokens, tokenize
from wordodds._support.checks import as_texts
from wordodds._support.estimator import Transformer
from wordodds.core import text
from wordodds.core.errors import InputError


@dataclass(kw_only=True, eq=False, repr=False)
class Vectorizer(Transformer):
    """Count word or character n-grams, on all cores. Columns are in alphabetical order.

    analyzer: "word" or "char".
    ngram_range: the shortest and the longest n-gram.
    tokens: what a word is. "words": two or more letters or digits, as in `CountVectorizer`.
        "letters": a run of letters, as in `text.clean`. "all": words, numbers and each
        punctuation mark; a Chinese character is a token.
    binary: record presence (1) and not the count.
    min_occurrence: keep what occurs at least this often in all the training texts together.
    stop_words: "english" for NLTK's list, or words of your own. They match in any letter case.
    stem: cut English words to their stems.

    >>> vectorizer = Vectorizer()
    >>> vectorizer.fit_transform(["Cats chase cats", "Dogs chase"]).toarray().tolist()
    [[2, 1, 0], [0, 1, 1]]
    >>> vectorizer.vocabulary_
    {'cats': 0, 'chase': 1, 'dogs': 2}
    """

    analyzer: str = "word"
    ngram_range: tuple[int, int] = (1, 1)
    tokens: str = "words"
    lowercase: bool = True
    binary: bool = False
    min_occurrence: int = 1
    stop_words: str | Collection[str] | None = None
    stem: bool = False

    def fit(self, texts: Iterable[str], y: object = None) -> Self:
        """Learn the vocabulary."""
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Iterable[str], y: object = None) -> csr_array:
        """Learn the vocabulary and count. The shape is (texts, vocabulary)."""
        self._check_settings()
        ngrams, counts = learn_and_count(
            self._tokenize(texts), self.ngram_range, self.min_occurrence, self.binary
        )
        if not len(ngrams):
            raise InputError(
                "The vocabulary is empty: no word or n-gram occurs at least "
                f"min_occurrence={self.min_occurrence} times."
            )
        self.ngrams_ = ngrams
        self.__dict__.pop("vocabulary_", None)
        return self._as_output(counts, texts)

    def transform(self, texts: Iterable[str]) -> csr_array:
        """Count what is in the vocabulary, and skip the rest."""
        check_is_fitted(self)
        counts = count(self._tokenize(texts), self.ngrams_, self.binary)
        return self._as_output(counts, texts)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The word or n-gram of each column."""
        check_is_fitted(self)
        separator = " " if self.analyzer == "word" else ""
        return self.ngrams_.names(np.arange(len(self.ngrams_)), separator)

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each word or n-gram."""
        return {name: column for column, name in enumerate(self.get_feature_names_out())}

    def _tokenize(self, texts: Iterable[str]) -> Tokens:
        rule = self.tokens if self.analyzer == "word" else "characters"
        tokens = tokenize(as_texts(texts), rule, self.lowercase)
        if self.stop_words is not None:
            listed = text.STOP_WORDS if isinstance(self.stop_words, str) else self.stop_words
            stop = {word.lower() for word in listed}
            tokens = tokens.replace(lambda word: "" if word.lower() in stop else word)
        return tokens.replace(text.stem) if self.stem else tokens

    def _check_settings(self) -> None:
        if self.analyzer not in ("word", "char"):
            raise InputError(f'analyzer must be "word" or "char", not {self.analyzer!r}.')
        if self.tokens not in ("words", "letters", "all"):
            raise InputError(f'tokens must be "words", "letters" or "all", not {self.tokens!r}.')
        if len(self.ngram_range) != 2 or not 1 <= self.ngram_range[0] <= self.ngram_range[1]:
            raise InputError(f"ngram_range must be (shortest, longest), not {self.ngram_range}.")
        if self.min_occurrence < 1:
            raise InputError(f"min_occurrence must be 1 or more, not {self.min_occurrence}.")
        if isinstance(self.stop_words, str) and self.stop_words != "english":
            raise InputError(f'stop_words must be "english" or a list, not {self.stop_words!r}.')
        if self.analyzer == "char" and (self.stem or self.stop_words is not None):
            raise InputError('stop_words and stem apply to words, not to analyzer="char".')
