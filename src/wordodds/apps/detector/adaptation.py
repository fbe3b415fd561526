"""Learning from a batch of essays without labels: guess the labels, count, and score again."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from wordodds._support.report import narrate
from wordodds.apps.detector.batch import Batch, originals
from wordodds.apps.detector.clues import first_scores, plainness
from wordodds.apps.detector.groups import ONE_BELL, separation, trust_in, upper_group
from wordodds.apps.detector.phrases import Phrases
from wordodds.apps.detector.topics import Topics, topic_words
from wordodds.apps.ranking import spread

SMALLEST_BATCH = 100
ROUNDS = 6
END = 0.3  # the share at each end of the first scores that gets the first labels
DOUBTFUL = 0.3  # the share of the lower group that may not vouch for anyone as human
BATCH_SAY = 0.9  # the first scores always keep the rest
# The `separation` of two groups at which trust in them begins, and at which it is full.
APART = [ONE_BELL, 3.3]
AGREED = 0.9  # the AUC with which the first scores must part the same two groups

Array = np.ndarray  # one value for each essay


def adapt(
    clues: pd.DataFrame, phrases: Phrases, prompts: list[str], imitators: bool, n_generated: int
) -> Array:
    """What the batch adds to each first score, which was learnt from `n_generated` examples."""
    # A near-copy would vouch for its original, so it is not counted, and only follows.
    counted, original = np.unique(originals(phrases.present), return_inverse=True)
    if len(counted) < SMALLEST_BATCH:
        return np.zeros(len(clues))
    first = first_scores(clues)[counted]
    topics = Topics(topic_words(phrases.tokens, prompts)[counted])
    plain = plainness(clues)[counted] if imitators else None
    learnt, upper = self_train(Batch(phrases.present[counted]), topics, first, plain)

    blur = 1 - trust_in(n_generated)  # first scores from a few examples say little
    trust = trust_in_groups(topics.centre(learnt), first, upper, blur)
    if trust == 0:
        return np.zeros(len(clues))
    narrate("The detector also learnt from the texts of the test essays, which have no labels.")
    return trust * pull(first, topics.centre(learnt, among=~upper), upper, blur)[original]


def self_train(batch: Batch, topics: Topics, first: Array, plain: Array | None) -> tuple:
    """Label, count and score in rounds. Give the last scores, and who is in their upper group."""
    on_topic = topics.centre(first)
    human = on_topic < np.quantile(on_topic, END)
    generated = on_topic > np.quantile(on_topic, 1 - END)
    for _ in range(ROUNDS):
        learnt = batch.rescore(human, generated)
        scores = BATCH_SAY * learnt / spread(learnt) + (1 - BATCH_SAY) * first / spread(first)
        upper = upper_group(topics.centre(scores))
        human, generated = next_labels(topics, scores, upper, plain)
    return learnt, upper


def next_labels(topics: Topics, scores: Array, upper: Array, plain: Array | None) -> tuple:
    """Whom to count as human, and whom as generated. The doubtful may be counted as neither.

    An LLM that imitates a child starts in the lower group, where it would vouch for its fellows.
    So the most doubtful are tried as generated. Imitators repeat each other and rise together;
    a student has no such backers.
    """
    lower = ~upper

    def how_unusual(values: Array) -> Array:
        centred = topics.centre(values, among=lower)
        return centred / spread(centred[lower])

    doubt = how_unusual(scores)
    if plain is not None:
        doubt = np.maximum(doubt, how_unusual(plain))
    human = lower & (doubt <= np.quantile(doubt[lower], 1 - DOUBTFUL))
    if plain is None:
        return human, upper
    suspects = DOUBTFUL * min(1, upper.sum() / lower.sum())  # they must not swamp the upper group
    return human, upper | (doubt > np.quantile(doubt[lower], 1 - suspects))


def trust_in_groups(learnt: Array, first: Array, upper: Array, blur: float) -> float:
    """From 0 to 1: are the two groups large, well apart, and known to the first scores too?

    Any batch can be cut in two. If it is all human, the halves lie close together. If it is of two
    genres, the first scores do not part them. If it is mostly generated, both may be LLMs.
    """
    if not upper.any() or roc_auc_score(upper, first) < AGREED * (1 - blur):
        return 0
    apart = np.interp(separation(learnt, upper), APART, [0, 1])
    n_lower, n_upper = (~upper).sum(), upper.sum()
    return trust_in(min(n_lower, n_upper)) * apart * np.clip(n_lower / n_upper, blur, 1)


def pull(first: Array, learnt: Array, upper: Array, blur: float) -> Array:
    """Move each essay towards the usual first score of the group that it resembles.

    The upper group may be an abler school and no LLM. So no essay is lifted past that group's
    median, and one that stands above it stays there, unless the first scores are a `blur`.
    """
    low, high = np.median(first[~upper]), np.median(first[upper])
    target = np.interp(learnt, [0, np.median(learnt[upper])], [low, high])
    return BATCH_SAY * np.where(first > high, blur, 1) * (target - first)
