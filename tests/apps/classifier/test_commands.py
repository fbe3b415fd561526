import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from wordodds.apps.classifier.evaluation import assign_folds, evaluate_classifier
from wordodds.core import paths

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
    assert header == ["id", "label", "probability"]
    assert [row[0] for row in rows] == ["007", "NA", "007"]
    assert (rows[0][1], rows[2][1]) == ("dry", "wet")
    assert all(0.5 <= float(row[2]) <= 1 for row in rows)


def test_users_text_stays_text(wordodds):
    Path("a.csv").write_text("id,text,label\n@a,red,=1+1\n-5,blue,-1\n-x,green,\x1b[2Jgo\n")
    wordodds("train", "a.csv", "--out", "m")
    wordodds("predict", "m", "a.csv", "--out", "out.csv")
    assert [row[:2] for row in rows_of("out.csv")[1:3]] == [["'@a", "'=1+1"], ["-5", "-1"]]
    for command in ("explain", "m"), ("explain", "m", "green"), ("evaluate", "a.csv"):
        shown = wordodds(*command).out
        assert "\\x1b[2Jgo" in shown and "\x1b" not in shown


def test_a_terminal_without_unicode_gets_escapes():
    environment = os.environ | {
        "PYTHONPATH": str(paths.PACKAGE.parent),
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
        (["train", "old", "--out", "old"], "input files"),
        (["predict", SMS, SMS, "--out", "old"], "not a wordodds model"),
        (["predict", "missing", SMS, "--out", "old"], "no model file"),
        (["predict", SAVED, SMS, "--out", "."], "not a plain file"),
        (["evaluate", SMS, "--folds", "1"], "at least 2 folds"),
    ],
)
def test_bad_input_gets_one_line_and_spares_the_old_file(wordodds, arguments, message):
    Path("old").write_text("old")
    result = wordodds(*arguments)
    assert result.code == 1 and message in result.err.splitlines()[-1]
    assert Path("old").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "shown", "unneeded"),
    [
        (["--help"], "evaluate", "numpy pandas sklearn numba"),
        (["explain", SAVED, "Claim your prize now!"], "spam (", "pandas sklearn numba"),
    ],
)
def test_small_jobs_skip_the_heavy_imports(arguments, shown, unneeded):
    command = [sys.executable, "-X", "importtime", "-m", "wordodds", *arguments]
    environment = os.environ | {"PYTHONPATH": str(paths.PACKAGE.parent)}
    run = subprocess.run(command, capture_output=True, text=True, env=environment)
    imported = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert shown in run.stdout and "typer" in imported and imported.isdisjoint(unneeded.split())
