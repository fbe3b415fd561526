"""Tokens to a sparse matrix of n-gram counts. Each thread counts a shard; then they are joined."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from wordodds._counting import loops, shards
from wordodds._counting.shards import EMPTY, in_parallel, run
from wordodds._counting.tokens import Tokens
from wordodds._counting.vocabulary import Vocabulary, find, keys_of


def learn_and_count(
    tokens: Tokens, ngram_range: tuple[int, int], min_occurrence: int = 1, binary: bool = False
) -> tuple[Vocabulary, csr_array]:
    """The n-grams that occur at least `min_occurrence` times in all, and each text's counts."""
    count_shard = partial(_Shard, tokens, ngram_range, binary, min_occurrence > 1)
    parts = in_parallel(count_shard, shards.shards(tokens.bounds))
    common = list(range(len(tokens.words)))
    if min_occurrence > 1:
        totals = np.sum([shard.totals[: len(common)] for shard in parts], axis=0)
        common = np.flatnonzero(totals >= min_occurrence).tolist()
    common.sort(key=tokens.words.__getitem__)
    words, places = [tokens.words[i] for i in common], np.arange(len(common))
    vocabulary = Vocabulary(words, [places], ngram_range[0])
    numbers = np.full(len(tokens.words), -1)
    numbers[common] = places
    return vocabulary, _join(parts, vocabulary, numbers, min_occurrence)


def count(tokens: Tokens, vocabulary: Vocabulary, binary: bool = False) -> csr_array:
    """Each text's counts of the n-grams in the vocabulary. Others are skipped."""
    ngram_range = vocabulary.shortest, len(vocabulary.levels)
    count_shard = partial(_Shard, tokens, ngram_range, binary, False)
    parts = in_parallel(count_shard, shards.shards(tokens.bounds))
    return _join(parts, vocabulary, vocabulary.number(tokens.words))


def as_float32(counts: csr_array) -> csr_array:
    """Like `astype`, which would first sort every row, at several times the cost of a product."""
    return csr_array((counts.data.astype(np.float32), counts.indices, counts.indptr), counts.shape)


class _Shard:
    """Some of the texts, counted under n-gram numbers of their own."""

    def __init__(
        self, tokens: Tokens, ngram_range: tuple[int, int], binary: bool, totals: bool, texts: slice
    ) -> None:
        shortest, self.longest = ngram_range
        bounds = shards.edges(tokens.bounds, texts)
        room = (bounds[-1] - bounds[0]) * (self.longest - shortest + 1)
        self.columns, self.bounds = np.empty(room, np.int32), np.zeros_like(bounds)
        self.counts = EMPTY if binary else np.zeros(room, np.int32)
        self.totals = lengths = written = EMPTY
        table = shards.HashTable(first=len(tokens.words))
        grams = np.empty(np.diff(bounds).max(initial=0), np.int32)
        for block in shards.blocks(bounds):
            edges = shards.edges(bounds, block)
            more = int(edges[-1] - edges[0]) * (self.longest - 1)
            lengths, written = (shards.grown(a, table.size + more) for a in (lengths, written))
            self.totals = shards.grown(self.totals, table.size + more if totals else 0)
            table.size = run(
                loops.count_ngrams, tokens.ids, edges, shortest, self.longest,
                *table.with_room(more), lengths, self.totals, written,
                grams, self.columns, self.counts, shards.edges(self.bounds, block),
            )  # fmt: skip
        self.keys, self.lengths = table.keys, lengths[: table.size]
        self.lengths[: table.first] = 1
        self.places = np.full(table.size, -1, np.int32)  # of each n-gram in the vocabulary's level

    def level(self, n: int, n_words: int) -> tuple[np.ndarray, np.ndarray]:
        """This shard's n-grams as the vocabulary would write them, sorted, and their numbers."""
        grams = np.flatnonzero(self.lengths == n)
        keys = self.keys[grams]
        keys = keys_of(self.places[keys >> 31], self.places[keys & loops.LOW_31], n_words)
        keys, grams = keys[keys >= 0], grams[keys >= 0]
        order = np.argsort(keys)
        return keys[order], grams[order].astype(np.int32)

    def place(self, keys: np.ndarray, grams: np.ndarray, level: np.ndarray) -> None:
        """Note where the vocabulary's level holds each of these n-grams."""
        self.places[grams] = find(level, keys)

    def renumber(self, columns: list[np.ndarray]) -> None:
        """Put this shard's entries under the vocabulary's columns."""
        new_ids = np.full(len(self.places), -1, np.int32)
        for n, level_columns in enumerate(columns, start=1):
            grams = np.flatnonzero((self.lengths == n) & (self.places >= 0))
            new_ids[grams] = level_columns[self.places[grams]]
        del self.keys, self.lengths, self.totals, self.places
        ids = self.columns[: self.bounds[-1]]
        size = run(loops.renumber, ids, self.counts, self.bounds, new_ids)
        self.columns, self.counts = ids[:size], self.counts[:size]


def _join(
    parts: list[_Shard], vocabulary: Vocabulary, numbers: np.ndarray, min_occurrence: int = 1
) -> csr_array:
    """Find the shards' n-grams in the vocabulary, first adding any level that it lacks."""
    for shard in parts:
        shard.places[: len(numbers)] = numbers
    for n in range(2, parts[0].longest + 1):
        found = in_parallel(partial(_Shard.level, n=n, n_words=len(vocabulary.words)), parts)
        if n > len(vocabulary.levels):
            vocabulary.levels.append(_common(parts, found, min_occurrence))
        place = partial(_Shard.place, level=vocabulary.levels[n - 1])
        in_parallel(place, parts, *zip(*found, strict=True))
        del found
    in_parallel(partial(_Shard.renumber, columns=vocabulary.columns), parts)

    bounds = shards.stack_bounds(shard.bounds for shard in parts)
    pieces = [shard.columns for shard in parts], [shard.counts for shard in parts]
    for shard in parts:  # so that stacking can free each part in turn
        shard.columns = shard.counts = EMPTY
    columns, counts = map(shards.stack, pieces)
    counts = counts if len(counts) else np.ones(len(columns), np.int32)
    if len(columns) < 2**31:  # scikit-learn's linear models refuse 64-bit indices
        bounds = bounds.astype(np.int32)
    return csr_array((counts, columns, bounds), shape=(len(bounds) - 1, len(vocabulary)))


def _common(parts: list[_Shard], found: list[tuple], min_occurrence: int) -> np.ndarray:
    """The distinct keys that occur at least `min_occurrence` times over all the shards."""
    keys = np.concatenate([
        keys.repeat(shard.totals[grams].clip(max=min_occurrence)) if min_occurrence > 1 else keys
        for shard, (keys, grams) in zip(parts, found, strict=True)
    ])  # fmt: skip
    keys.sort(kind="stable")  # quick on runs that are already sorted
    # A key is common if its run of equal keys is long enough. Take it once, at the run's start.
    ends = keys[min_occurrence - 1 :]
    common = keys[: len(ends)] == ends
    common[1:] &= keys[1 : len(ends)] != keys[: len(ends)][:-1]
    return ends[common]
