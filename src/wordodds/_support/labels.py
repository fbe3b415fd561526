"""What a label means, however it is spelled."""

import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from wordodds.core.errors import InputError

HUMAN = ("0", "-1", "human", "student", "person", "real", "human written")
GENERATED = ("1", "llm", "ai", "generated", "machine", "gpt", "chatgpt", "ai generated")
MISSING_LABELS = {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "\\n", "?", "[]"}
LIST_OF_ONE = re.compile(r"""\[\s*(?:"([^"]*)"|'([^']*)'|(-?\d+))\s*\]""")
MEANINGS = dict.fromkeys(HUMAN, 0) | dict.fromkeys(GENERATED, 1)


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
    if word not in MEANINGS:
        raise InputError(
            f"Cannot tell whether the label {label!r} means human or generated. Give 0 and 1."
        )
    return MEANINGS[word]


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
