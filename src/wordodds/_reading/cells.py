"""What a cell looks like: a column's name, a number or a sentence."""

import re
from collections.abc import Sequence

from wordodds._support.checks import simplified

BODY_NAMES = {"text", "message", "sms", "review", "comment", "sentence", "tweet", "essay", "body"}
TEXT_NAMES = BODY_NAMES | {"content", "title", "headline", "subject", "description", "summary"}
LABEL_NAMES = {"label", "class", "category", "generated", "target", "sentiment", "topic", "rating"}
KNOWN_NAMES = TEXT_NAMES | LABEL_NAMES | {"id"}

STRUCTURE = re.compile(r"""\{\s*["'].*\}|\[\s*(["'{].*|[\d\s.,]*)\]""")  # an object or a list
# Two characters of Chinese, Japanese or Korean say as much as a word, and so do five of Thai.
WORD = re.compile(r"[\u3040-\ud7a3]{1,2}|[\u0e00-\u0eff]{1,5}|[^\s\u3040-\ud7a3]+")
SENTENCE_WORDS = 3

Names = Sequence[str]


def last_word(name: str) -> str:
    """What kind of column a name stands for: "review_text" and "ReviewText" are both "text"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return simplified(words[-1]) if words else ""


def is_stamp(cell: str) -> bool:
    """A link, a date or a long id."""
    digits = sum(map(str.isdigit, cell[:40]))
    return bool(re.fullmatch(r"https?://\S+", cell)) or 8 <= len(cell) <= 3 * digits


def is_value(cell: str) -> bool:
    """A number or a stamp, which a column's name hardly ever is."""
    return bool(re.fullmatch(r"\s*[-+]?\d+([.,]\d*)?\s*", cell)) or is_stamp(cell)


def is_sentence(cell: str) -> bool:
    has_punctuation = re.search(r'[.,!?](\s|$)|"', cell)
    return bool(has_punctuation) or len(WORD.findall(cell[:200])) >= SENTENCE_WORDS


def recurs(cells: Sequence[str]) -> bool:
    """Do the same few values come again and again, as labels do?"""
    values = [simplified(cell[:100]) for cell in cells if cell.strip()]
    return 0 < len(set(values)) <= 0.7 * len(values)


def extent(row: Sequence[str]) -> int:
    """The number of fields up to the last that holds something."""
    return max((place for place, cell in enumerate(row, 1) if cell.strip()), default=0)
