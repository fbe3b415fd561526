"""Each part of the detector, on made-up essays whose authors are known."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from wordodds import EssayDetector
from wordodds._counting.tokens import tokenize
from wordodds._support.report import narrating
from wordodds.apps.detector.adaptation import next_labels
from wordodds.apps.detector.batch import Batch, originals
from wordodds.apps.detector.groups import ONE_BELL, separation, upper_group
from wordodds.apps.detector.topics import Topics, topic_words
from wordodds.core import paths
from wordodds.core.errors import InputError
from wordodds.core.essays import load_test_essays, load_training_essays

# How many words each author draws from each pool. Training never sees the pool "new".
AUTHORS = {
    "student": {"common": 50, "plain": 14, "fancy": 2, "typo": 20},
    "llm": {"common": 50, "plain": 2, "fancy": 14},
    "new llm": {"common": 50, "plain": 9, "fancy": 7, "new": 15, "typo": 20},
    "abler student": {"common": 50, "plain": 9, "fancy": 7, "new": 15, "typo": 20},
    "imitator": {"common": 50, "plain": 14, "fancy": 2, "tic": 15, "typo": 20},
}
POOLS = {"common": 300, "plain": 50, "fancy": 50, "new": 200, "tic": 150, "typo": 10**6}


def essays(seed, topics="abc", **authors):
    rng, rows = np.random.default_rng(seed), []
    for author, number in authors.items():
        for topic in rng.choice(list(topics), number):
            words = [f"topic{topic}"] * 4 + [f"{topic}{i}" for i in rng.integers(30, size=8)]
            for pool, size in AUTHORS[author.replace("_", " ")].items():
                words += [f"{pool}{i}" for i in rng.integers(POOLS[pool], size=rng.poisson(size))]
            words = list(rng.permutation(words))
            if author == "imitator":  # it is a little plain: it says a few words again
                words += words[:3]
            rows.append((" ".join(words), int("student" not in author), topic, author))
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


def test_the_clues_and_the_explanation_by_hand():
    train, batch = load_training_essays(paths.SAMPLE), load_test_essays(paths.SAMPLE)["text"]
    phrases = CountVectorizer(token_pattern=r"\w+|\S", lowercase=False, ngram_range=(1, 3))
    counts = phrases.fit_transform(train["text"]).toarray()
    common = counts.sum(axis=0) >= 2
    names = phrases.get_feature_names_out()[common]
    human, llm = ((counts[train["generated"] == c][:, common] > 0).sum(axis=0) for c in (0, 1))
    ratio = np.sqrt((llm.sum() + 1) / (human.sum() + 1))
    odds = dict(zip(names, np.log((llm / ratio + 0.1) / (human * ratio + 0.1)), strict=True))
    in_llm, n_llm = Counter(dict(zip(names, llm, strict=True))), train["generated"].sum()

    def habit(phrase):
        beginning, end = phrase.rsplit(" ", 1)
        by_chance = 0.05 * in_llm[beginning] * in_llm[end] / n_llm
        return np.clip(np.log((in_llm[phrase] + 1) / (by_chance + 1)), -1, 1)

    def padded_mean(values):
        return sum(values) / max(len(values), 50)

    def measure(text):
        used = phrases.build_analyzer()(text)
        triples = [phrase for phrase in used if phrase.count(" ") == 2]
        return [
            padded_mean([odds[phrase] for phrase in set(used) if phrase in odds]),
            padded_mean([habit(phrase) for phrase in set(used) if " " in phrase]),
            1 - len(set(triples)) / len(triples),
        ]

    usual = np.array([measure(text) for text in train["text"][train["generated"] == 0]])
    expected = (list(map(measure, batch)) - usual.mean(axis=0)) / usual.std(axis=0).clip(0.01)
    expected[:, 1] *= n_llm**2 / (n_llm**2 + 50**2)
    ours = EssayDetector(adapt=False).fit(train["text"], train["generated"])
    np.testing.assert_allclose(ours.clues(batch), expected, atol=1e-3)
    for text in batch:
        used = set(phrases.build_analyzer()(text))
        explained = dict(ours.explain(text, top=None))
        assert explained == pytest.approx({p: odds[p] for p in used if p in odds}, abs=1e-4)
        assert [abs(value) for _, value in ours.explain(text, top=3)] == sorted(
            map(abs, explained.values()), reverse=True
        )[:3]
    assert ours.explain("") == []
    odds, worn, repeats = expected.T
    first = odds + 5 / (1 + np.exp(4 - 2.5 * worn - 1.25 * repeats))
    np.testing.assert_allclose(ours.decision_function(batch), first, atol=1e-2)


def test_an_essay_never_sees_its_own_label():
    # Essay 0 shares nothing with the others, so its label is all that could move its score.
    present = csr_array([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 1, 1]])
    batch = Batch(present)
    for first in True, False:
        human = np.array([first, True, False])
        scores = batch.rescore(human, ~human)
        assert scores[0] == pytest.approx(0, abs=1e-6)
        assert scores[1] > 0 > scores[2]  # each is scored by the other's label


@pytest.mark.parametrize("share", [0.02, 0.1, 0.5, 0.9])
def test_the_mix_is_estimated(share):
    generated = np.arange(2000) < 2000 * share
    scores = np.random.default_rng(0).normal(5 * generated - 17)
    assert upper_group(scores).mean() == pytest.approx(share, abs=0.01)


def test_one_bell_curve_is_not_taken_for_two_groups():
    scores = np.random.default_rng(0).normal(size=100_000)
    assert separation(scores, scores > 0) == pytest.approx(ONE_BELL, abs=0.02)


@pytest.mark.parametrize("known", [1, 0.5, 0])
def test_centring_takes_out_the_topic(known):
    batch, rng = essays(1, student=900), np.random.default_rng(0)
    noise = rng.normal(size=900)
    values = noise + batch["prompt"].map({"a": -10, "b": 0, "c": 20}).to_numpy()
    prompts = batch["prompt"].where(rng.random(900) < known, "").tolist()
    topics = Topics(topic_words(tokenize(batch["text"], "all"), prompts))
    assert (topics.centre(values) - noise).std() < 0.3 * values.std()


def test_a_prompt_alone_marks_a_topic():
    topics = Topics(topic_words(tokenize(["no repeats"] * 400, "all"), ["a", "b"] * 200))
    assert np.abs(topics.centre(np.array([-1.0, 1.0] * 200))).max() < 0.01


@pytest.mark.parametrize("prompts", [True, False])
def test_a_new_generator_is_learned_from_the_batch(model, prompts):
    batch = essays(2, student=400, llm=100, new_llm=200)
    assert auc(model, batch, adapt=False) < 0.98
    assert auc(model, batch, prompts) > 0.98


def test_an_abler_school_is_not_ranked_above_the_generated_essays(model):
    batch = essays(3, student=400, abler_student=300, llm=30)
    assert auc(model, batch) >= auc(model, batch, adapt=False) - 0.005
    top = np.argsort(-model.decision_function(batch["text"]))[:30]
    assert batch["generated"][top].sum() >= 20


def test_imitators_are_lifted(model):
    batch = essays(3, student=400, llm=250, imitator=80)
    assert auc(model, batch, imitators=False) < 0.94
    assert auc(model, batch) > 0.97


def test_a_plain_essay_is_tried_as_generated_however_low_it_scores():
    topics = Topics(csr_array((200, 1)))
    scores = np.arange(200.0)
    upper, plain = scores >= 100, np.where(scores < 5, 10.0, 0)
    human, generated = next_labels(topics, scores, upper, plain)
    assert generated[:5].all() and human[5:70].all() and not (human & generated).any()
    human, generated = next_labels(topics, scores, upper, plain=None)
    assert np.flatnonzero(human).tolist() == list(range(70)) and (generated == upper).all()


def test_near_copies_do_not_vouch_for_each_other(model):
    batch = essays(2, student=400, llm=100, new_llm=200)
    copies = batch.assign(text=batch["text"] + " end")
    both = pd.concat([batch, copies])
    present = CountVectorizer(ngram_range=(1, 3), binary=True).fit_transform(both["text"])
    assert originals(present).tolist() == [*range(700)] * 2
    assert auc(model, both) == pytest.approx(auc(model, batch), abs=0.002)


def test_one_word_essays_do_not_stop_the_adapting(model):
    batch = essays(2, student=400, llm=100, new_llm=200)
    scores = model.decision_function([*batch["text"], "", "new1", "fancy1", "plain1"])
    assert roc_auc_score(batch["generated"], scores[: len(batch)]) > 0.98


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


def score_essays(model, batch):
    with narrating():
        return model.decision_function(batch["text"], batch["prompt"])


def test_a_batch_of_one_class_keeps_its_first_scores(model, capsys):
    students = essays(6, student=400)
    first = clone(model).set_params(adapt=False)
    first.training_ = model.training_
    assert score_essays(model, students).tolist() == score_essays(first, students).tolist()
    assert "also learnt" not in capsys.readouterr().err
    score_essays(model, essays(2, student=400, llm=100, new_llm=200))
    assert "also learnt from the texts of the test essays" in capsys.readouterr().err


@pytest.mark.parametrize("texts", [["", " "], ["Мы любим ездить, но это шумно.", "今天天气很好"]])
def test_essays_that_it_cannot_read_are_pointed_out(model, capsys, texts):
    model.decision_function([*texts, *essays(1, student=3)["text"]])
    assert re.match(r"Distrust the scores of [12] essay", capsys.readouterr().err)


def test_look_alike_letters_hide_nothing(model):
    batch = essays(4, student=150, llm=100)["text"]
    disguised = batch.str.translate(str.maketrans("aceopy", "асеοрγ"))
    assert model.decision_function(disguised).tolist() == model.decision_function(batch).tolist()


@pytest.mark.parametrize(
    "names", [("human", "machine"), ("Human", "ai"), (-1, 1), (False, True), (0.0, 1.0)]
)
def test_generated_ranks_high_whatever_it_is_called(names):
    train, batch = essays(5, student=60, llm=60), essays(6, student=20, llm=20)
    model = EssayDetector().fit(train["text"], np.take(names, train["generated"]))
    assert model.classes_.tolist() == list(names)
    expected = roc_auc_score(batch["generated"], model.decision_function(batch["text"]))
    assert model.score(batch["text"], np.take(names, batch["generated"])) == expected > 0.9


@pytest.mark.parametrize("names", [("human", "LLM"), ("student", "AI-generated")])
def test_labels_that_scikit_learn_would_read_backwards_are_refused_with_a_mend(names):
    y = list(names)
    with pytest.raises(InputError, match="backwards") as refusal:
        EssayDetector().fit(["one one", "two two"], y)
    mended = {"y": y}
    exec(str(refusal.value).split(": ")[-1], mended)
    assert mended["y"] == [0, 1]


@pytest.mark.parametrize("labels", [[1, 1], ["a", "b"], [1, 2], [0, np.nan], ["human", None]])
def test_doubtful_labels_are_refused(labels):
    with pytest.raises(InputError, match="human (and|or) generated"):
        EssayDetector().fit(["one one", "two two"], labels)


def test_it_gives_no_verdict_but_works_in_pipelines_and_searches():
    train, pipeline = essays(5, student=60, llm=60), make_pipeline(EssayDetector())
    assert not hasattr(pipeline, "predict")
    for metric in "roc_auc", None:
        search = GridSearchCV(pipeline, {"essaydetector__adapt": [True, False]}, scoring=metric)
        assert search.fit(train["text"], train["generated"]).best_score_ > 0.9
