"""How well `TextClassifier` does on texts that it has not seen."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from wordodds._support.checks import label_key, simplified
from wordodds._support.files import check_csv_output, write_csv
from wordodds._support.report import printable, progress, say, tally
from wordodds.apps.classifier.commands.train import read_and_show
from wordodds.apps.classifier.model import TextClassifier
from wordodds.core.errors import InputError


def evaluate(
    file: Path, saved: Path | None, folds: int, as_json: bool, mistakes: Path | None, **reading: Any
) -> None:
    """Score a saved model, or else cross-validate. `reading` is for `read_labelled`."""
    if mistakes:
        check_csv_output(mistakes, file, saved or file)
    model = TextClassifier.load(saved) if saved else None
    remembered = model.text_columns_ if model else []
    rows = read_and_show(file, with_ids=bool(mistakes), remembered=remembered, **reading)
    if model:
        held_out = saved_answers(model, rows.texts, rows.labels)
    else:
        held_out = held_out_answers(rows.texts, rows.labels, folds, rows.groups)
    result = summarise(held_out)
    print(json.dumps(result) if as_json else _as_report(result))
    if mistakes:
        wrong = held_out.assign(id=rows.ids).query("label != predicted")
        wrong = wrong.sort_values("probability", ascending=False, kind="stable").round(6)
        columns = ["id", "label", "predicted", "probability", "text"]
        write_csv(mistakes, columns, wrong[columns].astype(str).to_numpy().tolist())


def saved_answers(model: TextClassifier, texts: list[str], labels: list[str]) -> pd.DataFrame:
    """Like `held_out_answers`, with the file's labels in the model's spelling."""
    known = {label_key(name): str(name) for name in model.classes_}
    spelling = {label: known.get(label_key(label), label) for label in set(labels)}
    unknown = Counter(label for label in labels if spelling[label] not in known.values())
    if unknown.total() == len(labels):
        raise InputError(f"The model knows none of these labels, only {list(known.values())[:10]}.")
    if unknown:
        say(f"The model never learnt these labels, so their rows count as wrong: {tally(unknown)}.")
    predicted, probability = model.predict_with_probability(texts)
    words = {"text": texts, "label": map(spelling.get, labels), "predicted": map(str, predicted)}
    return pd.DataFrame(words, dtype=object).assign(probability=probability, fold=0)


def held_out_answers(texts: list, labels: list, folds: int = 5, groups: Any = None) -> pd.DataFrame:
    """Predict each row by a model that saw neither its text nor its group."""
    classes, names = pd.factorize(np.array(labels, object), sort=True)
    same_text = pd.factorize(np.array(list(map(simplified, texts)), object))[0]
    if len(names) < 2:
        raise InputError("Evaluating needs two classes or more, and found only one class.")
    fold_of = assign_folds(classes, same_text, folds, groups)
    column = np.array(texts, object)
    predicted, probability = np.empty_like(classes), np.ones(len(classes))
    for number in progress(range(fold_of.max() + 1), "Folds"):
        test = fold_of == number
        train = ~np.isin(same_text, same_text[test])  # a text may recur in several groups
        if len(set(classes[train])) > 1:
            model = TextClassifier().fit(column[train], classes[train])
            predicted[test], probability[test] = model.predict_with_probability(column[test])
        elif train.any():
            predicted[test] = classes[train][0]
        else:
            raise InputError("Every group holds the same texts, so none is left to learn from.")
    words = {"text": column, "label": names[classes], "predicted": names[predicted]}
    return pd.DataFrame(words, dtype=object).assign(probability=probability, fold=fold_of)


def summarise(held_out: pd.DataFrame) -> dict[str, Any]:
    """What `evaluate --json` prints."""
    truth, names = pd.factorize(held_out["label"], sort=True)
    predicted = names.get_indexer(held_out["predicted"])
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, predicted, labels=range(len(names)), zero_division=0
    )
    rows = np.bincount(truth)
    table = pd.DataFrame({"precision": precision, "recall": recall, "f1": f1, "rows": rows}, names)
    auc, sure = None, held_out["probability"]
    if len(names) == 2 and (predicted >= 0).all():  # then one probability gives the other
        auc = float(roc_auc_score(truth, sure.where(predicted == 1, 1 - sure)))
    wrong = held_out[truth != predicted]
    confusions = Counter(zip(wrong["label"], wrong["predicted"], strict=True))
    return {
        "rows": len(truth),
        "folds": held_out["fold"].nunique(),
        "accuracy": float(np.mean(predicted == truth)),
        "macro_f1": float(f1.mean()),
        "roc_auc": auc,
        "majority_label": names[rows.argmax()],
        "majority_baseline": float(rows.max() / len(truth)),
        "classes": table.sort_values("f1", kind="stable").to_dict("index"),
        "confusions": [
            {"label": label, "predicted": answer, "rows": count}
            for (label, answer), count in confusions.most_common(5)
        ],
    }


def _as_report(result: dict[str, Any]) -> str:
    lines = [
        f"{result['rows']:,} rows" + (f", {result['folds']} folds" if result["folds"] > 1 else ""),
        f"Accuracy  {result['accuracy']:.1%}",
        "Baseline  {majority_baseline:.1%} (always answering {majority_label})".format(**result),
        f"Macro-F1  {result['macro_f1']:.3f}",
    ]
    if result["roc_auc"] is not None:
        lines.append(f"ROC AUC   {result['roc_auc']:.3f}")
    lines += ["", "precision  recall     F1      rows  class, worst first"]
    for name, row in result["classes"].items():
        lines.append("{precision:9.3f} {recall:7.3f} {f1:6.3f} {rows:9,}  ".format(**row) + name)
    if result["confusions"]:
        lines += ["", "The commonest confusions"]
    for confusion in result["confusions"]:
        lines.append("{rows:9,}  {label} taken for {predicted}".format(**confusion))
    return "\n".join(map(printable, lines))


def assign_folds(classes: np.ndarray, same_text: np.ndarray, folds: int, groups: Any) -> np.ndarray:
    """Each row's fold. Repeats, or else groups, stay together; there are no empty folds."""
    units = same_text if groups is None else pd.factorize(np.array(groups, object))[0]
    if folds < 2 or units.max() < 1:
        what = "different texts" if groups is None else "groups"
        raise InputError(f"Cross-validation needs at least 2 folds and 2 {what}.")
    first_rows, sizes = np.unique(units, return_index=True, return_counts=True)[1:]
    # Deal them out like cards: texts class by class, and groups from the largest down.
    order = classes[first_rows] if groups is None else -sizes
    shuffle = np.random.default_rng(0).permutation(len(first_rows))
    return np.argsort(np.lexsort((shuffle, order)))[units] % folds
