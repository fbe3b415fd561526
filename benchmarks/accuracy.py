"""How good the answers are: the detector on the tracks, and the classifier on news and spam."""

import zlib
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split

from benchmarks.measure import PEER, SCRIPT, header, row, run
from wordodds import EssayDetector, TextClassifier
from wordodds.apps.detector import adaptation
from wordodds.apps.detector.topics import Topics
from wordodds.core import paths
from wordodds.core.columns import read_labelled
from wordodds.core.essays import load_test_essays, load_training_essays

PEERS = {
    "scikit-learn Naive Bayes": "naive_bayes",
    "fastText": "fasttext_essays",
    "public recipe": "public_recipe",
}


def cases(folder: Path) -> list[tuple[str, Path, bool]]:
    """Each track with the extra essays, then the first one without them."""
    found = [
        (path.parent.name, path.parent, True) for path in sorted(folder.glob("*/solution.csv"))
    ]
    return [*found, (f"{found[0][0]}, no extra", found[0][1], False)]


def with_truth(table: pd.DataFrame, track: Path) -> pd.DataFrame:
    return table.astype({"id": str}).merge(pd.read_csv(track / "solution.csv", dtype={"id": str}))


def read_track(track: Path) -> pd.DataFrame:
    return with_truth(load_test_essays(track, track / "test_essays.csv"), track)


def tracks(data: Path, folder: Path, scratch: Path) -> None:
    """Whole processes from the files to a submission. Ours compile their loops every time."""
    out = scratch / "submission.csv"
    header(
        "Track", "Model", "AUC (95% interval)", "Caught at 1%", "Time, memory", "AUC by generator"
    )
    for name, track, extra in cases(folder):
        test = track / "test_essays.csv"
        training = [paths.COMPETITION.require(data), *(paths.extra_essay_files(data) * extra)]
        ours = [
            *SCRIPT,
            "--data",
            data,
            "--test",
            test,
            "--out",
            out,
            *["--no-extra"] * (not extra),
        ]
        commands = {"EssayDetector": ours, "textbook": [*ours, "--method", "textbook"]}
        commands |= {k: [*PEER, "essays", v, out, test, *training] for k, v in PEERS.items()}
        for model, command in commands.items():
            cost = run(command, cache=scratch / name / model)
            written = pd.read_csv(out, dtype={"id": str}).rename(columns={"generated": "score"})
            scored = with_truth(written, track)
            human = scored["generated"] == 0
            draws = (scored.sample(frac=1, replace=True, random_state=seed) for seed in range(300))
            low, high = np.quantile(list(map(auc, draws)), [0.025, 0.975])
            caught = (scored["score"][~human] > scored["score"][human].quantile(0.99)).mean()
            each = (
                f"{generator} {auc(scored[human | (scored['generator'] == generator)]):.3f}"
                for generator in sorted(set(scored["generator"][~human]))
            )
            interval = f"{auc(scored):.4f} ({low:.3f} to {high:.3f})"
            row(name, model, interval, f"{caught:.1%}", cost, ", ".join(each))


def auc(scored: pd.DataFrame) -> float:
    return roc_auc_score(scored["generated"], scored["score"])


def draws(pool: pd.DataFrame, size: int, share: float) -> list[pd.DataFrame]:
    """Ten batches with the given share of generated essays, smaller if the pool runs short."""
    human, generated = (pool[pool["generated"] == label] for label in (0, 1))
    size = int(min(size, len(human) / (1 - share), len(generated) / share))
    wanted = [(human, size - round(size * share)), (generated, round(size * share))]
    return [pd.concat(of.sample(n, random_state=seed) for of, n in wanted) for seed in range(10)]


def scored_by(model: EssayDetector, batch: pd.DataFrame) -> pd.DataFrame:
    return batch.assign(score=model.decision_function(batch["text"], batch["prompt"]))


def fitted(data: Path, extra: bool) -> EssayDetector:
    essays = load_training_essays(data, find_extra=extra)
    return EssayDetector().fit(essays["text"], essays["generated"])


def ablation(data: Path, folder: Path, scratch: Path) -> None:
    """The detector less one part at a time. The last two columns are uneven batches of 500."""
    models = {extra: fitted(data, extra) for extra in (True, False)}
    tests = {name: (extra, [read_track(track)]) for name, track, extra in cases(folder)}
    pool = read_track(cases(folder)[0][1])
    tests |= {"2% generated": (True, draws(pool, 500, 0.02))}
    tests |= {"2%, no extra": (False, draws(pool, 500, 0.02))}
    changes = {
        "EssayDetector": nullcontext(),
        "less the prompt hint": patch.object(
            Topics, "__init__", lambda self, of: setattr(self, "prompt_of", dict.fromkeys(of, ""))
        ),
        "less centring by topic": patch.object(
            Topics, "centre", lambda _, values, among: values - values[among].mean()
        ),
        "less the estimated mix (top 20%)": patch.object(
            adaptation, "upper_group", lambda scores: scores > np.quantile(scores, 0.8)
        ),
        "less the caution on small classes": patch.object(adaptation, "HALF_TRUST", 1e-3),
        "less the imitators": patch.object(adaptation, "lift_imitators", lambda _, s, *rest: s),
        "less all adapting": patch.object(adaptation, "HALF_TRUST", np.inf),
    }
    header("Model", *tests)
    for name, change in changes.items():
        with change:
            results = ([auc(scored_by(models[e], b)) for b in bs] for e, bs in tests.values())
            row(name, *(f"{np.mean(result):.3f}" for result in results))

    # The model was chosen without the labels of this third. The noisy track is the same essays
    # under other ids, so its ids do not tell which of them were set aside.
    print()
    header("Track", "AUC, two thirds used to choose", "AUC, third set aside")
    for name, track, extra in (case for case in cases(folder) if case[0] != "noisy"):
        scored = scored_by(models[extra], read_track(track))
        aside = scored["id"].map(lambda text: zlib.crc32(text.encode()) % 3 == 0)
        row(name, f"{auc(scored[~aside]):.4f}", f"{auc(scored[aside]):.4f}")


def mixes(data: Path, folder: Path, scratch: Path) -> None:
    """What adapting adds to the AUC on uneven batches, as a mean over ten draws."""
    shares = 0.02, 0.1, 0.5, 0.9
    header("Track", "Batch", *(f"{share:.0%} generated" for share in shares))
    for name, track, extra in cases(folder):
        model, pool = fitted(data, extra), read_track(track)
        for size in 50, 150, 500, 2000:
            gains = [
                np.mean([
                    auc(scored_by(model.set_params(adapt=True), batch))
                    - auc(scored_by(model.set_params(adapt=False), batch))
                    for batch in draws(pool, size, share)
                ])
                for share in shares
            ]  # fmt: skip
            row(name, size, *(f"{gain:+.3f}" for gain in gains))


def labelled_table(path: Path) -> pd.DataFrame:
    rows = read_labelled(path)
    return pd.DataFrame({"text": rows.texts, "label": rows.labels}, dtype=object)


def split(table: pd.DataFrame) -> list[pd.DataFrame]:
    return train_test_split(table, test_size=0.2, stratify=table["label"], random_state=42)


def classifier(data: Path, folder: Path, scratch: Path) -> None:
    """News on a stratified 80/20 split; SMS without repeats, on five stratified folds."""
    header("Job", "Accuracy", "Macro-F1", "F1 of the rarest class", "Calibration error")
    train, test = split(labelled_table(paths.NEWS.require(data)))
    news = TextClassifier().fit(train["text"], train["label"]).predict_proba(test["text"])
    sms = labelled_table(paths.SMS.require(data)).drop_duplicates("text")
    folds = StratifiedKFold(5, shuffle=True, random_state=42)
    spam = cross_val_predict(
        TextClassifier(), sms["text"], sms["label"], cv=folds, method="predict_proba"
    )
    for job, labels, probabilities in ("news", test["label"], news), ("SMS", sms["label"], spam):
        truth = np.unique(labels, return_inverse=True)[1]
        answers, sure = probabilities.argmax(axis=1), probabilities.max(axis=1)
        gaps = np.bincount((sure * 10).astype(int).clip(max=9), sure - (answers == truth))
        f1 = f1_score(truth, answers, average=None)
        figures = f1.mean(), f1[np.bincount(truth).argmin()], np.abs(gaps).sum() / len(truth)
        row(job, f"{np.mean(answers == truth):.1%}", *(f"{figure:.3f}" for figure in figures))
