import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split

from wordodds import TextClassifier
from wordodds.apps.classifier import model as classifier
from wordodds.apps.classifier.calibration import calibrate, temper
from wordodds.apps.classifier.features import feature_names, learn_features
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
    vocabularies, views = learn_features(["WIN Prizes 25"])
    assert feature_names(np.arange(sum(view.nnz for view in views)), vocabularies) == [
        *["00", "prizes", "prizes 00", "win", "win prizes"],
        *["00-", "prize-", "win-"],
        *["<00>", "<X>", "<X Xx>", "<Xx>", "<Xx 00>"],
    ]


def test_calibration_recovers_probabilities_from_overconfident_evidence():
    rng = np.random.default_rng(0)
    true = rng.dirichlet([2, 1, 0.5], 8000)
    classes = (rng.random((8000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    evidence = np.float32([5 * np.log(true) + [3, 0, 0], rng.normal(size=true.shape)])
    sizes = np.ones(8000, np.float32)
    fitted = calibrate(evidence, sizes, classes, np.bincount(classes))
    ours = np.exp(temper(fitted.scores(evidence, sizes), fitted.tempering))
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


def test_every_chunk_is_counted(sms, model, monkeypatch):
    monkeypatch.setattr(classifier, "CHUNK", 4000)
    chunked = TextClassifier().fit(sms.texts, sms.labels)
    columns = model.vocabularies_[0].columns_of(chunked.vocabularies_[0])
    assert 0 < len(columns) < len(model.vocabularies_[0])
    assert (chunked.counts_[: len(columns)] != model.counts_[columns]).nnz == 0
    assert chunked.score(sms.texts, sms.labels) > 0.95


def test_the_explanation_adds_up_to_the_score():
    model = TextClassifier().fit(["Win cash now!", "See you at lunch", "See you"], [1, 0, 0])
    model.calibration_.tempering[:] = 0
    ham, spam = model.predict_proba(["win cash at once"])[0]
    evidence = dict(model.explain("win cash at once", top=100))
    assert evidence["win cash"] > 0 > evidence["at"] and "once" not in evidence
    bias = np.diff(model.calibration_.bias)[0]
    assert sum(evidence.values()) + bias == pytest.approx(np.log(spam / ham), abs=1e-4)
    assert "cash" in model.typical_words()[1] and "you" in model.typical_words()[0]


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


def test_a_saved_model_gives_the_same_answers(model, sms, tmp_path):
    model.save(tmp_path / "model")
    loaded = TextClassifier.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(sms.texts), model.predict_proba(sms.texts))
    assert loaded.text_columns_ == ["2"]


def test_a_model_of_format_1_still_opens_and_answers_as_it_did():
    old = TextClassifier.load(FIXTURES / "format-1.model")
    answers = json.loads((FIXTURES / "format-1.json").read_text(encoding="utf-8"))
    assert old.classes_.tolist() == ["ham", "spam"] and old.text_columns_ == ["2"]
    np.testing.assert_allclose(old.predict_proba(answers)[:, 1], list(answers.values()), rtol=1e-3)


def changed(arrays, **header):
    new = json.loads(arrays["header"].tobytes()) | header
    return arrays | {"header": np.frombuffer(json.dumps(new).encode(), np.uint8)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays: changed(arrays, format=2), "newer model format 2"),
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
    rows = read_labelled(real("sms-spam/SMSSpamCollection"))
    sms = pd.DataFrame({"text": rows.texts, "label": rows.labels}).drop_duplicates("text")
    spam, folds = sms["label"] == "spam", StratifiedKFold(5, shuffle=True, random_state=42)
    ours = cross_val_predict(TextClassifier(), sms["text"], spam, cv=folds, method="predict_proba")
    assert f1_score(spam, ours[:, 1] > 0.5) >= 0.96
    assert calibration_error(ours, spam.to_numpy()) <= 0.03


def test_news_floor(real):
    news = read_labelled(real("news-category/News_Category_Dataset_v3.json.gz"))
    labels = np.unique(news.labels, return_inverse=True)[1]
    split = train_test_split(news.texts, labels, test_size=0.2, stratify=labels, random_state=42)
    ours = TextClassifier().fit(split[0], split[2]).predict_proba(split[1])
    assert np.mean(ours.argmax(axis=1) == split[3]) >= 0.61
    assert f1_score(split[3], ours.argmax(axis=1), average="macro") >= 0.48
    assert calibration_error(ours, split[3]) <= 0.03
