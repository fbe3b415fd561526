"""Comparing models, and blending them."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from wordodds import Blend, EssayDetector, TextClassifier, compare, held_out_scores
from wordodds.apps.comparing import standings, unseen_folds, weighted_auc
from wordodds.apps.ranking import scores_of
from wordodds.apps.submission import make_submission, textbook_model
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.essays import load_training_essays

SOURCES = ["school"] * 4 + ["darragh_claude_v6", "darragh_claude_v7", "moth", "radek"]


@pytest.fixture(scope="module")
def essays():
    """A word gives each source away. Only "thus" and "lol" carry over to another source."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"source": SOURCES * 60, "prompt": np.repeat(list("abcd"), 120)})
    table["generated"] = (table["source"] != "school").astype(int)
    habits = [
        rng.choice(["lol", "thus"], 5, p=[0.7 - 0.4 * y, 0.3 + 0.4 * y]) for y in table["generated"]
    ]
    table["text"] = table["source"] + [f" {' '.join(words)} essay" for words in habits]
    return table.set_axis(table.index[::-1] * 2)


def tfidf(**settings):
    return make_pipeline(TfidfVectorizer(**settings), SGDClassifier(random_state=0))


def test_training_sees_neither_the_prompts_nor_the_generators(essays):
    splits = list(unseen_folds(essays).split(essays))
    assert len(splits) == 4
    for rows in splits:
        known, batch = (essays.iloc[part] for part in rows)
        assert set(known["prompt"]).isdisjoint(batch["prompt"])
        assert set(known["source"].str[:7]) & set(batch["source"].str[:7]) == {"school"}


def test_the_table_is_scikit_learns_on_the_same_folds(essays, capsys):
    models = {"blind": tfidf(vocabulary=["essay"]), "habits": tfidf(vocabulary=["thus", "lol"])}
    table = compare(models, essays)
    assert list(table.columns) == ["auc", "worst_auc", "seconds", "close"]
    assert list(table.index) == ["habits", "blind"] and capsys.readouterr().err == ""
    texts, y = essays["text"], essays["generated"]
    aucs = cross_val_score(models["habits"], texts, y, cv=unseen_folds(essays), scoring="roc_auc")
    assert table.loc["habits"].tolist()[:2] == pytest.approx([aucs.mean(), aucs.min()])
    assert not hasattr(models["habits"][-1], "coef_")


@pytest.mark.parametrize(
    ("missing", "said"),
    [(["source"], "not generators"), (["prompt"], "not prompts"), (["source", "prompt"], "Random")],
)
def test_an_easier_test_is_called_one(essays, capsys, missing, said):
    named = essays.assign(generated=np.take(["human", "LLM"], essays["generated"]))
    assert compare({"mine": tfidf()}, named.drop(columns=missing))["auc"].item() > 0.6
    message = capsys.readouterr().err
    assert said in message and "easier test" in message


def test_held_out_scores_are_those_of_a_model_that_never_met_the_essay(essays):
    scores = held_out_scores({"mine": tfidf()}, essays)
    assert list(scores.columns) == ["fold", "generated", "prompt", "source", "mine"]
    folds = unseen_folds(essays)
    for name, (known, held) in zip(folds, folds.split(essays), strict=True):
        model = tfidf().fit(essays["text"].iloc[known], essays["generated"].iloc[known])
        own = scores[scores["fold"] == name]
        assert own.index.equals(essays.index[held])
        assert own["mine"].tolist() == model.decision_function(essays["text"].iloc[held]).tolist()


def test_one_more_model_joins_the_scores_of_the_others(essays):
    models = {"habits": tfidf(vocabulary=["thus", "lol"]), "all": tfidf()}
    scores = held_out_scores({"habits": models["habits"]}, essays)
    scores["all"] = held_out_scores({"all": models["all"]}, essays)["all"]
    assert standings(scores).equals(compare(models, essays).drop(columns="seconds"))


def test_a_test_of_ones_own_replaces_the_folds_and_is_never_trained_on(essays, capsys):
    seen = []

    class Spy(Length):
        def fit(self, texts, y):
            seen.extend(texts)
            super().fit(texts, y)

    shared = essays["text"].iloc[0]
    test = pd.DataFrame({"text": [shared, "a long-winded one " * 9], "generated": ["human", "LLM"]})
    assert compare({"spy": Spy()}, essays, test=test)["auc"].item() == 1
    assert len(seen) == (essays["text"] != shared).sum() and shared not in seen
    assert "in the test too" in capsys.readouterr().err


def test_the_weighted_auc_is_scikit_learns():
    rng = np.random.default_rng(0)
    y, scores, weights = rng.integers(2, size=80), rng.integers(9, size=80), rng.random((80, 5))
    expected = [roc_auc_score(y, scores, sample_weight=column) for column in weights.T]
    assert weighted_auc(y, scores, weights) == pytest.approx(expected)


def test_a_lead_is_real_only_if_it_holds_across_generators():
    rng = np.random.default_rng(0)
    source = np.tile(["school"] * 4 + list("abcd"), 2500)
    y, noise = (source != "school").astype(int), rng.normal(size=len(source))
    about = {"fold": "one", "generated": y, "prompt": rng.choice(list("pqrs"), len(y))}
    scores = pd.DataFrame(about).assign(source=source, even=noise + y, worse=noise + 0.8 * y)
    scores["uneven"] = noise + y * np.where(source < "c", 1.8, 0.6)  # ahead, on two of the four
    table = standings(scores)
    assert table["auc"]["uneven"] > table["auc"]["even"] + 0.01
    assert table["close"][["uneven", "even"]].all()
    assert standings(scores.drop(columns="uneven"))["close"].tolist() == [True, False]


class Length:
    """A student's own model: a plain class, whose `fit` returns nothing."""

    def fit(self, texts, y):
        self.sign = 1

    def decision_function(self, texts):
        return [self.sign * len(text) for text in texts]


def test_a_plain_class_can_be_compared_blended_and_submitted(essays, tmp_path, capsys):
    mine = Length()
    table = compare({"mine": mine, "blend": Blend([mine, mine])}, essays)
    assert table["auc"]["mine"] == table["auc"]["blend"] and not hasattr(mine, "sign")
    make_submission(mine, data=paths.SAMPLE, out=tmp_path / "s.csv")
    assert "ranked by Length." in capsys.readouterr().err


def test_a_nan_score_names_its_model(essays):
    class Broken(Length):
        def fit(self, texts, y):
            self.sign = np.nan

    with pytest.raises(InputError, match="'second' must give each essay one finite score"):
        compare({"first": Length(), "second": Broken()}, essays)


class Fixed(BaseEstimator):
    """Scores an essay by its length, or by its prompt."""

    def __init__(self, by_prompt=False):
        self.by_prompt = by_prompt

    def fit(self, texts, y):
        return self

    def decision_function(self, texts, prompts=None):
        return np.array(prompts if self.by_prompt else list(map(len, texts)))


def test_a_blend_is_the_weighted_mean_of_ranks_and_passes_prompts_on():
    texts, prompts = ["a", "bb", "ccc", "dddd"], [4000, 1000, 3000, 1000]
    blend = Blend([Fixed(), Blend([Fixed(by_prompt=True)])], [1, 3]).fit(texts, [0, 0, 1, 1])
    expected = (rankdata([1, 2, 3, 4]) + 3 * rankdata(prompts)) / 4
    assert blend.decision_function(texts, prompts) == pytest.approx((expected - 0.5) / 4)


@pytest.mark.parametrize("kind", [tfidf, lambda: textbook_model(1)])
@pytest.mark.parametrize("names", [("human", "LLM"), ("human", "machine")])
def test_a_fitted_models_classes_say_which_way_its_scores_run(kind, names):
    model = kind().fit(["lol lol", "thus thus"], names)
    human, generated = scores_of(model, ["lol", "thus"])
    assert generated > human


def test_every_model_of_a_blend_gets_an_iterators_prompts():
    blend = Blend([Fixed(by_prompt=True)] * 2).fit(["a", "b"], [0, 1])
    assert blend.decision_function(["a", "b"], iter([2, 1])).tolist() == [0.75, 0.25]


def test_a_blend_works_wherever_a_model_does(essays, tmp_path):
    blend = Blend([EssayDetector(), textbook_model(2), tfidf(), TextClassifier()])
    labels = np.take(["human", "machine"], essays["generated"])
    search = GridSearchCV(make_pipeline(blend), {"blend__weights": [None, [1, 2, 0, 1]]}, cv=2)
    assert search.fit(essays["text"], labels).best_score_ > 0.9
    assert compare({"blend": blend}, essays)["auc"].item() > 0.6
    assert len(make_submission(blend, data=paths.SAMPLE, out=tmp_path / "s.csv")) == 12


@pytest.mark.parametrize(
    "blend",
    [Blend([]), Blend(Fixed()), Blend([Fixed()], [1, 2])]
    + [Blend([Fixed(), Fixed()], [2, weight]) for weight in (-1, np.nan, np.inf)],
)
def test_a_bad_blend_is_named(blend):
    with pytest.raises(InputError, match="Blend"):
        blend.fit(["a", "b"], [0, 1])


def test_the_detector_beats_tfidf_on_real_essays(real):
    real("extra-essays")
    drawn = load_training_essays(real(".")).sample(6000, random_state=0)
    assert compare({"TF-IDF": tfidf(), "detector": EssayDetector()}, drawn).index[0] == "detector"
