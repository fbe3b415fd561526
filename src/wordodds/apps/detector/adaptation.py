"""Learning from a batch of essays without labels: guess the labels, count, and score again."""

from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from wordodds.apps.detector.topics import Topics

ALPHA = 0.3
TRAINING_WEIGHT = 0.05  # of a training essay beside one of the batch, which is more to the point
SUREST = 0.1  # the share at each end of the first scores that gets the first labels
HALF_TRUST = 50  # with this many essays in its smaller class, the batch gets half of the say
SUSPECTS = 0.4  # suspected imitators for each essay that is plainly generated


def balanced(counts: np.ndarray) -> np.ndarray:
    """Scale the rows of (human, generated) counts to the same total."""
    return counts * _scales(counts)


def _scales(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(axis=1, keepdims=True) + 1.0
    return (np.sqrt(totals.prod()) / totals).astype(np.float32)


def log_odds(human: np.ndarray, generated: np.ndarray, alpha: float) -> np.ndarray:
    """log P(phrase | generated) / P(phrase | human). On balanced counts the denominators cancel."""
    return np.log((generated + alpha) / (human + alpha))


class Batch:
    """The essays to rank, as the phrases that they hold, beside the balanced training counts."""

    def __init__(self, present: csr_array, training: np.ndarray) -> None:
        known = training.any(axis=0)
        self.familiar = present @ known / present.count_nonzero(axis=1).clip(1)
        # A phrase that one essay holds and training never saw is evidence of nothing.
        useful = known | (present.count_nonzero(axis=0) > 1)
        self.present = present[:, useful].astype(np.float32)  # (essays, phrases)
        self.training = training[:, useful].astype(np.float32)  # (2, phrases)

    def rescore(self, human: np.ndarray, generated: np.ndarray) -> np.ndarray:
        """Add the essays marked to the counts, and score each essay with its own count left out."""
        counts = (self.present.T @ np.array([human, generated], np.float32).T).T
        (human_step, generated_step) = scales = _scales(counts)
        h, g = counts * scales + TRAINING_WEIGHT * self.training
        # Leaving an essay out takes one from each of its phrases, so three tables serve them all.
        tables = [
            log_odds(h, g, ALPHA),
            log_odds((h - human_step).clip(0), g, ALPHA),
            log_odds(h, (g - generated_step).clip(0), ALPHA),
        ]
        sums = self.present @ np.array(tables, np.float32).T
        # The mean of a few phrases can be wild, and would then be cut off as a class of its own.
        return np.choose(human + 2 * generated, sums.T) / self.present.count_nonzero(axis=1).clip(
            50
        )


def adapt(
    first: np.ndarray,
    present: csr_array,
    training: np.ndarray,
    prompt_of: dict[str, str],
    imitators: bool,
) -> np.ndarray:
    """Improve on the first scores. A near-copy would vouch for its original, so it only follows."""
    original = originals(present)
    own = np.isin(np.arange(len(first)), original)
    if own.sum() < 2 * HALF_TRUST:
        return first
    batch, topics = Batch(present[own], training), Topics(dict(compress(prompt_of.items(), own)))
    change = np.zeros(len(first))
    change[own] = self_train(batch, first[own], topics, imitators) - first[own]
    return first + change[original]


def originals(present: csr_array) -> np.ndarray:
    """For each essay, the first one that shares most of its rare phrases: nearly always itself."""
    # Rare phrases pair up few essays, so this product stays sparse. A sample of them is enough.
    rare = present[:, np.flatnonzero(present.count_nonzero(axis=0) <= 30)[::8]]
    sizes, shared = rare.count_nonzero(axis=1).clip(10), (rare @ rare.T).tocoo()
    alike = shared.data > 0.6 * np.maximum(sizes[shared.row], sizes[shared.col])
    original = np.arange(present.shape[0])
    np.minimum.at(original, shared.row[alike], shared.col[alike])
    return original


def self_train(batch: Batch, first: np.ndarray, topics: Topics, imitators: bool) -> np.ndarray:
    """Label, count and score in rounds. Trust that as far as both classes are well represented."""
    everyone = np.ones(len(first), bool)
    on_topic = topics.centre(first, everyone)
    low, high = np.quantile(on_topic, [SUREST, 1 - SUREST])
    human, generated = on_topic < low, on_topic > high
    for _ in range(2):
        scores = batch.rescore(human, generated)
        # High in the batch and high in its topic, or a whole topic could end up as "generated".
        generated = upper_group(scores) & upper_group(topics.centre(scores, everyone))
        if generated.any():  # one loud new generator must not drown out those that training knows
            generated |= first > max(0, np.median(first[generated]))
        # A new generator with middling scores must not vouch for itself as human.
        human = ~generated & (on_topic <= np.quantile(on_topic[~generated], 0.6))
    if imitators:
        scores = lift_imitators(batch, scores, ~generated, topics)
    smaller = min(generated.sum(), (~generated).sum())
    trust = smaller**2 / (smaller**2 + HALF_TRUST**2)
    return trust * scores + (1 - trust) * first


def upper_group(scores: np.ndarray) -> np.ndarray:
    """Cut the scores where two bell curves of one width fit best. This estimates the mix."""
    scores = scores - scores.mean()
    ordered = np.sort(scores)
    lower = np.arange(1, len(scores)) / len(scores)  # the share below each possible cut
    variance_between = (np.cumsum(ordered)[:-1] / len(scores)) ** 2 / (lower * (1 - lower))
    width = np.sqrt((scores.var() - variance_between).clip(1e-12))
    entropy = -lower * np.log(lower) - (1 - lower) * np.log(1 - lower)
    # Maximum likelihood weighs the entropy by 1, but then prefers to cut off a few outliers.
    return scores > ordered[np.argmin(np.log(width) + 0.85 * entropy)]


def lift_imitators(
    batch: Batch, scores: np.ndarray, human: np.ndarray, topics: Topics
) -> np.ndarray:
    """Raise the scores of LLMs that write like a child, and so were labelled human.

    They use well-worn phrases, so suspect the essays whose phrases training has seen more often
    than is usual at their writing level. Count those as generated and score again. Imitators
    repeat each other, so they rise together and stay suspects; a student has no such backers.
    """
    level = topics.centre(scores, human)
    share = min(0.5, SUSPECTS * (~human).sum() / human.sum())
    clue = batch.familiar
    for _ in range(3):
        clue = topics.centre(clue, human)
        slope = (clue * level)[human].sum() / ((level**2)[human].sum() + 1e-12)
        surplus = clue - slope * level
        cleared = human & (surplus <= np.quantile(surplus[human], 1 - share))
        clue = batch.rescore(cleared, ~cleared)
    return clue
