"""Each part of the detector, on made-up essays whose authors are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

from wordodds import EssayDetector
from wordodds.apps.detector import adaptation
from wordodds.apps.detector import model as detector
from wordodds.apps.detector.topics import Topics
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.essays import load_test_essays, load_training_essays

# How many words each author draws from each pool. Training never sees the pool "new" or "tic".
AUTHORS = {
    "student": {"common": 50, "plain": 14, "fancy": 2, "typo": 20},
    "llm": {"common": 50, "plain": 2, "fancy": 14},
    "new llm": {"common": 50, "plain": 9, "fancy": 7, "new": 15, "typo": 20},
    "imitator": {"common": 50, "plain": 14, "fancy": 2, "tic": 8},
}
POOLS = {"common": 300, "plain": 50, "fancy": 50, "new": 200, "tic": 80, "typo": 10**6}


def essays(seed, topics="abc", **authors):
    rng, rows = np.random.default_rng(seed), []
    for author, number in authors.items():
        for topic in rng.choice(list(topics), number):
            words = [f"topic{topic}"] * 4 + [f"{topic}{i}" for i in rng.integers(30, size=8)]
            for pool, size in AUTHORS[author.replace("_", " ")].items():
                words += [f"{pool}{i}" for i in rng.integers(POOLS[pool], size=rng.poisson(size))]
            rows.append((" ".join(rng.permutation(words)), int(author != "student"), topic, author))
    return pd.DataFrame(rows, columns=["text", "generated", "prompt", "author"])


@pytest.fixture(scope="module")
def model():
    train = essays(0, "xyz", student=300, llm=300)
    return EssayDetector().fit(train["text"], train["generated"])


def auc(model, batch, prompts=True, **settings):
    model.set_params(**{"adapt": True, "imitators": True} | settings)
    scores = model.decision_function(batch["text"], batch["prompt"] if prompts else None)
    model.set_params(adapt=True, imitators=True)
    return roc_auc_score(batch["generated"], scores)


def test_without_adapting_the_score_is_the_mean_log_odds():
    train, batch = load_training_essays(paths.SAMPLE), load_test_essays(paths.SAMPLE)["text"]
    phrases = CountVectorizer(token_pattern=r"\w+|\S", lowercase=False, ngram_range=(1, 3))
    counts = phrases.fit_transform(train["text"]).toarray()
    common = counts.sum(axis=0) >= 2
    human, llm = ((counts[train["generated"] == c][:, common] > 0).sum(axis=0) for c in (0, 1))
    ratio = np.sqrt((llm.sum() + 1) / (human.sum() + 1))
    weights = np.log((llm / ratio + detector.ALPHA) / (human * ratio + detector.ALPHA))
    expected = [weights[row > 0].mean() for row in phrases.transform(batch).toarray()[:, common]]
    ours = EssayDetector(adapt=False).fit(train["text"], train["generated"])
    np.testing.assert_allclose(ours.decision_function(batch), expected, atol=1e-5)


def test_an_essay_never_sees_its_own_label():
    # Essay 0 shares nothing with the others, so its label is all that could move its score.
    present = csr_array([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 1, 1]])
    batch = adaptation.Batch(present, training=np.ones((2, 4)))
    for first in True, False:
        human = np.array([first, True, False])
        scores = batch.rescore(human, ~human)
        assert scores[0] == pytest.approx(0, abs=1e-6)
        assert scores[1] > 0 > scores[2]  # each is scored by the other's label


@pytest.mark.parametrize("share", [0.02, 0.1, 0.5, 0.9])
def test_the_mix_is_estimated(share):
    generated = np.arange(2000) < 2000 * share
    scores = np.random.default_rng(0).normal(5 * generated - 17)
    assert adaptation.upper_group(scores).mean() == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize("known", [True, False])
def test_centring_takes_out_the_topic(known):
    batch = essays(1, student=300)
    noise = np.random.default_rng(0).normal(size=300)
    values = noise + batch["prompt"].map({"a": -10, "b": 0, "c": 20}).to_numpy()
    topics = Topics(dict(zip(batch["text"], batch["prompt"] if known else [""] * 300, strict=True)))
    left = topics.centre(values, np.ones(300, bool)) - noise
    assert left.std() < values.std() * (0.02 if known else 0.2)


@pytest.mark.parametrize("prompts", [True, False])
def test_a_new_generator_is_learned_from_the_batch(model, prompts):
    batch = essays(2, student=400, llm=100, new_llm=200)
    assert auc(model, batch, adapt=False) < 0.98
    assert auc(model, batch, prompts) > 0.99


def test_imitators_are_lifted(model):
    batch = essays(3, student=400, llm=250, imitator=80)
    assert auc(model, batch, imitators=False) < 0.9
    assert auc(model, batch) > 0.95


def test_near_copies_do_not_vouch_for_each_other(model):
    batch = essays(2, student=400, llm=100, new_llm=200)
    copies = batch.assign(text=batch["text"] + " end")
    both = pd.concat([batch, copies])
    present = CountVectorizer(ngram_range=(1, 3), binary=True).fit_transform(both["text"])
    assert adaptation.originals(present).tolist() == [*range(700)] * 2
    assert auc(model, both) == pytest.approx(auc(model, batch), abs=0.002)


def test_one_word_essays_do_not_stop_the_adapting(model):
    batch = essays(2, student=400, llm=100, new_llm=200)
    scores = model.decision_function([*batch["text"], "", "new1", "fancy1", "plain1"])
    assert roc_auc_score(batch["generated"], scores[: len(batch)]) > 0.99


def test_row_order_and_repeats_change_nothing(model):
    batch = essays(4, student=150, llm=100)
    scores = model.decision_function(batch["text"], batch["prompt"])
    rows = np.random.default_rng(0).permutation(np.r_[:250, :40])
    shuffled = model.decision_function(batch["text"][rows], batch["prompt"][rows])
    assert shuffled.tolist() == scores[rows].tolist()


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [""],
        ["Aaa bbb.", "Bbb ccc.", "CCC"],
        [f"w{n}" for n in range(200)],
        ["!" * n for n in range(200)],
    ],
)
def test_any_batch_gets_finite_scores(model, texts):
    scores = model.decision_function(texts)
    assert scores.shape == (len(texts),) and np.isfinite(scores).all()


def test_it_follows_scikit_learns_conventions():
    train = essays(5, student=60, llm=60)
    labels = train["generated"].map({0: "human", 1: "llm"})
    for metric in "roc_auc", None:
        assert cross_val_score(EssayDetector(), train["text"], labels, scoring=metric).mean() > 0.8
    with pytest.raises(InputError, match="two classes"):
        EssayDetector().fit(["one one", "two two"], [1, 1])


@pytest.fixture(scope="module")
def real_model(real):
    real("../tracks")
    train = load_training_essays(real("."))
    return EssayDetector().fit(train["text"], train["generated"])


@pytest.mark.parametrize("size", [50, 500])
@pytest.mark.parametrize("share", [0.02, 0.1, 0.5, 0.9])
def test_adapting_does_no_harm_at_any_mix(real, real_model, size, share):
    track = real("../tracks/new-prompts")
    pool = load_test_essays(track, track / "test_essays.csv").astype({"id": str})
    pool = pool.merge(pd.read_csv(track / "solution.csv", dtype={"id": str}))
    generated, gains = round(size * share), []
    for seed in range(5):
        sizes = {0: size - generated, 1: generated}
        batch = pd.concat(
            pool[pool["generated"] == c].sample(n, random_state=seed) for c, n in sizes.items()
        )
        gains.append(auc(real_model, batch) - auc(real_model, batch, adapt=False))
    assert np.mean(gains) >= -0.003
