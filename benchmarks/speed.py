"""How fast it is, as ratios to peers that do the same work in the same run."""

import string
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from benchmarks.classifier import labelled_table, split
from benchmarks.detector import HOME
from benchmarks.measure import PEER, SCRIPT, WORDODDS, Cost, header, row, run
from wordodds import Vectorizer
from wordodds.core import paths
from wordodds.core.essays import load_training_essays
from wordodds.core.table import read_table
from wordodds.core.text import STOP_WORDS
from wordodds.core.validation import sweep_min_occurrence

CYRILLIC = str.maketrans(string.ascii_lowercase, "абцдефгхийклмнопщрстувшжыз")
COUNTS = {
    "words": {},
    "word 1-2-grams": {"ngram_range": (1, 2)},
    "character 3-5-grams": {"analyzer": "char", "ngram_range": (3, 5)},
}


def timed(work: Callable, *arguments: object) -> tuple[float, object]:
    """The best of three runs, or of fewer if they are slow, and the result."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 10:
        result, start = None, time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times), result


def vectorizer(data: Path, folder: Path, scratch: Path) -> None:
    """Warm, against CountVectorizer, after checking that the counts are the same."""
    essays = [t for f in paths.extra_essay_files(data) for t in read_table(f)["text"].tolist()]
    corpora = {
        "essays": essays,
        "headlines": read_table(paths.NEWS.require(data))["headline"].tolist(),
        "essays in Cyrillic letters": [text.translate(CYRILLIC) for text in essays[::3]],
    }
    header("Texts", "Counts", "Ours", "CountVectorizer", "Ratio", "Ratio for `transform`")
    for name, texts in corpora.items():
        for counted, settings in COUNTS.items():
            models = Vectorizer(**settings), CountVectorizer(**settings)
            (ours, a), (theirs, b) = (timed(model.fit_transform, texts) for model in models)
            assert (a != b).nnz == 0
            again = [timed(model.transform, texts)[0] for model in models]
            row(
                f"{len(texts):,} {name}, {sum(len(t.encode()) for t in texts) / 1e6:.0f} MB",
                *(counted, f"{ours:.2f} s", f"{theirs:.1f} s"),
                *(f"{theirs / ours:.0f}x", f"{again[1] / again[0]:.0f}x"),
            )


class MinOccurrence(TransformerMixin, BaseEstimator):
    """CountVectorizer's own min_df counts texts and not occurrences."""

    def __init__(self, value: int = 1) -> None:
        self.value = value

    def fit(self, counts: np.ndarray, y: object = None) -> "MinOccurrence":
        self.kept_ = np.ravel(counts.sum(axis=0)) >= self.value
        return self

    def transform(self, counts: np.ndarray) -> np.ndarray:
        return counts[:, self.kept_]


def sweep(data: Path, folder: Path, scratch: Path) -> None:
    """Nine values of min_occurrence on five folds, from raw text."""
    essays, values = load_training_essays(data), [2, 5, 10, 15, 20, 30, 40, 50, 100]
    texts, labels = essays["text"].tolist(), essays["generated"]
    ours, table = timed(sweep_min_occurrence, texts, labels, values)
    words = CountVectorizer(token_pattern=r"[^\W\d_]+", stop_words=list(STOP_WORDS))
    search = GridSearchCV(
        make_pipeline(words, MinOccurrence(), MultinomialNB()),
        {"minoccurrence__value": values},
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
        n_jobs=-1,
        refit=False,
    )
    theirs, _ = timed(search.fit, texts, labels)
    accuracy = table.groupby("min_occurrence")["accuracy"].mean()
    assert np.allclose(accuracy, search.cv_results_["mean_test_score"], atol=1e-4)
    header("Ours, warm", "GridSearchCV", "Ratio")
    row(f"{ours:.2f} s", f"{theirs:.0f} s", f"{theirs / ours:.0f}x")


def commands(data: Path, folder: Path, scratch: Path) -> None:
    """Whole processes, each the median of three. Cold includes compiling; warm has the cache."""
    out, model = scratch / "out.csv", scratch / "model"

    def median(*steps: list, cache: str = "") -> Cost:
        return sorted(run(*steps, cache=scratch / cache.format(n)) for n in range(3))[1]

    def ours(work: str, *steps: list) -> tuple[Cost, Cost]:
        return median(*steps, cache=work + "{}"), median(*steps, cache=work + "0")

    def compare(work: str, costs: tuple[Cost, Cost], peer: str, cost: Cost) -> None:
        row(work, *costs, peer, cost, " / ".join(f"{cost[0] / own[0]:.1f}x" for own in costs))

    def right(test: pd.DataFrame) -> str:
        return f"{np.mean(pd.read_csv(out)['label'].to_numpy() == test['label']):.1%} right"

    header("Work", "Ours, cold", "Ours, warm", "Peer", "Peer's cost", "Ratio, cold / warm")
    training = [paths.COMPETITION.require(data), *paths.extra_essay_files(data)]
    dummy = paths.COMPETITION.require(data, "test_essays.csv")
    for work, test, peer in [
        (f"Submission, {HOME}", folder / HOME / "test_essays.csv", "public_recipe"),
        ("Submission, 3-row test", dummy, "naive_bayes"),
    ]:
        costs = ours(work, [*SCRIPT, "--data", data, "--test", test, "--out", out])
        compare(work, costs, peer, median([*PEER, "essays", peer, out, test, *training]))

    files = scratch / "train.csv", scratch / "test.csv"
    for job, dataset in ("news", paths.NEWS), ("SMS", paths.SMS):
        train, test = split(labelled_table(dataset.require(data)))
        for table, file in zip((train, test), files, strict=True):
            table.to_csv(file, index=False)
        steps = ["train", files[0], "--out", model], ["predict", model, files[1], "--out", out]
        costs = ours(job, *([*WORDODDS, *step] for step in steps))
        work = f"`train` + `predict`, {job} ({right(test)})"
        saved = scratch / "pickle"
        steps = ["sklearn_train", files[0], saved], ["sklearn_predict", saved, files[1], out]
        cost = median(*([*PEER, *step] for step in steps))
        compare(work, costs, f"scikit-learn ({right(test)})", cost)
        cost = median([*PEER, "fasttext_labels", *files, out])
        compare(work, costs, f"fastText ({right(test)})", cost)
    for work, step in (
        ("`explain`, one sentence", ["explain", model, "Call now"]),
        ("`--help`", ["--help"]),
    ):
        row(work, *ours(work, [*WORDODDS, *step]), "", "", "")


def spliced(texts: list[str], times: int) -> list[str]:
    """More texts with no repeats: the first half of each joined to the second half of another."""
    others = np.random.default_rng(0).integers(len(texts), size=(times - 1, len(texts)))
    pairs = ((text, texts[i]) for draw in others for text, i in zip(texts, draw, strict=True))
    return texts + [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in pairs]


def scale(data: Path, folder: Path, scratch: Path) -> None:
    """Each command, warm, on a usual input and on a larger one made from it."""
    file, model, out = scratch / "input.csv", scratch / "model", scratch / "out.csv"
    test = folder / HOME / "test_essays.csv"
    submit = [*WORDODDS, "submission", "--data", data, "--out", out]

    def write(table: pd.DataFrame, times: int) -> str:
        larger = pd.concat([table] * times).assign(text=spliced(table["text"].tolist(), times))
        larger.assign(id=range(len(larger))).to_csv(file, index=False)
        return f"{len(larger):,} rows, {file.stat().st_size / 1e6:.0f} MB"

    run(submit)  # compiles
    header("Command", "Input", "Time, memory")
    for times in 1, 10:
        size = write(read_table(test), times)
        row("`submission`, test essays", size, run([*submit, "--test", file]))
    write(read_table(test), 2)
    larger_test = file.rename(scratch / "test.csv")
    essays = load_training_essays(data)
    for times in 1, 3, 10:
        size = write(essays, times)
        cost = run([*submit, "--no-extra", "--extra", file, "--test", larger_test])
        row("`submission`, training essays (twice the test essays)", size, cost)
    for times in 1, 10:
        size = write(labelled_table(paths.NEWS.require(data)), times)
        row("`train`, news", size, run([*WORDODDS, "train", file, "--out", model]))
        row("`predict`, news", size, run([*WORDODDS, "predict", model, file, "--out", out]))
        row("`evaluate`, news", size, run([*WORDODDS, "evaluate", file]))
    size = write(labelled_table(paths.NEWS.require(data), text=["headline"]), 10)
    row("`train`, bare headlines", size, run([*WORDODDS, "train", file, "--out", model]))
