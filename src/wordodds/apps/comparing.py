"""Which model is better on prompts and generators that it has never met?"""

import time
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pandas import DataFrame
from sklearn.metrics import roc_auc_score

from wordodds._support.checks import zeros_and_ones
from wordodds._support.report import progress, say
from wordodds.apps.ranking import fitted_copy, scores_of
from wordodds.core import validation
from wordodds.core.errors import InputError
from wordodds.core.probabilities import sum_by_class
from wordodds.core.text import to_competition_alphabet
from wordodds.core.validation import Folds, has_enough

ABOUT = ["fold", "generated", "prompt", "source"]  # the columns that are not a model's scores
DRAWS = 500
DOUBT = 0.01  # a real lead vanishes in fewer of the draws; strict, as there are few generators


def compare(models: Mapping, essays: DataFrame, test: DataFrame | None = None) -> DataFrame:
    """The `standings` of `held_out_scores`, with the `seconds` that each model took."""
    scores = held_out_scores(models, essays, test)
    table = standings(scores)
    table.insert(2, "seconds", pd.Series(scores.attrs["seconds"]))
    return table


def held_out_scores(models: Mapping, essays: DataFrame, test: DataFrame | None = None) -> DataFrame:
    """A row for each held-out essay of each fold: the columns ABOUT, and each model's score.

    models: a name -> anything with `fit` and a way to score texts. Only copies of it are fitted.
    essays: the columns of `load_training_essays`. `prompt` and `source` may be missing.
    test: labelled essays to score in place of `unseen_folds`, after training on all the others.
    """
    if not isinstance(models, Mapping) or not models or set(models) & set(ABOUT):
        raise InputError(f'Give named models, as in {{"mine": model}}, but not named {ABOUT}.')
    trials = _trials(_complete(essays), test)
    table = pd.concat(batch.assign(fold=fold)[ABOUT] for fold, (_, batch) in trials.items())
    table.attrs["seconds"] = {}
    for name, model in progress(models.items(), "Comparing"):
        start = time.perf_counter()
        parts = []
        for known, batch in trials.values():
            fitted = fitted_copy(model, known["text"], known["generated"])
            parts.append(scores_of(fitted, batch["text"], batch["prompt"], name))
        table[name] = np.concatenate(parts)
        table.attrs["seconds"][name] = time.perf_counter() - start
    return table


def _trials(essays: DataFrame, test: DataFrame | None) -> dict[str, tuple]:
    """For each fold, the essays to train on and those to score."""
    if test is None:
        folds = unseen_folds(essays)
        splits = zip(folds, folds.split(essays), strict=True)
        return {fold: (essays.iloc[known], essays.iloc[held]) for fold, (known, held) in splits}
    test = _complete(test)
    known, unknown = (table["text"].map(to_competition_alphabet) for table in (essays, test))
    if (leaked := known.isin(unknown)).any():
        say(f"Not training on {leaked.sum():,} essay(s) that are in the test too.")
    return {"test": (essays[~leaked], test.assign(text=unknown))}


def standings(scores: DataFrame) -> DataFrame:
    """One row for each model, best first: `auc`, `worst_auc`, and is it `close` to the best?"""
    aucs = DataFrame(
        {name: roc_auc_score(fold["generated"], fold[name]) for name in scores.columns.drop(ABOUT)}
        for _, fold in scores.groupby("fold")
    )
    table = DataFrame({"auc": aucs.mean(), "worst_auc": aucs.min()}).rename_axis("model")
    table = table.sort_values("auc", ascending=False, kind="stable")
    draws = redrawn_aucs(scores)
    table["close"] = draws.sub(draws[table.index[0]], axis=0).quantile(1 - DOUBT) >= 0
    return table


def redrawn_aucs(scores: DataFrame) -> DataFrame:
    """Each model's mean AUC, had the prompts and the generators been met in other proportions.

    A row is one draw of a random weight for each prompt, generator and essay (a Bayesian
    bootstrap). All models get the same weights, so their differences are paired.
    """
    random = np.random.default_rng(0)

    def weights_by(groups: Any) -> np.ndarray:
        numbers, names = pd.factorize(groups)
        drawn = random.standard_exponential((len(names), DRAWS), np.float32)
        drawn[names == ""] = 1  # essays with no name are no one group
        return drawn[numbers]

    weights = weights_by(scores["prompt"]) * weights_by(_generators(scores))
    weights *= random.standard_exponential(weights.shape, np.float32)
    y, folds = scores["generated"].to_numpy(), scores.groupby("fold").indices.values()
    aucs = {}
    for name in scores.columns.drop(ABOUT):
        own = scores[name].to_numpy()
        aucs[name] = np.mean([weighted_auc(y[rows], own[rows], weights[rows]) for rows in folds], 0)
    return DataFrame(aucs)


def weighted_auc(y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`roc_auc_score` for each column of `weights`, at the cost of one sort."""
    values, places = np.unique(scores, return_inverse=True)
    human, llm = (sum_by_class(weights[y == c], places[y == c], len(values)) for c in (0, 1))
    humans_below = human.cumsum(axis=0) - human / 2
    return (llm * humans_below).sum(axis=0) / (llm.sum(axis=0) * human.sum(axis=0))


def _generators(essays: DataFrame) -> pd.Series:
    return essays["source"].map(validation.generator_of).where(essays["generated"] == 1, "")


def unseen_folds(essays: DataFrame) -> Folds:
    """Hold out half of the prompts and half of the generators at once, in all four pairings.

    Training sees neither. The test is those generators' essays on those prompts, beside the human
    ones. Where the data allows only an easier test, this says so and gives that.
    """
    essays = _complete(essays)
    y = essays["generated"].to_numpy()
    if folds := _crossed(y, essays["prompt"], _generators(essays)):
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


def _complete(essays: DataFrame) -> DataFrame:
    if not {"text", "generated"} <= set(getattr(essays, "columns", [])):
        raise InputError("The essays must be a table with the columns text and generated.")
    hints = essays.reindex(columns=["prompt", "source"]).astype(object).fillna("").astype(str)
    generated = zeros_and_ones(essays["generated"])
    return hints.assign(text=essays["text"].to_numpy(object), generated=generated)
