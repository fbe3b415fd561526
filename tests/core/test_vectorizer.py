import os
import pickle
import random
import subprocess
import sys
import unicodedata
from collections import Counter
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from wordodds import NaiveBayes, Vectorizer
from wordodds._counting.ngrams import learn_and_count
from wordodds._counting.tokens import UNSPACED, tokenize
from wordodds.core.errors import InputError
from wordodds.core.text import clean

TRICKY = list("abAB  \n\t\0_1'.ΣσİIßẞé\u0301\x85\x1c中²😀\ud800") + ["ab ", "abcdefghi", "the "]
text = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(TRICKY), max_size=25).map("".join))
corpus = st.lists(text, max_size=6).map(lambda texts: [*texts, "aa bb cc dd"])
ngram_ranges = st.sampled_from([(1, 1), (1, 2), (2, 2), (1, 3), (2, 4), (3, 4)])


def same(ours, theirs):
    return ours.shape == theirs.shape and np.array_equal(ours.toarray(), theirs.toarray())


@given(
    corpus, corpus, st.sampled_from(["word", "char"]), ngram_ranges, st.booleans(), st.booleans()
)
@example(["ΟΔΟΣ", "Α İSTANBUL", "a ", " b", ""], ["ΟΔΟΣΑ οδος"], "char", (1, 2), True, False)
def test_counts_are_scikit_learns(every_way, train, test, analyzer, ngrams, lowercase, binary):
    settings = {"analyzer": analyzer, "ngram_range": ngrams, "lowercase": lowercase}
    ours, theirs = (kind(**settings, binary=binary) for kind in (Vectorizer, CountVectorizer))
    assert same(ours.fit_transform(train), theirs.fit_transform(train))
    assert ours.vocabulary_ == theirs.vocabulary_
    assert same(ours.transform(test), theirs.transform(test))


def reference_tokens(text, rule):
    def joins(c):
        letter = unicodedata.category(c)[0] in "LM"
        return letter if rule == "letters" else (letter or c.isalnum() or c == "_") and not alone(c)

    def alone(c):
        return UNSPACED.match(c)

    for joined, run in groupby(text.lower(), lambda c: bool(joins(c))):
        if joined:
            yield "".join(run)
        elif rule == "all":
            yield from (c for c in run if c.isprintable() and c != " ")


@given(corpus, st.sampled_from(["letters", "all"]), ngram_ranges, st.integers(1, 3), st.booleans())
def test_counts_are_a_plain_tokenisers(every_way, texts, rule, ngrams, minimum, binary):
    texts += ["aa bb cc dd"] * 2
    rows = []
    for tokens in (list(reference_tokens(text, rule)) for text in texts):
        spans = (
            (i, n) for n in range(ngrams[0], ngrams[1] + 1) for i in range(len(tokens) - n + 1)
        )
        rows.append(Counter(" ".join(tokens[i : i + n]) for i, n in spans))
    names = sorted(name for name, total in sum(rows, Counter()).items() if total >= minimum)
    expected = np.array([[row[name] for name in names] for row in rows])

    ours = Vectorizer(tokens=rule, ngram_range=ngrams, min_occurrence=minimum, binary=binary)
    for counts in ours.fit_transform(texts), ours.transform(texts):
        assert counts.toarray().tolist() == (expected.clip(max=1) if binary else expected).tolist()
    assert ours.get_feature_names_out().tolist() == names


def test_all_tokens_by_hand():
    tokens = tokenize(["Don't pay £15.50!! 我爱 été"], "all", lowercase=False)
    assert " ".join(tokens.words[i] for i in tokens.ids) == "Don ' t pay £ 15 . 50 ! ! 我 爱 été"


def test_words_with_one_hash_stay_apart(every_way):
    # The key turns full circle every eight letters, so these pairs share one.
    words = ["axxxxxxxb", "bxxxxxxxa", "a" * 9, "a" * 25, "aé", "bũ"]
    assert Vectorizer().fit(words).get_feature_names_out().tolist() == sorted(words)


@pytest.mark.parametrize("analyzer", ["word", "char"])
def test_the_thread_count_changes_nothing_on_many_texts(monkeypatch, analyzer):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefgя", k=rng.randint(1, 12))) for _ in range(20_000)]
    texts = [" ".join(rng.choices(words, k=rng.randint(0, 200))) for _ in range(500)]
    settings = {"analyzer": analyzer, "ngram_range": (1, 3)}
    expected, results = CountVectorizer(**settings).fit_transform(texts), []
    for threads in 1, 5:
        monkeypatch.setattr("wordodds._counting.shards.THREADS", threads)
        results.append(Vectorizer(**settings).fit_transform(texts))
    assert np.array_equal(results[0].indices, results[1].indices)
    assert (results[0] != expected).nnz == (results[1] != expected).nnz == 0


@given(corpus)
def test_the_textbook_settings_count_what_clean_leaves(texts):
    ours = Vectorizer(tokens="letters", stop_words="english")
    assert same(
        ours.fit_transform(texts),
        CountVectorizer(analyzer=str.split).fit_transform(map(clean, texts)),
    )


def test_stop_words_go_before_stems_and_ngrams_are_made():
    ours = Vectorizer(stop_words=["THE"], stem=True, ngram_range=(1, 2))
    assert ours.fit_transform(["Voting the votes"]).toarray().tolist() == [[2, 1]]
    assert ours.vocabulary_ == {"vote": 0, "vote vote": 1}


@given(corpus, corpus, ngram_ranges)
def test_one_vocabulary_finds_its_columns_for_another(first, second, ngrams):
    ours, other = (learn_and_count(tokenize(t, "all"), ngrams)[0] for t in (first, second))
    column = {name: i for i, name in enumerate(ours.names(np.arange(len(ours))))}
    expected = [column.get(name, -1) for name in other.names(np.arange(len(other)))]
    assert ours.columns_of(other).tolist() == expected


def test_refitting_pickling_and_empty_input():
    ours = Vectorizer().fit(pd.Series(["old words"]))
    assert list(ours.vocabulary_) == ["old", "words"]
    ours = pickle.loads(pickle.dumps(ours.fit(iter(["new"]))))
    assert ours.vocabulary_ == {"new": 0}
    assert ours.transform([]).shape == (0, 1)
    assert ours.transform(["", "?", "new"]).toarray().tolist() == [[0], [0], [1]]


def test_it_works_in_a_search():
    texts, labels = ["good fine", "not good", "fine good", "good not"] * 3, [1, 0, 1, 0] * 3
    grid = {"vectorizer__min_occurrence": [5, 1]}
    search = GridSearchCV(make_pipeline(Vectorizer(), NaiveBayes()), grid, cv=3).fit(texts, labels)
    assert search.best_params_ == {"vectorizer__min_occurrence": 1} and search.best_score_ == 1
    assert repr(clone(Vectorizer(binary=True))) == "Vectorizer(binary=True)"
    with pytest.raises(NotFittedError):
        Vectorizer().transform(texts)


@pytest.mark.parametrize(
    ("settings", "texts", "message"),
    [
        ({}, ["a", ""], "vocabulary is empty"),
        ({}, [], "vocabulary is empty"),
        ({"min_occurrence": 2, "ngram_range": (1, 2)}, ["one two"], "min_occurrence=2"),
        ({}, "one string", "not one string"),
        ({}, pd.DataFrame({"text": ["hello"]}), "whole table"),
        ({}, ["hello", None], "Text 2 is not a string"),
        ({}, ["x" * 10_000_001], "10 MB"),
        ({}, ["é" * 5_000_001], "10 MB"),
        ({"analyzer": "char_wb"}, ["hello"], "analyzer"),
        ({"tokens": "some"}, ["hello"], "tokens"),
        ({"ngram_range": (2, 1)}, ["hello"], "ngram_range"),
        ({"stop_words": "french"}, ["hello"], "stop_words"),
    ],
)
def test_mistakes_are_named(settings, texts, message):
    with pytest.raises(InputError, match=message):
        Vectorizer(**settings).fit(texts)


def count_in_a_new_process(setup="", **environment):
    script = "from wordodds import Vectorizer; print(Vectorizer().fit_transform(['aa bb aa']).data)"
    command = [sys.executable, "-c", f"{setup}\n{script}"]
    return subprocess.check_output(command, env=os.environ | environment).strip()


def test_it_compiles_where_no_folder_can_keep_the_code():
    no_folder = "import numba.core.caching; numba.core.caching.CacheImpl._locator_classes = []"
    assert count_in_a_new_process(no_folder) == b"[2 1]"


def test_a_damaged_cache_costs_only_time(tmp_path):
    count_in_a_new_process(NUMBA_CACHE_DIR=str(tmp_path))
    kept = list(tmp_path.rglob("*.nb[ic]"))
    assert kept
    for file in kept:
        file.write_bytes(b"")
    assert count_in_a_new_process(NUMBA_CACHE_DIR=str(tmp_path)) == b"[2 1]"


def test_counts_are_sparse_arrays_that_linear_models_accept():
    counts = Vectorizer().fit_transform(["good day", "bad day"])
    assert isinstance(counts, csr_array)
    assert LinearSVC().fit(counts, [1, 0]).predict(counts).tolist() == [1, 0]
