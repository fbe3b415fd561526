"""How good the classifier's answers are, beside a linear SVM."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.measure import header, row
from wordodds import TextClassifier
from wordodds.core import paths
from wordodds.core.columns import read_labelled


def labelled_table(path: Path, **columns: list[str]) -> pd.DataFrame:
    rows = read_labelled(path, **columns)
    return pd.DataFrame({"text": rows.texts, "label": rows.labels}, dtype=object)


def split(table: pd.DataFrame) -> list[pd.DataFrame]:
    return train_test_split(table, test_size=0.2, stratify=table["label"], random_state=42)


def classifier(data: Path, folder: Path, scratch: Path) -> None:
    """News on a stratified 80/20 split; the others without repeats, on five stratified folds."""
    news = labelled_table(paths.NEWS.require(data))
    jobs = {"news": (news, PredefinedSplit(np.where(news.index.isin(split(news)[1].index), 0, -1)))}
    others = [*data.glob("rt-polarity/*.csv"), *sorted(folder.parent.glob("sets/*.csv"))]
    for name, file in {"SMS": paths.SMS.require(data), **{f.stem: f for f in others}}.items():
        table = labelled_table(file).drop_duplicates("text")
        jobs[name] = table, StratifiedKFold(5, shuffle=True, random_state=42)

    header("Job", "Accuracy", "SVM's accuracy", "Macro-F1", "F1, rarest class", "Calibration error")
    for name, (table, folds) in jobs.items():
        texts, y = table["text"].to_numpy(), pd.factorize(table["label"])[0]
        parts = []
        for known, held in folds.split(texts, y):
            ours = (
                TextClassifier().fit(texts[known], y[known]).predict_with_probability(texts[held])
            )
            svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC())
            parts.append((y[held], *ours, svm.fit(texts[known], y[known]).predict(texts[held])))
        truth, answers, sure, theirs = map(np.concatenate, zip(*parts, strict=True))
        gaps = np.bincount((sure * 10).astype(int).clip(max=9), sure - (answers == truth))
        f1 = f1_score(truth, answers, average=None)
        figures = f1.mean(), f1[np.bincount(truth).argmin()], np.abs(gaps).sum() / len(truth)
        accuracies = (f"{np.mean(given == truth):.1%}" for given in (answers, theirs))
        row(name, *accuracies, *(f"{figure:.3f}" for figure in figures))
