"""The limits on input, the checks of texts, and what a label means however it is spelled."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordodds.core.errors import InputError

MAX_TEXT_BYTES = 10_000_000
MAX_FILE_BYTES = 4_000_000_000  # unpacked
MAX_CLASSES = 1000  # more than this is usually the wrong column

HUMAN = ("0", "-1", "human", "student", "person", "real", "human written")
GENERATED = ("1", "llm", "ai", "generated", "machine", "gpt", "chatgpt", "ai generated")
MISSING_LABELS = {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "\\n", "?", "[]"}
LIST_OF_ONE = re.compile(r"""\[\s*(?:"([^"]*)"|'([^']*)'|(-?\d+))\s*\]""")


def check_text_sizes(texts: Sequence[str]) -> None:
    """Refuse a text of more than MAX_TEXT_BYTES in UTF-8, where a character takes up to four."""
    if 4 * max(map(len, texts), default=0) <= MAX_TEXT_BYTES:
        return
    if any(len(text.encode(errors="replace")) > MAX_TEXT_BYTES for text in texts):
        raise InputError("A text is over 10 MB, which is the limit.")


def as_texts(texts: Iterable[str]) -> list[str]:
    """A list of strings from any one-dimensional collection of them."""
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise InputError("Expected a list or one column of texts, not one string or a whole table.")
    listed = texts.tolist() if hasattr(texts, "tolist") else list(texts)
    if not all(issubclass(kind, str) for kind in set(map(type, listed))):
        at = next(i for i, text in enumerate(listed) if not isinstance(text, str))
        raise InputError(f"Text {at + 1} is not a string but {type(listed[at]).__name__}.")
    check_text_sizes(listed)
    return listed


def as_column(values: Any, n_texts: int, what: str = "labels") -> list:
    """One value for each text, from a list, an array, a Series or a table of one column."""
    if getattr(values, "ndim", 1) == 2:
        if values.shape[1] != 1:
            raise InputError(f"Expected one column of {what}, not {values.shape[1]}.")
        values = np.asarray(values)[:, 0]
    column = values.tolist() if hasattr(values, "tolist") else list(values)
    if len(column) != n_texts:
        raise InputError(f"There are {n_texts:,} texts but {len(column):,} {what}.")
    return column


def simplified(text: str) -> str:
    """One spelling for a name or a label, whatever its case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def label_key(label: object) -> str:
    """What two spellings of one label share: 1, "1.0" and True all give "1"."""
    key = re.sub(r"^(-?\d+)\.0+$", r"\1", simplified(str(label)))
    return {"true": "1", "false": "0"}.get(key, key)


def tidy_labels(labels: list[str]) -> list[str]:
    """Give each label its commonest spelling, and a missing one "".

    >>> tidy_labels(["spam", "SPAM ", '["spam"]', "1", "1.0", "n/a"])
    ['spam', 'spam', 'spam', '1', '1', '']
    """
    commonest, tidy = dict.fromkeys(MISSING_LABELS, ""), {}
    for label, _ in Counter(map(str.strip, labels)).most_common():
        listed = LIST_OF_ONE.fullmatch(label)
        bare = "".join(listed.groups("")) if listed else label
        tidy[label] = commonest.setdefault(label_key(bare), bare)
    return [tidy[label.strip()] for label in labels]


def meaning(label: object) -> int:
    """0 for a label that means a human, and 1 for one that means an LLM."""
    word = re.sub(r"\b-|_", " ", label_key(label))
    if word not in HUMAN + GENERATED:
        raise InputError(f"Does the label {label!r} mean human or generated? Give 0 and 1.")
    return int(word in GENERATED)


def zeros_and_ones(labels: Any) -> np.ndarray:
    """The `meaning` of each label. Both classes must be there.

    >>> zeros_and_ones(["LLM", "human", True]).tolist()
    [1, 0, 1]
    """
    column = np.asarray(labels, object).tolist()
    meanings = {label: meaning(label) for label in dict.fromkeys(column)}
    if len(set(meanings.values())) < 2:
        raise InputError("This needs essays of two classes: human and generated, or 0 and 1.")
    return np.array([meanings[label] for label in column])
