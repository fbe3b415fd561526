"""Cleaning text: what counts as a letter, which words to drop and which to merge."""

import re
import unicodedata
from functools import cache
from pathlib import Path

# NLTK's English stop list (Bird, Loper and Klein; Apache-2.0), which extends Snowball's.
STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("ascii").split())
PUNCTUATION = "!\"%&',.:?_"  # all that the competition's essays hold
# Curly quotes, and the letters that look Latin, after Unicode's list of confusables (UTS 39).
_LOOK_ALIKES = str.maketrans(
    "‘’“”" + "АВСЕԌНІӀЈКМОРԚЅТѴԜХУҮасԁеһіјкӏорԛгѕѵԝхуү" + "ΑΒϹΕϜΗΙͿΚΜΝΟΡΤΧΥΖαϲιϳκορυνγ",
    "''\"\"" + "ABCEGHIIJKMOPQSTVWXYYacdehijklopqrsvwxyy" + "ABCEFHIJKMNOPTXYZacijkopuvy",
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_TO_SPACE = bytes(32 if c < 128 and chr(c).isspace() else c for c in range(256))
_DELETED = bytes(c for c in range(128) if not re.match(rf"[\w\s{PUNCTUATION}]", chr(c)))


def is_letter(character: str) -> bool:
    """Letters of every script, and the combining marks (accents, vowel signs) written on them."""
    return unicodedata.category(character)[0] in "LM"


def clean(text: str) -> str:
    """Lower case, non-letters to spaces, no extra spaces, no stop words.

    >>> clean("The 2 cafés weren't OPEN!")
    'cafés open'
    """
    letters = "".join(c if is_letter(c) else " " for c in text.lower())
    return " ".join(word for word in letters.split() if word not in STOP_WORDS)


def stem(word: str) -> str:
    """Cut an English word to its stem with NLTK's Snowball stemmer: "voting" gives "vote"."""
    from nltk.stem.snowball import EnglishStemmer  # NLTK takes over a second to import

    return EnglishStemmer().stem(word)


def to_competition_alphabet(text: str) -> str:
    """Delete what the competition deleted from its essays, and make all whitespace one space.

    Otherwise a hyphen or a line break would tell a model which file an essay came from.
    Cyrillic and Greek letters that look Latin, a common disguise, become Latin.

    >>> to_competition_alphabet("A car-free café (it’s nice).\\n\\nGo!")
    "A carfree cafe it's nice. Go!"
    """
    new = text if text.isascii() else _NOT_ASCII.sub(lambda found: _in_alphabet(found[0]), text)
    new = new.encode().translate(_TO_SPACE, _DELETED).decode().strip()  # bytes translate fastest
    while "  " in new:
        new = new.replace("  ", " ")
    return text if new == text else new  # the same object, so that memory holds it once


@cache
def _in_alphabet(character: str) -> str:
    """Straight quotes, Latin letters without accents, and the letters of other scripts."""
    if character.isspace():
        return " "
    bare = unicodedata.normalize("NFD", character)[0].translate(_LOOK_ALIKES)
    if bare.isascii():
        return bare
    return character if is_letter(character) and not "\u0300" <= character <= "\u036f" else ""
