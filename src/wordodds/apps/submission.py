"""From essays to submission.csv: train, score, check, write."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from wordodds._support.files import check_csv_output, replacing
from wordodds._support.report import narrating, say, working
from wordodds.apps.detector.model import EssayDetector
from wordodds.apps.language_model import SecondOpinion
from wordodds.apps.language_model.detector import DEFAULT_MODEL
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
    """The model of a `--method`."""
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
    """Train a model (an `EssayDetector` by default), score the test essays and write `out`."""
    folder = paths.data_folder(data)
    if paths.is_sample(folder) and not paths.named_folder(data):
        _refuse_a_real_submission(test)
    named = [Path(file) for file in [test, *extra] if file]
    check_csv_output(Path(out), *paths.essay_files(folder), *named)
    batch = load_test_essays(folder, test)
    with narrating():
        essays = load_training_essays(folder, extra, find_extra)
    model = EssayDetector() if model is None else model
    with working(f"Training on {len(essays):,} essays"):
        model.fit(essays["text"], essays["generated"])
    del essays
    return write_submission(batch["id"], score_essays(model, batch), out, _name_of(model))


def _name_of(model: Any) -> str:
    """As it would be typed, if it can say so."""
    name = repr(model) if isinstance(model, BaseEstimator) else type(model).__name__
    return shorten(name, 120, placeholder=" ...")


def _refuse_a_real_submission(test: str | Path | None) -> None:
    """Whoever has real essays wants a real model, which the sample cannot give."""
    own = paths.own_folder()
    if test or paths.extra_essay_files(own) or paths.COMPETITION.find(own, "test_essays.csv"):
        raise InputError(
            f"The sample cannot stand in beside real essays, and {own} has no train_essays.csv. "
            "Get it with `wordodds download`, or name its folder with --data."
        )


def score_essays(model: Any, batch: pd.DataFrame) -> np.ndarray:
    """A fitted model's score for each essay: the higher, the more like an LLM's."""
    with narrating():
        return scores_of(model, batch["text"], batch.get("prompt"))


def write_submission(
    ids: Sequence[str], scores: ArrayLike, out: str | Path = "submission.csv", by: str = "a model"
) -> pd.DataFrame:
    """Write each score's rank, between 0 and 1, and check the file before it replaces `out`."""
    ids, scores = list(ids), np.asarray(scores, float)
    if scores.shape != (len(ids),) or not np.isfinite(scores).all():
        raise InputError(f"The model must give one finite score to each of {len(ids):,} essays.")
    submission = pd.DataFrame({"id": ids, "generated": ranks(scores)})
    with replacing(out) as draft:
        submission.to_csv(draft, index=False, lineterminator="\n", compression=None)
        check_submission(draft, ids)
    say(f"Wrote {len(ids):,} rows to {Path(out).resolve()}, ranked by {by}.")
    if len(ids) > 1 and scores.min() == scores.max():
        say("Every essay got the same score, so the file ranks nothing.")
    return submission


def check_submission(path: str | Path, ids: Sequence[str]) -> None:
    """Read a file back as Kaggle would: every test id once, in order, with a score in [0, 1]."""
    written = pd.read_csv(path, dtype=str, keep_default_na=False, compression=None)
    if list(written.columns) != ["id", "generated"]:
        raise InputError("A submission's columns must be id and generated.")
    if written["id"].tolist() != list(ids) or not written["id"].is_unique:
        raise InputError("A submission must hold every test id once, in order.")
    if not pd.to_numeric(written["generated"], errors="coerce").between(0, 1).all():
        raise InputError("A submission's scores must be numbers from 0 to 1.")
