import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from wordodds import TextClassifier
from wordodds.apps.classifier.commands.evaluate import assign_folds, held_out_answers, summarise
from wordodds.core import paths
from wordodds.core.columns import read_labelled

SMS = paths.SMS.require(paths.SAMPLE)
SAVED = Path(__file__).parents[2] / "fixtures" / "format-1.model"


def rows_of(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_predict_keeps_every_row_in_order_and_remembers_the_columns(wordodds):
    Path("a.csv").write_text("Title,Note,Kind\nrain today,x y z,wet\nsun today,x y z,dry\n")
    Path("b.csv").write_text("note,ID,title\nrain rain,007,sun\n,NA,\nsun sun,007,rain\n")
    assert wordodds("train", "a.csv", "--out", "m", "--text", "title", "--label", "3").code == 0
    assert wordodds("predict", "m", "b.csv", "--out", "out.csv").code == 0
    header, *rows = rows_of("out.csv")
    assert header == ["id", "label", "probability", "note", "title"]
    assert rows[0][3:] == ["rain rain", "sun"]
    assert [row[0] for row in rows] == ["007", "NA", "007"]
    assert (rows[0][1], rows[2][1]) == ("dry", "wet")
    assert all(0.5 <= float(row[2]) <= 1 for row in rows)


def test_answers_stay_beside_their_rows_over_many_chunks(wordodds, monkeypatch):
    wordodds("predict", SAVED, SMS, "--out", "whole.csv")
    monkeypatch.setattr("wordodds.apps.classifier.commands.predict.PREDICT_CHUNK", 1000)
    wordodds("predict", SAVED, SMS, "--out", "chunked.csv")
    whole, chunked = (pd.read_csv(name) for name in ("whole.csv", "chunked.csv"))
    assert len(whole) == 150
    pd.testing.assert_frame_equal(whole, chunked, atol=1e-5)


def test_users_text_stays_text(wordodds):
    Path("a.csv").write_text("id,text,label\n@a,red,=1+1\n-5,blue,-1\n-x,green,\x1b[2Jgo\n")
    wordodds("train", "a.csv", "--out", "m")
    wordodds("predict", "m", "a.csv", "--out", "out.csv")
    assert [row[:2] for row in rows_of("out.csv")[1:3]] == [["@a", "'=1+1"], ["-5", "-1"]]
    assert (
        rows_of("out.csv")[0][3:] == ["text", "input_label"] and rows_of("out.csv")[1][4] == "'=1+1"
    )
    for command in ("explain", "m"), ("explain", "m", "green"), ("evaluate", "a.csv"):
        shown = wordodds(*command).out
        assert "\\x1b[2Jgo" in shown and "\x1b" not in shown


def test_only_what_a_spreadsheet_would_run_is_changed(wordodds):
    kept = ["-abc_12", "-1.2e-05", "+1E+5", "-3,5", "-5%", "+ve", "-ve", "-.5", "@ann", "- a list"]
    run = ["=1+1", " =A1", "-2+3", "@SUM(A1)", "+cmd|' /C calc'!A0", "\t=1"]
    pd.DataFrame({"id": kept + run, "text": "Hello"}).to_csv("a.csv", index=False)
    assert "Guarded 6 cell(s)" in wordodds("predict", SAVED, "a.csv", "--out", "o.csv").err
    assert [row[0] for row in rows_of("o.csv")[1:]] == kept + ["'" + cell for cell in run]


@pytest.mark.parametrize("command", [["train", "--out", "m"], ["evaluate"]])
def test_what_was_understood_is_shown(wordodds, command):
    Path("a.csv").write_text("text,label\nHi you,EU\nYes,EU\n,US\nNo,US\nOh,NA\nEh,\nUm,UE\n")
    said = wordodds(*command, "a.csv").err
    assert 'begins: "Hi you"' in said and '5 rows in 3 classes: "EU" 2, "US" 2, "UE" 1' in said
    assert '2 row(s) without a label: "NA" 1, "" 1' in said and 'slips: "UE"' in said
    assert "1 of those rows have an empty text" in said


def test_evaluate_scores_a_saved_model(wordodds):
    sms = read_labelled(SMS)
    labels = np.roll(sms.labels, 1).tolist()[:60] + sms.labels[60:]  # so that it makes mistakes
    rows = pd.DataFrame({"text": sms.texts, "label": [label.upper() for label in labels]})
    rows.to_csv("held.csv", index=False)
    result = json.loads(wordodds("evaluate", "held.csv", "--model", SAVED, "--json").out)
    model = TextClassifier.load(SAVED)
    assert result["accuracy"] == pytest.approx(model.score(sms.texts, labels))
    expected = roc_auc_score(labels, model.predict_proba(sms.texts)[:, 1])
    assert result["roc_auc"] == pytest.approx(expected, abs=1e-3) and expected < 0.95
    assert list(result["classes"]) == ["spam", "ham"]  # worst first
    rows.replace("SPAM", "junk").to_csv("held.csv", index=False)
    other = wordodds("evaluate", "held.csv", "--model", SAVED)
    assert 'count as wrong: "junk"' in other.err and "ROC AUC" not in other.out


def test_train_replaces_a_model_of_any_format(wordodds):
    Path("m").write_bytes(SAVED.read_bytes())
    assert [wordodds("train", SMS, "--out", "m").code for _ in range(2)] == [0, 0]
    assert Path("m").read_bytes() != SAVED.read_bytes()


def test_a_terminal_without_unicode_gets_escapes():
    environment = os.environ | {
        "PYTHONIOENCODING": "ascii",
    }
    command = [sys.executable, "-m", "wordodds", "explain", SAVED, "£100"]
    assert rb"\xa3" in subprocess.check_output(command, env=environment)


def test_evaluate_reports_the_baseline_and_each_class(wordodds):
    result = json.loads(wordodds("evaluate", SMS, "--json").out)
    assert (result["rows"], result["majority_baseline"]) == (150, pytest.approx(110 / 150))
    recalled = sum(row["recall"] * row["rows"] for row in result["classes"].values())
    assert result["accuracy"] == pytest.approx(recalled / 150) and result["accuracy"] > 0.85
    assert "73.3% (always answering ham)" in wordodds("evaluate", SMS).out


def evaluate_classifier(*arguments, **options):
    return summarise(held_out_answers(*arguments, **options))


def test_evaluate_shows_the_confusions_and_writes_the_mistakes(wordodds):
    rows = [
        f"r{n},{('cold wet', 'hot dry')[n % 2]} day {n},{('rain', 'sun')[n % 2]}" for n in range(40)
    ]
    Path("a.csv").write_text("\n".join(["id,text,label", *rows, "slip,=cold wet day,sun"]))
    shown = wordodds("evaluate", "a.csv", "--mistakes", "wrong.csv").out
    assert "1  sun taken for rain" in shown and "   21  sun" in shown
    header, row = rows_of("wrong.csv")
    assert header == ["id", "label", "predicted", "probability", "text"]
    assert row[:3] + row[4:] == ["slip", "sun", "rain", "'=cold wet day"]


def test_explain_reads_a_file_or_standard_input(wordodds, monkeypatch):
    text = "Claim your prize now"
    Path("essay.txt").write_text(text, encoding="utf-16")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    shown = {wordodds("explain", SAVED, given).out for given in (text, "essay.txt", "-")}
    assert len(shown) == 1 and "prize" in shown.pop()


def test_running_out_of_memory_is_one_line(wordodds, monkeypatch):
    monkeypatch.setattr("wordodds.TextClassifier.fit", lambda *_, **__: np.zeros(2**55))
    result = wordodds("train", SMS, "--out", "m")
    assert result.code == 1 and "not enough memory" in result.err.splitlines()[-1]


@pytest.fixture
def like(wordodds):
    """Train on two or three labels, and predict in the layout of a sample."""

    def run(labels, sample, *options):
        rows = [
            f"{word} {n},{label}"
            for word, label in zip(["rain", "sun", "fog"], labels, strict=False)
            for n in "abc"
        ]
        Path("a.csv").write_text("\n".join(["text,target", *rows]))
        Path("test.csv").write_text("text,Key\nrain,007\nsun,1e3\nfog,9\n")
        Path("sample.csv").write_text(sample)
        wordodds("train", "a.csv", "--out", "m")
        options = "--like", "sample.csv", "--out", "out.csv", *options
        return wordodds("predict", "m", "test.csv", *options)

    return run


def test_a_sample_of_labels(like):
    assert "gets the label" in like("01", "key,target\n1e3,0\n007,0\n").err
    assert rows_of("out.csv") == [["key", "target"], ["1e3", "1"], ["007", "0"]]


@pytest.mark.parametrize(("labels", "column"), [("01", "target"), (["ham", "spam"], "Spam")])
def test_a_sample_of_one_probability(like, labels, column):
    assert f"probability of {labels[1]}" in like(labels, f"key,{column}\n1e3,0.0\n007,0.0\n").err
    _, sun, rain = rows_of("out.csv")
    assert 1 > float(sun[1]) > 0.5 > float(rain[1]) > 0


@pytest.mark.parametrize(
    ("labels", "column", "filler", "options", "expected"),
    [
        (["-1", "1"], "target", "0", [], ["1", "-1"]),
        (["1", "2"], "target", "0", [], ["2", "1"]),
        (["wet", "dry"], "target", "0", [], ["dry", "wet"]),
        (["False", "True"], "target", "0", [], ["1", "0"]),
        ("01", "target", "False", [], ["True", "False"]),
        ("01", "target", "0.5", ["--answer", "label"], ["1", "0"]),
        ("01", "target", ".5", [], None),
        ("01", "probability", "0", [], None),
        (["-1", "1"], "target", "0", ["--answer", "probability"], None),
    ],
)
def test_a_sample_gets_what_it_asks_for(like, labels, column, filler, options, expected):
    said = like(labels, f"key,{column}\n1e3,{filler}\n007,{filler}\n", *options).err
    sun, rain = (row[1] for row in rows_of("out.csv")[1:])
    assert [sun, rain] == expected if expected else 1 > float(sun) > 0.5 > float(rain) > 0
    assert "--answer" in said


def test_a_title_above_the_sample_changes_nothing(like):
    like("01", "My export\n\nkey,target\n1e3,0\n007,0\n")
    assert rows_of("out.csv") == [["key", "target"], ["1e3", "1"], ["007", "0"]]


def test_a_test_file_without_ids_is_matched_by_position(like):
    assert "by position" in like("abc", "row,target\n7,a\n5,a\n6,a\n").err
    assert rows_of("out.csv")[1:] == [["7", "a"], ["5", "b"], ["6", "c"]]


def test_a_sample_with_a_probability_for_each_class(like):
    like(["EAP", "HPL", "MWS"], "key,MWS,EAP,HPL\n9,0.3,0.4,0.3\n007,0.3,0.4,0.3\n")
    header, *rows = rows_of("out.csv")
    table = np.array(rows)[:, 1:].astype(float)
    assert header == ["key", "MWS", "EAP", "HPL"] and table.argmax(axis=1).tolist() == [0, 1]
    assert table.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ("key,target\n7,a\n", "such as '7'"),
        ("row,target\n9,a\n", "No column row"),
        ("key,a,z\n9,0.5,0.5\n", "A model answers one column"),
        ("key,target\n9,0.5\n", "column target"),
    ],
)
def test_a_sample_that_does_not_fit_gets_one_line(like, sample, message):
    result = like("ab", sample)
    assert result.code == 1 and message in result.err.splitlines()[-1]
    assert not Path("out.csv").exists()


def noise(rows):
    rng = np.random.default_rng(0)
    return ["".join(rng.choice(list("abcdefgh"), 8)) for _ in range(rows)], list("ab" * (rows // 2))


def test_repeated_texts_stay_on_one_side():
    texts, labels = noise(100)
    texts = texts * 2 + [text.upper() + " " for text in texts]
    assert evaluate_classifier(texts, labels * 3)["accuracy"] < 0.65
    groups = list("vwxyz123456") * 28
    assert evaluate_classifier(texts, labels * 3, groups=groups[:300])["accuracy"] < 0.65


def test_groups_stay_on_one_side():
    authors, labels = noise(60)
    texts = [f"{author} {word}" for word in ("one", "two", "three") for author in authors]
    assert evaluate_classifier(texts, labels * 3)["accuracy"] > 0.9
    assert evaluate_classifier(texts, labels * 3, groups=authors * 3)["accuracy"] < 0.65


def test_folds_share_out_each_class():
    classes = np.repeat([0, 1, 2], [50, 10, 1])
    folds = assign_folds(classes, np.arange(61), 5, None)
    assert np.bincount(folds[classes == 1]).tolist() == [2] * 5


def test_tiny_classes_do_not_crash():
    assert evaluate_classifier(["a b", "a c", "z"], ["x", "x", "y"], folds=10)["folds"] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "missing.csv", "--out", "old"], "missing.csv"),
        (["train", SMS, "--out", "old", "--label", "kind"], "No column kind"),
        (["train", SMS, "--out", "old"], "is not a model"),
        (["train", "old", "--out", "old"], "input files"),
        (["predict", SMS, SMS, "--out", "old"], "not a wordodds model"),
        (["predict", "missing", SMS, "--out", "old"], "no model file"),
        (["predict", SAVED, SMS, "--out", "."], "not a plain file"),
        (["explain", SAVED, "essay.txt"], "no file essay.txt"),
        (["train", SMS, "--out", "old/model"], "Cannot write old"),
        (["predict", SAVED, SMS, "--out", "o.xlsx"], "the output is CSV"),
        (["predict", SAVED, SMS, "--out", "old", "--answer", "label"], "goes with --like"),
        (["train", SMS, "--out", "old", "--label", "1", "--label", "2"], "answers one column"),
        (["evaluate", SMS, "--model", SAVED, "--group", "1"], "does not go with --model"),
        (["evaluate", SMS, "--folds", "1"], "at least 2 folds"),
    ],
)
def test_bad_input_gets_one_line_and_spares_the_old_file(wordodds, arguments, message):
    Path("old").write_text("old")
    result = wordodds(*arguments)
    assert result.code == 1 and message in result.err.splitlines()[-1]
    assert Path("old").read_text() == "old"


def test_help_skips_the_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "wordodds", "--help"]
    run = subprocess.run(command, capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "evaluate" in run.stdout and "typer" in imported
    assert imported.isdisjoint(["numpy", "pandas", "sklearn", "numba"])
