import hashlib
import string

from hypothesis import given
from hypothesis import strategies as st

from wordodds.core.text import PUNCTUATION, STOP_WORDS, clean, stem, to_competition_alphabet


def test_cleaning_keeps_the_letters_of_every_script():
    assert clean("  I saw 3 Большие_dogs, हिन्दी and 中文!\n") == "saw большие dogs हिन्दी 中文"


def test_the_stop_list_is_nltks():
    # The checksum of the sorted words of corpora/stopwords/english in NLTK's own data.
    nltks = "97f4fd27ecb1ef242e68e83c16b1f7a903d78a42eb719f6c1e7f40d313e97443"
    assert hashlib.sha256(" ".join(sorted(STOP_WORDS)).encode()).hexdigest() == nltks


def test_stemming_needs_no_download():
    assert [stem(word) for word in ["voting", "votes", "generously"]] == ["vote"] * 2 + ["generous"]


def test_two_spellings_of_one_essay_become_the_same():
    outside = "\ufeffIt’s “car-free” — naïve; cafe\u0301\u00a0(1/2)\r\n\r\n\tEnd "
    assert to_competition_alphabet(outside) == 'It\'s "carfree" naive cafe 12 End'


@given(st.text())
def test_the_alphabet_is_stable_and_has_one_kind_of_space(text):
    once = to_competition_alphabet(text)
    assert to_competition_alphabet(once) == once == " ".join(once.split())
    assert set(filter(str.isascii, once)) <= set(string.ascii_letters + "0123456789 " + PUNCTUATION)
