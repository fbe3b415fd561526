"""Floors on real essays, a little under the figures in docs/detector.md."""

from copy import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from wordodds import EssayDetector
from wordodds.core.essays import load_test_essays, load_training_essays

FLOORS = {  # first scores, final scores
    "new-prompts": (0.955, 0.994),
    "noisy": (0.955, 0.993),
    "same-prompts": (0.94, 0.985),
    "paraphrased": (0.955, 0.975),
    "rewritten": (0.96, 0.975),
    "small-models": (0.845, 0.95),
    "older-models": (0.87, 0.97),
    "stories": (0.94, 0.98),
    "abstracts": (0.915, 0.915),
    "tuned-imitators": (0.665, 0.69),
    "course-answers": (0.74, 0.74),
    "mixed-genres": (0.635, 0.635),
    "recent-models": (0.875, 0.875),
}


def trained(real, **options):
    real("../tracks")
    essays = load_training_essays(real("."), **options)
    return EssayDetector().fit(essays["text"], essays["generated"])


@pytest.fixture(scope="module")
def model(real):
    return trained(real)


def read_track(real, name):
    track = real(f"../tracks/{name}")
    essays = load_test_essays(track, track / "test_essays.csv").astype({"id": str})
    return essays.merge(pd.read_csv(track / "solution.csv", dtype={"id": str}))


def auc(model, batch, adapt=True):
    scores = model.set_params(adapt=adapt).decision_function(batch["text"], batch["prompt"])
    return roc_auc_score(batch["generated"], scores)


@pytest.mark.parametrize("name", FLOORS)
def test_floor(real, model, name):
    batch = read_track(real, name)
    first, final = auc(model, batch, adapt=False), auc(model, batch)
    assert first >= FLOORS[name][0] and final >= max(FLOORS[name][1], first - 0.003)


@pytest.mark.parametrize(("name", "floor"), [("new-prompts", 0.92), ("noisy", 0.9)])
def test_floor_of_those_caught_at_one_false_alarm_in_a_hundred(real, model, name, floor):
    batch = read_track(real, name)
    scores = model.set_params(adapt=True).decision_function(batch["text"], batch["prompt"])
    human = batch["generated"] == 0
    assert np.mean(scores[~human] > np.quantile(scores[human], 0.99)) >= floor


def test_a_second_school_costs_little(real, model):
    batch = read_track(real, "two-schools")
    assert auc(model, batch) >= auc(model, batch, adapt=False) - 0.01
    home, abler = read_track(real, "new-prompts"), read_track(real, "small-models")
    wanted = [(home, 0, 400), (abler, 0, 300), (home, 1, 30)]
    gains = []
    for seed in range(5):
        batch = pd.concat(t[t["generated"] == c].sample(n, random_state=seed) for t, c, n in wanted)
        gains.append(auc(model, batch) - auc(model, batch, adapt=False))
    assert np.mean(gains) >= -0.02


def test_floor_when_training_holds_the_test_prompts(real):
    model = trained(real, extra=[real("../tracks/seen-prompts/extra_essays.csv")])
    assert auc(model, read_track(real, "seen-prompts")) >= 0.995


def test_floor_with_three_generated_essays_to_learn_from(real):
    assert auc(trained(real, find_extra=False), read_track(real, "new-prompts")) >= 0.99


@pytest.mark.parametrize("known", [0, 0.002, 0.5])
def test_missing_prompts_cost_little(real, model, known):
    batch = read_track(real, "same-prompts")
    prompts = batch["prompt"].where(np.arange(len(batch)) < known * len(batch), None)
    assert auc(model, batch.assign(prompt=prompts)) >= auc(model, batch) - 0.005


@pytest.mark.parametrize("share", [0.02, 0.1, 0.5, 0.9])
def test_adapting_does_no_harm_at_any_mix(real, model, share):
    pool, gains = read_track(real, "new-prompts"), []
    sizes = {0: 500 - round(500 * share), 1: round(500 * share)}
    for seed in range(5):
        batch = pd.concat(
            pool[pool["generated"] == c].sample(n, random_state=seed) for c, n in sizes.items()
        )
        gains.append(auc(model, batch) - auc(model, batch, adapt=False))
    assert np.mean(gains) >= -0.003


def test_a_batch_that_is_mostly_two_llms_keeps_its_students_below_both(real, model):
    pool, gains = read_track(real, "same-prompts"), []
    for seed in range(5):
        students = pool[pool["generated"] == 0].sample(35, random_state=seed)
        batch = pd.concat([students, pool[pool["generated"] == 1]])
        gains.append(auc(model, batch) - auc(model, batch, adapt=False))
    assert np.mean(gains) >= -0.02


def test_looking_for_imitators_finds_them(real, model):
    batch = read_track(real, "new-prompts")
    assert auc(model, batch) > auc(copy(model).set_params(imitators=False), batch) + 0.003
