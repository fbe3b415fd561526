import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from wordodds.apps.submission import make_submission
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.essays import load_test_essays, load_training_essays
from wordodds.core.text import clean

SCRIPT = Path(__file__).resolve().parents[2] / "submission" / "make_submission.py"


def read(path):
    return pd.read_csv(path, dtype={"id": str}, keep_default_na=False)


def test_the_script_and_the_command_write_the_same_file(wordodds, tmp_path):
    command = [sys.executable, SCRIPT, "--data", paths.SAMPLE, "--out", "script.csv"]
    script = subprocess.run(command, capture_output=True, text=True, env=os.environ)
    assert script.returncode == 0 and "model-written sample" in script.stderr
    assert wordodds("submission", "--data", paths.SAMPLE).code == 0
    assert Path("submission.csv").read_bytes() == Path("script.csv").read_bytes()
    assert read("script.csv")["id"].tolist() == load_test_essays(paths.SAMPLE)["id"].tolist()


def test_the_textbook_method_ranks_by_scikit_learns_log_odds(wordodds, data):
    essays, batch = load_training_essays(data), load_test_essays(data)
    long = batch.assign(text=(batch["text"] + " ") * 300)  # their probabilities are 0 or 1
    long.to_csv("long.csv", index=False)
    assert (
        wordodds("submission", "--data", data, "--test", "long.csv", "--method", "textbook").code
        == 0
    )

    words = CountVectorizer(analyzer=lambda text: clean(text).split())
    counts = words.fit_transform(essays["text"])
    common = np.ravel(counts.sum(axis=0)) >= 40
    oracle = MultinomialNB().fit(counts[:, common], essays["generated"])
    scores = oracle.predict_joint_log_proba(words.transform(long["text"])[:, common])
    expected = rankdata(np.diff(scores)[:, 0].round(6))
    assert rankdata(read("submission.csv")["generated"]).tolist() == expected.tolist()


def test_no_adapt_and_the_message_that_names_the_model_and_the_path(wordodds, tmp_path):
    said = wordodds("submission", "--data", paths.SAMPLE, "--no-adapt").err
    assert f"{tmp_path.resolve() / 'submission.csv'}, ranked by EssayDetector(adapt=False)" in said


class Constant:
    def __init__(self, scores):
        self.scores = scores

    def fit(self, texts, y):
        pass

    def decision_function(self, texts):
        return self.scores


def test_scores_that_all_tie_are_pointed_out(tmp_path, capsys):
    make_submission(Constant([3] * 12), data=paths.SAMPLE, out=tmp_path / "s.csv")
    assert "ranks nothing" in capsys.readouterr().err


def test_odd_essays_all_get_a_score(wordodds, data):
    texts = ["", "NA", "Hello", "😀😀", "word " * 200_000, "Same text.", "Same text."]
    ids = ["007", "1e5", "NA", "a,b", "5", "6", "7"]
    pd.DataFrame({"id": ids, "text": texts}).to_csv("odd.csv", index=False)
    assert wordodds("submission", "--data", data, "--test", "odd.csv").code == 0
    written = read("submission.csv")
    assert written["id"].tolist() == ids and written["generated"].between(0, 1).all()


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--data", None, "no data folder"),
        ("--test", None, "No such file"),
        ("--test", "id,essay\n1,Hello there\n", "No column text"),
        ("--test", "id,text\nab,One\nab,Two\n", "'ab' is repeated"),
        ("--test", "id,text\n,One\n", "has no id"),
        ("--test", "id,text\n", "no essays"),
        ("--test", "id,text\n1,\n2, \n", "blank"),
        ("--extra", "text,label\nOne,0\nTwo,2\n", "the label '2' mean"),
        ("--extra", "text,label\nOne,0\nTwo,-1\nSix,1\n", "-1 and 0"),
        ("--extra", "text,score\nOne,0\n", "No column generated or label"),
    ],
)
def test_bad_input_gets_one_line_and_spares_the_old_file(wordodds, data, option, content, message):
    Path("submission.csv").write_text("old")
    if content:
        Path("given.csv").write_text(content)
    result = wordodds("submission", "--data", data, option, "given.csv")
    last = result.err.splitlines()[-1]
    assert result.code == 1 and message in last and "given.csv" in last
    assert Path("submission.csv").read_text() == "old"


def test_an_input_is_never_overwritten(data):
    with pytest.raises(InputError, match="one of the input files"):
        make_submission(data=data, out=paths.COMPETITION.require(data))


@pytest.mark.parametrize("scores", [[1] * 11 + [np.nan], [1] * 11 + [np.inf], [1]])
def test_bad_scores_never_replace_the_old_file(tmp_path, scores):
    (out := tmp_path / "submission.csv").write_text("old")
    with pytest.raises(InputError, match="one finite score"):
        make_submission(Constant(scores), data=paths.SAMPLE, out=out)
    assert out.read_text() == "old"
