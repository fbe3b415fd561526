"""Learning from a batch of essays without labels: guess the labels, count, and score again."""

import numpy as np
import pandas as pd

from wordodds._support.report import narrate
from wordodds.apps.detector.batch import Batch, originals
from wordodds.apps.detector.clues import first_scores, plainness
from wordodds.apps.detector.groups import ONE_BELL, separation, upper_group
from wordodds.apps.detector.phrases import Phrases, trust_in
from wordodds.apps.detector.topics import Topics, topic_words
from wordodds.apps.ranking import spread

SMALLEST_BATCH = 100
ROUNDS = 6
END = 0.3  # the share at each end of the first scores that gets the first labels
DOUBTFUL = 0.3  # the share of the lower group that may not vouch for anyone as human
FIRST_SAY = 0.15  # the share of the say that the first scores always keep
# The `separation` of two groups at which trust in them begins, and at which it is full.
APART_IN_LEARNT = [ONE_BELL, 3.3]
APART_IN_FIRST = [1.75, 2.25]


def adapt(
    clues: pd.DataFrame, phrases: Phrases, prompts: list[str], imitators: bool, n_generated: int
) -> np.ndarray:
    """Improve on the first scores. A near-copy would vouch for its original, so it only follows.

    `n_generated` is how many generated essays the first scores were learnt from.
    """
    first = first_scores(clues)
    original = originals(phrases.present)
    counted = np.isin(np.arange(len(first)), original)
    if counted.sum() < SMALLEST_BATCH:
        return first
    batch = Batch(phrases.present[counted])
    topics = Topics(topic_words(phrases.tokens, prompts)[counted])
    plain = plainness(clues)[counted] if imitators else None

    learnt, upper = self_train(batch, topics, first[counted], plain)
    trust = trust_in_groups(topics.centre(learnt), first[counted], upper, n_generated)
    if trust == 0:
        return first
    narrate("The detector also learnt from the texts of the test essays, which have no labels.")
    lift = np.zeros(len(first))
    lift[counted] = lifts(topics.centre(learnt, among=~upper), upper)
    return mix(lift[original], first, trust)


def self_train(
    batch: Batch, topics: Topics, first: np.ndarray, plain: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Label, count and score in rounds. Give the last scores, and who is in their upper group."""
    on_topic = topics.centre(first)
    human = on_topic < np.quantile(on_topic, END)
    generated = on_topic > np.quantile(on_topic, 1 - END)
    for _ in range(ROUNDS):
        learnt = batch.rescore(human, generated)
        scores = mix(learnt, first, trust_in(generated.sum()))
        upper = upper_group(topics.centre(scores))
        human, generated = next_labels(topics, scores, upper, plain)
    return learnt, upper


def next_labels(
    topics: Topics, scores: np.ndarray, upper: np.ndarray, plain: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Whom to count as human, and whom as generated. The doubtful may be counted as neither.

    An LLM that imitates a child starts in the lower group, where it would vouch for its fellows.
    So the most doubtful are tried as generated. Imitators repeat each other and rise together;
    a student has no such backers.
    """
    lower = ~upper

    def how_unusual(values: np.ndarray) -> np.ndarray:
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


def trust_in_groups(
    learnt: np.ndarray, first: np.ndarray, upper: np.ndarray, n_generated: int
) -> float:
    """From 0 to 1: are the two groups large, well apart, and apart in the first scores too?

    Any batch can be cut in two, even one that is all human. Its halves then lie close together.
    """
    smaller = min(upper.sum(), (~upper).sum())
    if smaller == 0:
        return 0
    apart = np.interp(separation(learnt, upper), APART_IN_LEARNT, [0, 1])
    allowance = 1 - trust_in(n_generated)  # first scores from a few examples are blurred anyway
    agreed = np.interp(separation(first, upper) + allowance, APART_IN_FIRST, [0, 1])
    return trust_in(smaller) * apart * agreed


def lifts(learnt: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """To resemble the upper group is evidence. To resemble the lower one, at 0, is not.

    That group may hide an LLM. The more it is outnumbered, the likelier it is to be mostly one,
    and the further an essay must stand above it to be lifted.
    """
    outnumbered = max(0, upper.sum() / (~upper).sum() - 1)
    return learnt.clip(min=2 * outnumbered * spread(learnt[~upper]))


def mix(learnt: np.ndarray, first: np.ndarray, trust: float) -> np.ndarray:
    """A weighted mean, on the scale of the first scores."""
    say = trust * (1 - FIRST_SAY)
    return say * learnt * spread(first) / spread(learnt) + (1 - say) * first
