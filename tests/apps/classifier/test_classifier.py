import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import (
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from wordodds import TextClassifier
from wordodds.apps.classifier import correction, training
from wordodds.apps.classifier.calibration import calibrate, stretch, temper
from wordodds.apps.classifier.features import learn_features
from wordodds.core import paths
from wordodds.core.columns import read_labelled
from wordodds.core.errors import InputError

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(scope="module")
def sms():
    return read_labelled(paths.SMS.require(paths.SAMPLE))


@pytest.fixture(scope="module")
def model(sms):
    return TextClassifier().fit(sms.texts, sms.labels, text_columns=sms.text_columns)


def calibration_error(probabilities, truth):
    sure = probabilities.max(axis=1)
    gaps = np.bincount(
        (sure * 10).astype(int).clip(max=9), sure - (probabilities.argmax(1) == truth)
    )
    return np.abs(gaps).sum() / len(truth)


def test_the_features_by_hand():
    features, present = learn_features(["WIN Prizes 25"])
    assert present.nnz == 18
    assert [v.names(np.arange(len(v))).tolist() for v in features.vocabularies] == [
        ["00", "^", "^ win", "prizes", "prizes 00", "win", "win prizes"],
        ["00", "^", "prize", "win"],
        ["00", "X", "X Xx", "Xx", "Xx 00", "^", "^ X"],
    ]


def test_the_correction_converges_to_the_svms_optimum(monkeypatch):
    monkeypatch.setattr(correction, "PASSES", 200)
    monkeypatch.setattr(correction, "NEGLIGIBLE", 0)
    rng = np.random.default_rng(0)
    present, classes = rng.random((80, 30)) < 0.3, rng.integers(3, size=80, dtype=np.int32)
    ours = correction.fit_correction(csr_array(present, dtype=np.int32), classes, 3, np.arange(80))
    rarity = 2 * (np.log(80 / present.sum(axis=0)) + 1) / np.log(82)
    values = present * rarity / np.sqrt(present.sum(axis=1, keepdims=True))
    for c in range(3):
        side = np.where(classes == c, 1, -1)

        def loss(w, side=side):
            return w @ w / 2 + ((1 - side * (values @ w - 1)).clip(0) ** 2).sum()

        best = minimize(loss, np.zeros(30)).x
        np.testing.assert_allclose(ours.toarray()[:, c], best * rarity, atol=1e-3)


def test_calibration_recovers_probabilities_from_overconfident_evidence():
    rng = np.random.default_rng(0)
    true = rng.dirichlet([2, 1, 0.5], 8000)
    classes = (rng.random((8000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    evidence = np.float32([5 * np.log(true) + [3, 0, 0], rng.normal(size=true.shape)])
    sizes = np.ones(8000, np.float32)
    fitted = calibrate(evidence, sizes, classes, np.bincount(classes))
    ours = np.exp(temper(fitted.scores(fitted.weigh(evidence, sizes), sizes), fitted.tempering))
    assert np.abs(ours - true).mean() < 0.02


@pytest.mark.parametrize("labels", [["b", "a"], [7, -1], [True, False], [2.5, 0.5], ["1", "01"]])
def test_labels_come_back_unchanged_even_from_a_file(tmp_path, labels):
    texts = ["今天天气很好", "这部电影太差了"]
    TextClassifier().fit(texts, labels).save(tmp_path / "m")
    predicted = TextClassifier.load(tmp_path / "m").predict(["天气好", "电影差"]).tolist()
    assert predicted == labels and list(map(type, predicted)) == list(map(type, labels))


def test_probabilities_add_up_for_any_text(model):
    probabilities = model.predict_proba(["", "😀", "\ud800", "free " * 10_000])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[0].argmax() == 0  # with no evidence, the larger class
    assert model.predict_proba([]).shape == (0, 2) and len(model.predict([])) == 0


def test_unicode_spellings_of_one_text_agree(model):
    typed, typeset = model.predict_proba(['It\'s a "café" - 25...', "It’s a “cafe\u0301” – ２5…"])
    assert typed.tolist() == typeset.tolist()


def test_repeats_do_not_make_it_sure_of_noise():
    rng = np.random.default_rng(0)
    texts = [
        " ".join("".join(rng.choice(list("abcdefg"), 3)) for _ in range(8)) for _ in range(500)
    ]
    noise = TextClassifier().fit(texts[:400] * 5, [0, 1] * 1000)
    assert noise.predict_proba(texts[400:]).max(axis=1).mean() < 0.6


@pytest.mark.parametrize(
    ("plain", "respelled"),
    [
        ("wonderful", "\ufe0fwon\u00adder\u200bful"),
        ("Iyi", "İyi"),
        ("kirik", "kırık"),
        ("جميل", "جَمِيـــل"),
    ],
)
def test_a_words_spellings_are_one_word(plain, respelled):
    model = TextClassifier().fit([f"{plain} a", f"{plain} b", "other a", "other b"], [1, 1, 0, 0])
    one, other = model.predict_proba([plain, respelled])
    assert one.tolist() == other.tolist() and one[1] > 0.5


@pytest.mark.parametrize("filler", ["", "No comment"])
def test_empty_and_repeated_texts_spoil_no_other_answer(sms, filler):
    known, labels, new = sms.texts[::2], sms.labels[::2], sms.texts[1::2]
    clean = TextClassifier().fit(known, labels)
    padded = TextClassifier().fit(known + [filler] * 20_000, labels + ["spam"] * 20_000)
    assert np.mean(padded.predict(new) == clean.predict(new)) > 0.97


def test_copies_keep_the_labels_that_many_of_them_have():
    texts, classes = ["a"] * 10 + ["b"] * 4, np.array([0] * 9 + [1] + [0, 0, 1, 1])
    kept = training.distinct_rows(texts, classes)
    assert sorted((texts[i], classes[i]) for i in kept) == [("a", 0), ("b", 0), ("b", 1)]


def test_every_chunk_is_counted(sms, model, monkeypatch):
    monkeypatch.setattr(training, "FIRST_CHUNK", 10_000)
    monkeypatch.setattr(training, "LATER_CHUNK", 3000)
    chunked = TextClassifier().fit(sms.texts, sms.labels)
    whole, part = (m.scorer_.features.vocabularies[0] for m in (model, chunked))
    columns = whole.columns_of(part)
    assert 0 < len(columns) < len(whole)
    counts = chunked.scorer_.tables.counts[: len(columns)]
    assert (counts != model.scorer_.tables.counts[columns]).nnz == 0
    assert chunked.score(sms.texts, sms.labels) > 0.95


def test_a_large_job_gets_the_answers_of_small_ones(sms, model):
    many = model.predict_proba(sms.texts * 10)
    np.testing.assert_allclose(many[:5], model.predict_proba(sms.texts[:5]), atol=1e-5)


def test_the_explanation_adds_up_to_the_log_odds():
    texts = [f"{word} {n}" for word in ("win cash", "see home") for n in "abcdefghijklmnopqrst"]
    model = TextClassifier().fit(texts, [1] * 20 + [0] * 20)
    assert abs(model.scorer_.calibration.tempering[0]) > 0.01
    ham, spam = model.predict_proba(["win cash at home"])[0]
    evidence = dict(model.explain("win cash at home", top=100))
    assert evidence["win cash"] > 0 > evidence["home"] and not {"at", "win-"} & set(evidence)
    # Tempering stretches the classes' bias as it does the rest.
    calibration = model.scorer_.calibration
    scores = model.scorer_.scores(model.scorer_.features.find(["win cash at home"]))
    bias = np.diff(calibration.bias)[0] * stretch(scores, calibration.tempering).item()
    assert sum(evidence.values()) + bias == pytest.approx(np.log(spam / ham), abs=1e-4)
    assert "cash" in model.typical_words()[1] and "home" in model.typical_words()[0]


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (["a", "b"], [1, 1], "found 1"),
        (["a", "b"], [1], "2 texts but 1 labels"),
        (["a", "b"], ["x", None], "none missing"),
        (["a", "b"], [1.0, np.nan], "NaN"),
        (["", " "], [0, 1], "no words"),
        (["a"] * 1001, range(1001), "found 1,001"),
    ],
)
def test_mistakes_are_named(texts, labels, message):
    with pytest.raises(InputError, match=message):
        TextClassifier().fit(texts, labels)


def test_explain_refuses_what_predict_does(model):
    for text, message in ("é" * 5_000_001, "10 MB"), (None, "not a string"):
        with pytest.raises(InputError, match=message):
            model.explain(text)


def test_a_saved_model_gives_the_same_answers(model, sms, tmp_path):
    model.save(tmp_path / "model")
    loaded = TextClassifier.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(sms.texts), model.predict_proba(sms.texts))
    assert loaded.text_columns_ == ["2"]


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_a_model_of_each_format_answers_as_it_did_even_when_saved_again(name, tmp_path):
    old = TextClassifier.load(FIXTURES / f"{name}.model")
    answers = json.loads((FIXTURES / f"{name}.json").read_text(encoding="utf-8"))
    old.save(tmp_path / "again")
    for model in old, TextClassifier.load(tmp_path / "again"):
        assert model.classes_.tolist() == ["ham", "spam"] and model.text_columns_ == ["2"]
        ours = model.predict_proba(answers)[:, 1]
        np.testing.assert_allclose(ours, list(answers.values()), rtol=1e-3)


def changed(arrays, **header):
    new = json.loads(arrays["header"].tobytes()) | header
    return arrays | {"header": np.frombuffer(json.dumps(new).encode(), np.uint8)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays: changed(arrays, format=3), "newer model format 3"),
        (lambda arrays: changed(arrays, kind="other"), "not a wordodds model"),
        (lambda arrays: arrays | {"classes": arrays["classes"] + 5}, "damaged"),
        (lambda arrays: arrays | {"bias": np.array([print, print])}, "damaged"),  # needs pickle
        (lambda arrays: {"weights": np.ones(3)}, "not a wordodds model"),
    ],
)
def test_newer_and_foreign_models_are_refused(tmp_path, change, message):
    np.savez(tmp_path / "m.npz", **change(dict(np.load(FIXTURES / "format-1.model"))))
    with pytest.raises(InputError, match=message):
        TextClassifier.load(tmp_path / "m.npz")


def test_damaged_models_are_refused(tmp_path):
    whole = (FIXTURES / "format-1.model").read_bytes()
    middle = len(whole) // 2
    for damaged in b"", whole[:middle], whole[:middle] + b"\x55" + whole[middle + 1 :]:
        (tmp_path / "m").write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            TextClassifier.load(tmp_path / "m")


def test_spam_floor(real):
    read = read_labelled(real("sms-spam/SMSSpamCollection"))
    sms = pd.DataFrame({"text": read.texts, "label": read.labels}).drop_duplicates("text")
    spam, folds = sms["label"] == "spam", StratifiedKFold(5, shuffle=True, random_state=42)
    ours = cross_val_predict(TextClassifier(), sms["text"], spam, cv=folds, method="predict_proba")
    assert f1_score(spam, ours[:, 1] > 0.5) >= 0.965
    assert calibration_error(ours, spam.to_numpy()) <= 0.03


def test_news_floor(real):
    news = read_labelled(real("news-category/News_Category_Dataset_v3.json.gz"))
    labels = np.unique(news.labels, return_inverse=True)[1]
    split = train_test_split(news.texts, labels, test_size=0.2, stratify=labels, random_state=42)
    ours = TextClassifier().fit(split[0], split[2]).predict_proba(split[1])
    assert np.mean(ours.argmax(axis=1) == split[3]) >= 0.643
    assert f1_score(split[3], ours.argmax(axis=1), average="macro") >= 0.51
    assert calibration_error(ours, split[3]) <= 0.03


@pytest.mark.parametrize("name", ["questions", "product_reviews", "opinion_phrases"])
def test_it_keeps_up_with_a_linear_svm(real, name):
    read = read_labelled(real(f"../sets/{name}.csv"))
    folds = StratifiedKFold(5, shuffle=True, random_state=42)
    svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC())
    ours, theirs = (
        cross_val_score(m, read.texts, read.labels, cv=folds) for m in (TextClassifier(), svm)
    )
    assert ours.mean() >= theirs.mean() - 0.005
