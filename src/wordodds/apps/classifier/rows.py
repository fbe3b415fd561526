"""Which training rows count, in what order, and in pieces of what size."""

import zlib
from collections.abc import Iterable, Iterator
from unicodedata import normalize

import numpy as np
import pandas as pd

PREDICT_CHUNK = 50_000_000  # characters scored at a time
ROW_COST = 120  # a row takes as much memory as this many characters, however short it is
SCORE_COST = 8  # and so does each of its scores


def distinct_rows(texts: list[str], classes: np.ndarray) -> np.ndarray:
    """One row for each text, shuffled. A thousand copies of "No comment" teach no more than one.

    Copies may differ in letter case. If they disagree, each label stays that is at least half as
    common as their commonest.
    """
    hashes = np.fromiter(map(_hash, texts), np.uint64, len(texts))
    rows = pd.DataFrame({"text": hashes, "label": classes, "row": np.arange(len(texts))})
    # Grouping sorts by the hash, which shuffles the texts whatever the file's order was.
    pairs = rows.groupby(["text", "label"], as_index=False)["row"].agg(row="first", copies="size")
    commonest = pairs.groupby("text", sort=False)["copies"].transform("max")
    return pairs["row"][pairs["copies"] >= commonest / 2].to_numpy()


def _hash(text: str) -> int:
    data = normalize("NFKC", text).strip().lower().encode(errors="replace")
    return zlib.crc32(data) << 32 | zlib.crc32(data[::-1])


def chunks(texts: Iterable[str], size: int, n_classes: int = 0) -> Iterator[list[str]]:
    """The texts in order, in lists of about `size` characters. The last may be empty.

    A row costs more if it is to get a score for each of `n_classes`.
    """
    chunk: list[str] = []
    room = size
    for text in texts:
        chunk.append(text)
        room -= len(text) + ROW_COST + SCORE_COST * n_classes
        if room <= 0:
            yield chunk
            chunk, room = [], size
    yield chunk
