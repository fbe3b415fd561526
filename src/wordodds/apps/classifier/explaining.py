"""Why a text got its label, and which words are typical of each label."""

from collections import defaultdict

import numpy as np

from wordodds.apps.classifier.calibration import root, stretch
from wordodds.apps.classifier.features import START
from wordodds.apps.classifier.scoring import Scorer

COMMON_WORDS = 10_000  # only so many are candidates for being typical


def explain(scorer: Scorer, text: str) -> list[tuple[str, float]]:
    """Every known feature's part in the log-odds of the answer over the runner-up."""
    present = scorer.features.find([text])
    scores = scorer.scores(present)
    best, second = np.argsort(-scores[0], kind="stable")[:2]
    columns = np.sort(present.indices)
    scale = stretch(scores, scorer.calibration.tempering) / root(np.array([len(columns)]))
    weights = scorer.weights(columns) * scale
    odds = (weights[:, best] - weights[:, second]).tolist()

    merged: dict[str, float] = defaultdict(float)
    for name, value in zip(scorer.features.merged_names(columns), odds, strict=True):
        merged[name] += value
    return sorted(merged.items(), key=lambda pair: -abs(pair[1]))


def typical_words(scorer: Scorer, top: int) -> list[list[str]]:
    """For each class, the words and pairs that lean to it, weighted by how often it uses them."""
    words = scorer.tables.counts[: len(scorer.features.vocabularies[0])]
    common = np.sort(np.argsort(-words.sum(axis=1), kind="stable")[:COMMON_WORDS])
    weights = scorer.weights(common)
    lean = weights - weights.mean(axis=1, keepdims=True)
    typical = lean * np.log1p(words[common].toarray())
    names = scorer.features.vocabularies[0].names(common)
    typical[names == START] = 0  # every text has it
    return [
        [names[place] for place in np.argsort(-values, kind="stable")[:top] if values[place] > 0]
        for values in typical.T
    ]
