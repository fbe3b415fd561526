"""Texts to tokens. Each distinct token gets a number, so that all later steps work on integers."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import count

import numpy as np

from wordodds._counting import loops, shards
from wordodds._counting.shards import run
from wordodds.core.text import is_letter

BETWEEN, WITHIN, ALONE = 0, 1, -1  # what a character can be to a word
PAGE = 128  # characters; the first page is ASCII
COMMON_PAGES = 66  # these hold most alphabets, and filling them costs less than looking for them
# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff]"
)


def _role_in_all(c: str) -> int:
    if c == " " or not c.isprintable():
        return BETWEEN
    return WITHIN if (c.isalnum() or c == "_" or is_letter(c)) and not UNSPACED.match(c) else ALONE


RULES: dict[str, Callable[[str], int]] = {
    "words": lambda c: WITHIN if c.isalnum() or c == "_" else BETWEEN,  # of two characters or more
    "letters": lambda c: WITHIN if is_letter(c) else BETWEEN,
    "all": _role_in_all,
    "characters": lambda c: ALONE if c.isspace() else WITHIN,  # only marks which ones are spaces
}


@dataclass
class Tokens:
    """Tokenised texts. Text t is [words[i] for i in ids[bounds[t] : bounds[t + 1]]]."""

    words: list[str]  # the distinct tokens, in the order in which they first occur
    ids: np.ndarray
    bounds: np.ndarray

    def replace(self, change: Callable[[str], str]) -> "Tokens":
        """Change every token, or drop it by giving "". Each distinct word is looked at once."""
        return _merge([Tokens(list(map(change, self.words)), self.ids.copy(), self.bounds.copy())])


def tokenize(texts: Iterable[str], rule: str = "words", lowercase: bool = True) -> Tokens:
    """Split texts by one of the RULES, on all cores.

    >>> tokens = tokenize(["To be, or not to be"])
    >>> tokens.words, tokens.ids.tolist()
    (['to', 'be', 'or', 'not'], [0, 1, 2, 3, 0, 1])
    """
    texts = list(texts)
    bounds = shards.bounds_of(map(len, texts))
    split = _split_characters if rule == "characters" else _split_words

    def split_shard(shard: slice) -> Tokens:
        edges = shards.edges(bounds, shard)
        # Twice the room, because lower case turns "İ" into two characters.
        ids, id_bounds = np.empty(2 * (edges[-1] - edges[0]), np.int32), np.zeros_like(edges)
        words = split(_code_points(texts[shard], edges, rule, lowercase), rule, ids, id_bounds)
        return Tokens(words, ids, id_bounds)

    return _merge(shards.in_parallel(split_shard, shards.shards(bounds)))


Block = tuple[slice, np.ndarray, np.ndarray, np.ndarray]  # which texts, codes, bounds, roles


def _code_points(texts: list[str], bounds: np.ndarray, rule: str, lower: bool) -> Iterator[Block]:
    for block in shards.blocks(bounds):
        joined, edges = "".join(texts[block]), shards.edges(bounds, block)
        if lower and ("Σ" in joined or "İ" in joined):  # the two that no table can lower-case
            lowered = [text.lower() for text in texts[block]]
            joined, edges = "".join(lowered), shards.bounds_of(map(len, lowered))
        codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
        yield block, codes, edges - edges[0], _roles(rule, lower, joined, codes)


def _roles(rule: str, lowercase: bool, text: str, codes: np.ndarray) -> np.ndarray:
    """What the loops do with each character. Filled a page at a time, as scripts turn up."""
    table, known = _tables(rule, lowercase)
    pages = {0}
    if not text.isascii():
        others = codes[codes >= COMMON_PAGES * PAGE] // PAGE
        pages = {*range(COMMON_PAGES), *others[~known[others]].tolist()}
    for page in (page for page in pages if not known[page]):
        for code in range(PAGE * page, PAGE * (page + 1)):
            character = chr(code).lower()[0] if lowercase else chr(code)
            table[code] = RULES[rule](character) * ord(character)
        known[page] = True
    return table


@cache
def _tables(rule: str, lowercase: bool) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(sys.maxunicode + 1, np.int32), np.zeros((sys.maxunicode + 1) // PAGE, bool)


def _split_words(blocks: Iterable[Block], rule: str, ids: np.ndarray, out: np.ndarray) -> list[str]:
    table, shortest = shards.HashTable(), 2 if rule == "words" else 1
    letters, starts = np.zeros(0, np.uint32), np.zeros(1, np.int64)
    for block, codes, bounds, roles in blocks:
        letters = shards.grown(letters, starts[table.size] + 2 * len(codes))
        starts = shards.grown(starts, table.size + len(codes) + 1)
        table.size = run(
            loops.number_words, codes, bounds, roles, shortest,
            *table.with_room(len(codes)), letters, starts, ids, shards.edges(out, block),
        )  # fmt: skip
    return letters[: starts[table.size]].tobytes().decode("utf-32-le").split()


def _split_characters(blocks: Iterable[Block], _: str, ids: np.ndarray, out: np.ndarray) -> list:
    numbers, size = np.zeros(sys.maxunicode + 1, np.int32), 0
    for block, codes, bounds, roles in blocks:
        edges = shards.edges(out, block)
        size = run(loops.number_characters, codes, bounds, roles, numbers, size, ids, edges)
    seen = np.flatnonzero(numbers)
    return [chr(code) for code in seen[np.argsort(numbers[seen])]]


def _merge(parts: list[Tokens]) -> Tokens:
    """Join shards that each numbered their own words, giving equal words one number."""
    number = defaultdict(count().__next__, {"": -1})  # a new word gets the next number
    new_ids = [np.fromiter(map(number.__getitem__, part.words), np.int32) for part in parts]

    def renumber(part: Tokens, new: np.ndarray) -> np.ndarray:
        ids, part.ids = part.ids[: part.bounds[-1]], shards.EMPTY
        return ids[: run(loops.renumber, ids, shards.EMPTY, part.bounds, new)]

    ids = shards.stack(shards.in_parallel(renumber, parts, new_ids))
    return Tokens(list(number)[1:], ids, shards.stack_bounds(part.bounds for part in parts))
