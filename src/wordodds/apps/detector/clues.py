"""An essay's first score, which depends on the training essays and on no other essay.

Generated text comes in two kinds. The polished kind uses phrases that students don't. The plain
kind, from a small model or one told to write like a child, uses a student's phrases, but always
the most expected ones, and again and again. An essay need resemble only one kind.
"""

import numpy as np
import pandas as pd

from wordodds._counting.ngrams import as_float32
from wordodds.apps.detector.groups import trust_in
from wordodds.apps.detector.phrases import FEWEST_PHRASES, Phrases, balancing_scales, evidence
from wordodds.apps.ranking import some_humans
from wordodds.core.errors import InputError
from wordodds.core.probabilities import sum_by_class

YARDSTICK_ESSAYS = 500  # human training essays, whose spread is the unit of the clues
CHANCE = 0.05  # how often two parts that share an essay also stand side by side, by chance alone

# Chosen by the AUC on the tracks of docs/detector.md.
WORN_WEIGHT, REPEATS_WEIGHT = 2.5, 1.25
PLAIN_FROM = 4  # the plainness that earns half of the lift
PLAIN_LIFT = 5  # about as far as `phrases` sets a polished LLM apart


class Training:
    """What the labelled essays teach: who holds each phrase, and what is usual for a human."""

    def __init__(self, texts: list[str], generated: np.ndarray) -> None:
        phrases = Phrases(texts, min_occurrence=2)
        if not len(phrases.vocabulary):
            raise InputError("The vocabulary is empty: no word occurs twice in the essays.")
        self.vocabulary = phrases.vocabulary
        self.counts = sum_by_class(phrases.present, generated, 2).toarray()
        self.n_generated = int(generated.sum())

        usual = self._measure(Phrases(some_humans(texts, generated, YARDSTICK_ESSAYS)))
        self.mean, self.spread = usual.mean(), usual.std(ddof=0).clip(lower=0.01)

    def clues(self, batch: Phrases) -> pd.DataFrame:
        """One row for each essay. 0 is usual for a human, and the unit is a standard deviation.

        phrases: the mean log-odds of its known phrases.
        worn: how far its words follow one another as they habitually do in generated essays.
        repeats: the share of its three-token phrases that it has used before.
        """
        clues = (self._measure(batch) - self.mean) / self.spread
        clues["worn"] *= trust_in(self.n_generated)
        return clues

    def explain(self, batch: Phrases) -> dict[str, float]:
        """The log-odds of each phrase of the batch that training saw."""
        counts = self._counts_of(batch)
        known = np.flatnonzero(counts.any(axis=0))
        odds = evidence(*counts * balancing_scales(self.counts))
        return dict(zip(batch.vocabulary.names(known), odds[known].tolist(), strict=True))

    def strangers(self, batch: Phrases) -> int:
        """How many essays are blank, or hold more words that training never saw than others."""
        known = self.vocabulary.number(batch.vocabulary.words) >= 0
        words = batch.present[:, batch.vocabulary.columns[0]]
        return np.sum(words @ known <= words @ ~known)

    def _counts_of(self, batch: Phrases) -> np.ndarray:
        """How many (human, generated) training essays hold each of the batch's phrases."""
        columns = self.vocabulary.columns_of(batch.vocabulary)
        return self.counts[:, columns].astype(np.float32) * (columns >= 0)

    def _measure(self, batch: Phrases) -> pd.DataFrame:
        counts = self._counts_of(batch)
        known = counts.any(axis=0)
        human, generated = counts * balancing_scales(self.counts)

        habit = np.zeros(len(human), np.float32)
        length = np.ones(len(human), np.int8)
        for n in 2, 3:
            whole, beginning, end = batch.vocabulary.parts(n)
            habit[whole] = self._habit(counts[1][whole], counts[1][beginning], counts[1][end])
            length[whole] = n

        present = as_float32(batch.present)
        n_known, triples = present @ known, present @ (length == 3)
        places_for_triples = (np.diff(batch.tokens.bounds) - 2).clip(0)
        measures = {
            "phrases": present @ evidence(human, generated) / n_known.clip(FEWEST_PHRASES),
            "worn": present @ habit / (present @ (length > 1)).clip(FEWEST_PHRASES),
            "repeats": (places_for_triples - triples) / places_for_triples.clip(1),
        }
        return pd.DataFrame(measures, dtype=float)

    def _habit(self, whole: np.ndarray, beginning: np.ndarray, end: np.ndarray) -> np.ndarray:
        """How much commoner each phrase is in generated essays than its two parts would predict."""
        by_chance = beginning * end * (CHANCE / self.n_generated)
        # Capped, or a name or a quotation, whose words go nowhere else, would outweigh the rest.
        return np.log((whole + 1) / (by_chance + 1)).clip(-1, 1)


def plainness(clues: pd.DataFrame) -> np.ndarray:
    """How like the plain kind of generated text each essay is."""
    return (WORN_WEIGHT * clues["worn"] + REPEATS_WEIGHT * clues["repeats"]).to_numpy()


def first_scores(clues: pd.DataFrame) -> np.ndarray:
    """The phrases' log-odds, lifted by a step for plainness.

    A step and not a slope, because an essay that is not plain may well be polished.
    """
    step = (1 + np.tanh((plainness(clues) - PLAIN_FROM) / 2)) / 2  # smoothly from 0 to 1
    return clues["phrases"].to_numpy() + PLAIN_LIFT * step
