"""Which model is better on prompts and generators that it has never met?"""

import time
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from wordodds._support.labels import zeros_and_ones
from wordodds._support.report import progress, say
from wordodds.apps.ranking import scores_of
from wordodds.core import validation
from wordodds.core.errors import InputError
from wordodds.core.validation import Folds, has_enough


def compare(models: Mapping[str, Any], essays: pd.DataFrame) -> pd.DataFrame:
    """One row for each model, best first: `auc`, `worst_auc` and `seconds` over `unseen_folds`.

    models: a name -> any scikit-learn model that takes texts. Only copies of it are fitted.
    essays: the columns of `load_training_essays`. `prompt` and `source` may be missing.
    """
    if not isinstance(models, Mapping) or not models:
        raise InputError('compare takes named models, as in compare({"mine": model}, essays).')
    essays = _complete(essays)
    splits = list(unseen_folds(essays).split(essays))
    trials = []
    for name, (training, held) in progress(list(product(models, splits)), "Comparing"):
        known, batch = essays.iloc[training], essays.iloc[held]
        start = time.perf_counter()
        model = clone(models[name]).fit(known["text"], known["generated"])
        scores = scores_of(model, batch["text"], batch["prompt"])
        seconds = time.perf_counter() - start
        trials.append((name, roc_auc_score(batch["generated"], scores), seconds))
    by_model = pd.DataFrame(trials, columns=["model", "auc", "seconds"]).groupby(
        "model", sort=False
    )
    table = by_model.agg(auc=("auc", "mean"), worst_auc=("auc", "min"), seconds=("seconds", "sum"))
    return table.sort_values("auc", ascending=False, kind="stable")


def unseen_folds(essays: pd.DataFrame) -> Folds:
    """Hold out half of the prompts and half of the generators at once, in all four pairings.

    Training sees neither. The test is those generators' essays on those prompts, beside the human
    ones. Where the data allows only an easier test, this says so and gives that.
    """
    essays = _complete(essays)
    y = essays["generated"].to_numpy()
    generators = essays["source"].map(validation.generator_of).where(y == 1, "")
    if folds := _crossed(y, essays["prompt"], generators):
        return folds
    easier = "so this is an easier test than the hidden one"
    if folds := validation.prompt_folds(y, essays["prompt"]):
        say(f"Holding out prompts but not generators, which are too few, {easier}.")
    elif folds := validation.generator_folds(y, essays["source"]):
        say(f"Holding out generators but not prompts, which are too few, {easier}.")
    else:
        say(f"Random folds: too few essays name a prompt or a generator, {easier}.")
        folds = validation.random_folds(y)
    return folds


def _crossed(y: np.ndarray, prompts: pd.Series, generators: pd.Series) -> Folds:
    held, unused = {}, {}
    for prompt_half, generator_half in product((1, 2), repeat=2):
        new_prompt = _in_half(prompts, prompt_half)
        new_generator = _in_half(generators, generator_half)
        test = new_prompt & ((y == 0) | new_generator)
        # An essay with no prompt named might be on a held-out one.
        training = ~new_prompt & ~new_generator & (prompts != "").to_numpy()
        if has_enough(y[test]) and has_enough(y[training]):
            name = f"prompts {prompt_half}, generators {generator_half}"
            held[name], unused[name] = np.flatnonzero(test), np.flatnonzero(~test & ~training)
    return Folds(held, unused)


def _in_half(groups: pd.Series, half: int) -> np.ndarray:
    """Deal the groups out like cards, largest first, so that the halves are about equal."""
    sizes = groups[groups != ""].value_counts().sort_index()
    names = sizes.sort_values(ascending=False, kind="stable").index
    return groups.isin(names[half - 1 :: 2]).to_numpy()


def _complete(essays: pd.DataFrame) -> pd.DataFrame:
    if not {"text", "generated"} <= set(getattr(essays, "columns", [])):
        raise InputError(
            "The essays need the columns text and generated: see load_training_essays."
        )
    hints = essays.reindex(columns=["prompt", "source"]).astype(object).fillna("").astype(str)
    generated = zeros_and_ones(essays["generated"])
    return hints.assign(text=essays["text"].to_numpy(object), generated=generated)
