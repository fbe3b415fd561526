"""How well `TextClassifier` does on texts that it has not seen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GroupKFold

from wordodds._reading.delimited import simplified
from wordodds._support.report import progress
from wordodds.apps.classifier.model import TextClassifier
from wordodds.core.errors import InputError


def evaluate_classifier(
    texts: Sequence[str], labels: Sequence[str], folds: int = 5, groups: Sequence[str] | None = None
) -> dict[str, Any]:
    """Predict each row by a model that saw neither its text nor its group, and sum up."""
    classes, names = pd.factorize(np.array(labels, object), sort=True)
    same_text = pd.factorize(np.array(list(map(simplified, texts)), object))[0]
    if len(names) < 2:
        raise InputError("Evaluating needs two classes or more, and found only one class.")
    fold_of = assign_folds(classes, same_text, folds, groups)
    column, predicted = np.array(texts, object), np.empty_like(classes)
    for number in progress(range(fold_of.max() + 1), "Folds"):
        test = fold_of == number
        train = ~np.isin(same_text, same_text[test])  # a text may recur in several groups
        if len(set(classes[train])) > 1:
            model = TextClassifier().fit(column[train], classes[train])
            predicted[test] = model.predict(column[test])
        elif train.any():
            predicted[test] = classes[train][0]
        else:
            raise InputError("Every group holds the same texts, so none is left to learn from.")

    precision, recall, f1, rows = precision_recall_fscore_support(
        classes, predicted, average=None, zero_division=0
    )
    table = pd.DataFrame({"precision": precision, "recall": recall, "f1": f1, "rows": rows}, names)
    return {
        "rows": len(classes),
        "folds": int(fold_of.max() + 1),
        "accuracy": float(np.mean(predicted == classes)),
        "macro_f1": float(f1.mean()),
        "majority_label": names[rows.argmax()],
        "majority_baseline": float(rows.max() / len(classes)),
        "classes": table.to_dict("index"),
    }


def assign_folds(
    classes: np.ndarray, same_text: np.ndarray, folds: int, groups: Sequence[str] | None
) -> np.ndarray:
    """Each row's fold. Repeats, or else groups, stay together; there are no empty folds."""
    units = same_text if groups is None else pd.factorize(np.array(groups, object))[0]
    if folds < 2 or units.max() < 1:
        what = "different texts" if groups is None else "groups"
        raise InputError(f"Cross-validation needs at least 2 folds and 2 {what}.")
    fold_of = np.empty_like(units)
    if groups is not None:
        splits = GroupKFold(min(folds, units.max() + 1)).split(units, groups=units)
        for number, (_, test) in enumerate(splits):
            fold_of[test] = number
        return fold_of
    # Deal the texts out like cards, class by class. StratifiedKFold refuses tiny classes.
    first_rows = np.unique(units, return_index=True)[1]
    shuffle = np.random.default_rng(0).permutation(len(first_rows))
    return np.argsort(np.lexsort((shuffle, classes[first_rows])))[units] % folds
