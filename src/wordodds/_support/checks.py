"""The limits on input, and the checks of what a model is given."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wordodds.core.errors import InputError

MAX_TEXT_BYTES = 10_000_000
MAX_FILE_BYTES = 4_000_000_000  # unpacked
MAX_CLASSES = 1000  # more than this is usually the wrong column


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
