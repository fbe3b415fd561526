import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from wordodds import NaiveBayes, Vectorizer
from wordodds.core.errors import InputError
from wordodds.core.table import read_table

THEIRS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB, "complement": ComplementNB}
each_variant = pytest.mark.parametrize("variant", THEIRS)


def random_counts(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.gamma(0.3, 3, 50), (80, 50))
    return counts, rng.choice(list("abcdefg")[: 2 + seed], 80)


def test_by_hand():
    model = NaiveBayes().fit([[2, 1, 0], [1, 0, 0], [0, 1, 2]], [0, 0, 1])
    human, llm = 2 / 3 * (4 / 7) * (1 / 7) ** 2, 1 / 3 * (1 / 6) * (3 / 6) ** 2
    assert model.predict_proba([[1, 0, 2]])[0, 1] == pytest.approx(llm / (human + llm))
    assert model.predict_log_odds([[1, 0, 2]])[0] == pytest.approx(np.log(llm / human))


@each_variant
@pytest.mark.parametrize(("seed", "alpha"), [(0, 1), (1, 0.01), (2, 0.5), (3, 7)])
def test_it_agrees_with_scikit_learn(variant, seed, alpha):
    counts, labels = random_counts(seed)
    ours = NaiveBayes(variant, alpha).fit(csr_array(counts), labels)
    theirs = THEIRS[variant](alpha=alpha).fit(counts, labels)
    test = random_counts(seed + 1)[0] * 100  # long enough to underflow outside log space
    close = {"rtol": 0, "atol": 1e-9}
    np.testing.assert_allclose(ours.feature_log_prob_, theirs.feature_log_prob_, **close)
    np.testing.assert_allclose(
        ours.predict_log_proba(test), theirs.predict_log_proba(test), **close
    )
    assert ours.predict(test).tolist() == theirs.predict(test).tolist()


@each_variant
def test_weights_agree_with_scikit_learn(variant):
    counts, labels = random_counts(1)
    weights = np.random.default_rng(0).random(len(labels))
    ours, theirs = (
        m.fit(counts, labels, weights) for m in (NaiveBayes(variant), THEIRS[variant]())
    )
    np.testing.assert_allclose(ours.predict_proba(counts), theirs.predict_proba(counts))


@each_variant
def test_batches_add_up_to_one_fit(variant):
    counts, labels = random_counts(1)
    model = NaiveBayes(variant)
    for label in "cab":
        model.partial_fit(counts[labels == label], labels[labels == label], classes=list("abc"))
    whole = NaiveBayes(variant).fit(counts, labels)
    np.testing.assert_allclose(model.predict_proba(counts), whole.predict_proba(counts))
    with pytest.raises(InputError, match="'z' is not among"):
        model.partial_fit(counts[:1], ["z"])


@each_variant
def test_scikit_learns_conventions(variant):
    results = check_estimator(NaiveBayes(variant), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(
    ("model", "counts", "labels", "message"),
    [
        (NaiveBayes(), [[1], [2]], [0, 0], "one class"),
        (NaiveBayes(alpha=0), [[1], [2]], [0, 1], "alpha"),
        (NaiveBayes("gaussian"), [[1], [2]], [0, 1], "variant"),
        (NaiveBayes(), np.zeros((2, 0)), [0, 1], "0 feature"),
        (NaiveBayes(), [[-1], [2]], [0, 1], "Negative"),
    ],
)
def test_mistakes_are_named(model, counts, labels, message):
    with pytest.raises(ValueError, match=message):
        model.fit(counts, labels)


@pytest.mark.parametrize(("longest", "published"), [(1, 0.779), (2, 0.790)])
def test_wang_and_mannings_figures(real, longest, published):
    reviews = read_table(real("rt-polarity/rt_polarity.csv"))
    words = Vectorizer(tokens="all", ngram_range=(1, longest), binary=True)
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    texts, labels = reviews["text"].tolist(), reviews["label"].tolist()
    accuracy = cross_val_score(make_pipeline(words, NaiveBayes()), texts, labels, cv=folds).mean()
    assert accuracy == pytest.approx(published, abs=0.008)
