import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline

from wordodds.core.errors import InputError
from wordodds.core.validation import (
    Folds,
    cross_validate,
    generator_folds,
    prompt_folds,
    random_folds,
    sweep_min_occurrence,
)


class Frequent(TransformerMixin, BaseEstimator):
    """min_occurrence for scikit-learn, whose min_df counts texts and not occurrences."""

    def __init__(self, at_least=1):
        self.at_least = at_least

    def fit(self, X, y=None):
        self.kept_ = np.asarray(X.sum(axis=0)).ravel() >= self.at_least
        return self

    def transform(self, X):
        return X[:, self.kept_]


def corpus(seed, size=90):
    rng = np.random.default_rng(seed)
    words = np.array([f"q{a}{b}" for a in "abcdefghijklmno" for b in "abcdefghijklmno"])
    weights = rng.uniform(0.5, 1.5, (2, len(words))) / np.arange(1, len(words) + 1)
    y = (rng.random(size) < 0.35).astype(int)
    return [" ".join(rng.choice(words, 25, p=weights[c] / weights[c].sum())) for c in y], y


def grid_search(texts, y, values, cv, alpha=1.0):
    steps = [("count", CountVectorizer()), ("keep", Frequent()), ("nb", MultinomialNB(alpha=alpha))]
    scoring = {
        "accuracy": "accuracy",
        "auc": lambda m, X, y: roc_auc_score(y, np.diff(m.predict_log_proba(X))[:, 0]),
        "vocabulary": lambda m, X, y: m["keep"].kept_.sum(),
    }
    grid = {"keep__at_least": values}
    search = GridSearchCV(Pipeline(steps), grid, scoring=scoring, cv=cv, refit=False)
    results = search.fit(texts, y).cv_results_
    splits = range(search.n_splits_)
    return {name: np.ravel([results[f"split{i}_test_{name}"] for i in splits]) for name in scoring}


@pytest.mark.parametrize("seed", range(3))
def test_the_sweep_equals_a_grid_search_over_a_pipeline(seed):
    texts, y = corpus(seed)
    scores = sweep_min_occurrence(texts, y, [1, 3, 20])
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, expected in grid_search(texts, y, [1, 3, 20], cv).items():
        np.testing.assert_allclose(scores[name], expected, err_msg=name)


def test_held_out_prompts_and_alpha_equal_a_grid_search():
    texts, y = corpus(3, size=150)
    prompts = np.array(["buses", "cars", "votes"] * 50)
    cv = [(np.flatnonzero(prompts != p), np.flatnonzero(prompts == p)) for p in prompts[:3]]
    counts = CountVectorizer().fit_transform(texts)
    scores = cross_validate(counts, y, prompt_folds(y, prompts), [2], alpha=0.1)
    assert scores["fold"].tolist() == ["buses", "cars", "votes"]
    for name, expected in grid_search(texts, y, [2], cv, alpha=0.1).items():
        np.testing.assert_allclose(scores[name], expected, err_msg=name)


def test_a_value_that_empties_any_fold_is_skipped_with_a_word(capsys):
    texts = ["cars cars cars", "bus", "cars", "tram"]
    folds = {"first": np.array([0, 1]), "second": np.array([2, 3])}
    scores = sweep_min_occurrence(texts, [0, 1, 0, 1], [1, 3, 9], folds)
    assert scores["min_occurrence"].tolist() == [1, 1]
    assert "Skipped min_occurrence 3, 9" in "".join(capsys.readouterr())


def test_three_texts_of_a_class_make_three_folds(capsys):
    y = np.array([0] * 20 + [1] * 3)
    folds = random_folds(y)
    assert [y[held].sum() for held in folds.values()] == [1, 1, 1]
    assert sorted(np.concatenate(list(folds.values()))) == list(range(23))
    assert "3 folds" in "".join(capsys.readouterr())


def test_unnamed_and_one_sided_prompts_are_not_held_out():
    y = [0, 1] * 20 + [0] * 20
    assert list(prompt_folds(y, ["cars"] * 20 + [""] * 20 + ["votes"] * 20)) == ["cars"]
    assert prompt_folds(y, ["cars"] * 60) == {}


def test_a_generator_is_held_out_whole_and_alone():
    sources = np.array(["school"] * 200 + ["big"] * 30 + ["small"] * 15 + ["tiny"] * 3)
    y = (sources != "school").astype(int)
    folds = generator_folds(y, sources)
    assert list(folds) == ["big", "small"]
    for name, held in folds.items():
        assert held[y[held] == 1].tolist() == np.flatnonzero(sources == name).tolist()
        assert 25 < (y[held] == 0).sum() < 55
    assert generator_folds(y, ["one file"] * len(y)) == {}


@pytest.mark.parametrize(
    ("labels", "values", "folds", "message"),
    [
        (["a", "b", "a", "b"], [1], None, "0 and 1"),
        ([0, 0, 0, 0], [1], None, "0 and 1"),
        ([0, 0, 0, 1], [1], None, "two texts"),
        ([0, 1, 0, 1], [0], None, "1 or more"),
        ([0, 1, 0, 1], [50], None, "try lower values"),
        ([0, 1, 0, 1], [1], {}, "no folds"),
        ([0, 1, 0, 1], [1], {"odd": np.array([1, 3])}, "odd needs both classes"),
    ],
)
def test_bad_input_is_named(labels, values, folds, message):
    with pytest.raises(InputError, match=message):
        sweep_min_occurrence(["cars", "bus", "cars", "tram"], labels, values, folds)


def test_the_folds_serve_as_scikit_learns_cv():
    texts, y = corpus(3, size=150)
    held, unused = np.arange(40), np.arange(40, 70)
    counts = CountVectorizer().fit_transform(texts)
    for folds in prompt_folds(y, ["a", "b", "c"] * 50), Folds({"one": held}, {"one": unused}):
        expected = grid_search(texts, y, [2], folds)["auc"]
        np.testing.assert_allclose(cross_validate(counts, y, folds, [2])["auc"], expected)
    assert next(folds.split(texts))[0].tolist() == list(range(70, 150))


def test_uploads_of_one_model_are_one_generator():
    uploads = ["darragh_claude_v6", "darragh_claude_v7", "moth_v1", "moth_v2"]
    sources = np.repeat(["school", *uploads], [200, 15, 15, 15, 15])
    assert list(generator_folds((sources != "school").astype(int), sources)) == ["claude", "moth"]
