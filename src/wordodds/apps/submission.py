"""From essays to submission.csv: train, score, write."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from wordodds._support.files import check_csv_output, replacing
from wordodds._support.report import narrating, say
from wordodds.apps.detector.model import EssayDetector
from wordodds.apps.language_model import DEFAULT_MODEL, SecondOpinion
from wordodds.apps.ranking import ranks, scores_of
from wordodds.core import paths
from wordodds.core.bayes import NaiveBayes
from wordodds.core.errors import InputError
from wordodds.core.essays import load_test_essays, load_training_essays
from wordodds.core.vectorizer import Vectorizer


def textbook_model(min_occurrence: int = 40, alpha: float = 1.0) -> Any:
    """The method of notebooks 03 to 09, as a scikit-learn pipeline."""
    words = Vectorizer(tokens="letters", stop_words="english", min_occurrence=min_occurrence)
    return make_pipeline(words, NaiveBayes("multinomial", alpha))


def named_model(method: str, language_model: str | None = None, adapt: bool = True) -> Any:
    if method == "blend":
        return SecondOpinion(language_model or DEFAULT_MODEL, adapt)
    if language_model:
        raise InputError("--language-model goes with --method blend.")
    return textbook_model() if method == "textbook" else EssayDetector(adapt)


def make_submission(
    model: Any = None,
    *,
    data: str | Path | None = None,
    test: str | Path | None = None,
    extra: Sequence[str | Path] = (),
    find_extra: bool = True,
    out: str | Path = "submission.csv",
) -> pd.DataFrame:
    """Train a model (an `EssayDetector` by default), and write each test essay's rank to `out`."""
    folder, own = paths.data_folder(data), paths.own_folder()
    has_real = paths.extra_essay_files(own) or paths.COMPETITION.find(own, "test_essays.csv")
    if (test or has_real) and paths.is_sample(folder) and not paths.named_folder(data):
        raise InputError(
            f"The sample cannot stand in beside real essays, and {own} has no train_essays.csv. "
            "Get it with `wordodds download`, or name its folder with --data."
        )
    named = [Path(file) for file in [test, *extra] if file]
    check_csv_output(Path(out), *paths.essay_files(folder), *named)

    model = EssayDetector() if model is None else model
    with narrating():
        batch = load_test_essays(folder, test)
        essays = load_training_essays(folder, extra, find_extra)
        model.fit(essays["text"], essays["generated"])
        del essays
        scores = scores_of(model, batch["text"], batch["prompt"])
    submission = pd.DataFrame({"id": batch["id"], "generated": ranks(scores)})
    with replacing(out) as draft:
        submission.to_csv(draft, index=False, lineterminator="\n", compression=None)

    name = repr(model) if isinstance(model, BaseEstimator) else type(model).__name__
    say(f"Wrote {len(batch):,} rows to {Path(out).resolve()}, ranked by {shorten(name, 120)}.")
    if len(scores) > 1 and scores.min() == scores.max():
        say("Every essay got the same score, so the file ranks nothing.")
    return submission
