"""Turning Naive Bayes scores, which are far too sure of themselves, into honest probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from wordodds.core.probabilities import log_normalize, priors

# A penalty on leaving the starting values keeps a handful of texts from teaching anything wild.
STIFFNESS = 3.0
LEAST_SAY = 0.05  # evidence may never count against its own class
TEMPERING_CELLS = 300_000  # (text, class) pairs enough to fit two numbers
TEMPERING_BOUNDS = [(-2, 2), (-0.9, 0)]  # above -1, a larger lead still makes a surer answer
NEAR_ENOUGH = {"ftol": 1e-4}


@dataclass
class Calibration:
    """score = bias + (the weighed evidence + an offset for each feature) / sqrt(features).

    The features of one text overlap, so their evidence grows about as the root of their number.
    """

    say: np.ndarray  # one weight for each kind of evidence
    offset: np.ndarray  # one for each class
    bias: np.ndarray  # one for each class
    tempering: np.ndarray  # two numbers: see `stretch`

    def weigh(self, evidence: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Add up evidence of shape (kinds, rows, classes), summed over `sizes` features a row."""
        return np.einsum("k,krc->rc", self.say, evidence) + np.outer(sizes, self.offset)

    def scores(self, weighed: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """log P(class | text) before tempering, from evidence that `weigh` has added up."""
        return log_normalize(self.bias + weighed / root(sizes)[:, None])


def root(sizes: np.ndarray) -> np.ndarray:
    """What a text's evidence is divided by."""
    return np.sqrt(np.maximum(sizes, 1), dtype=np.float32)


def stretch(scores: np.ndarray, tempering: np.ndarray) -> np.ndarray:
    """What to multiply each text's scores by: the less, the further its best class leads."""
    lead = scores.max(axis=1, keepdims=True) - scores.mean(axis=1, keepdims=True)
    return np.exp(tempering[0]) * (1 + lead) ** tempering[1]


def temper(scores: np.ndarray, tempering: np.ndarray) -> np.ndarray:
    """The final log P(class | text). The order of the classes stays."""
    return log_normalize(scores * stretch(scores, tempering))


def calibrate(
    evidence: np.ndarray, sizes: np.ndarray, classes: np.ndarray, texts_by_class: np.ndarray
) -> Calibration:
    """The calibration that makes held-out texts' true classes likeliest.

    The optimiser sees say, offset and bias as one row of numbers, each in steps from its start.
    """
    kinds, n_texts, n_classes = evidence.shape
    evidence = evidence - evidence.mean(axis=2, keepdims=True)
    truth = np.arange(n_texts), classes
    start = np.r_[np.ones(kinds), np.zeros(n_classes), np.log(priors(texts_by_class))]
    # An offset is added once for each feature, so it has that much more effect.
    effect = np.r_[np.ones(kinds), np.full(n_classes, sizes.mean() + 1), np.ones(n_classes)]
    held_by_class = np.bincount(classes, minlength=n_classes)
    texts_affected = np.r_[np.full(kinds, n_texts), held_by_class, held_by_class]
    # The optimiser needs few rounds if one step matters about equally to every number.
    step = (effect * (STIFFNESS + texts_affected)) ** -0.5

    def unpack(steps: np.ndarray) -> Calibration:
        numbers = (start + steps * step).astype(np.float32)
        say, offset, bias = np.split(numbers, [kinds, kinds + n_classes])
        return Calibration(say, offset, bias, tempering=np.zeros(2))

    def scores_under(calibration: Calibration) -> np.ndarray:
        return calibration.scores(calibration.weigh(evidence, sizes), sizes)

    def loss_and_slope(steps: np.ndarray) -> tuple[float, np.ndarray]:
        scores = scores_under(unpack(steps))
        error = np.exp(scores)
        error[truth] -= 1
        scaled_error = error / root(sizes)[:, None]
        say_slope = np.einsum("krc,rc->kc", evidence, scaled_error).sum(axis=1)
        offset_slope = np.einsum("r,rc->c", sizes, scaled_error)
        slope = np.r_[say_slope, offset_slope, error.sum(axis=0)]
        moved = steps * step
        penalty_slope = STIFFNESS * effect * moved
        loss = penalty_slope @ moved / 2 - scores[truth].sum(dtype=float)
        return loss, (slope + penalty_slope) * step

    say_bounds = [((LEAST_SAY - 1) / size, None) for size in step[:kinds]]
    bounds = say_bounds + [(None, None)] * (2 * n_classes)
    found = minimize(loss_and_slope, 0 * start, jac=True, bounds=bounds, options=NEAR_ENOUGH)
    calibration = unpack(found.x)
    some = scores_under(calibration)[: TEMPERING_CELLS // n_classes].astype(float)
    calibration.tempering = _fit_tempering(some, some.argmax(axis=1) == classes[: len(some)])
    return calibration


def _fit_tempering(scores: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Make the answer's probability the chance that the answer is right."""

    def loss(tempering: np.ndarray) -> float:
        sure = np.exp(temper(scores, tempering).max(axis=1))
        likelihood = np.log(np.where(right, sure, 1 - sure) + 1e-9).sum()
        return STIFFNESS * tempering @ tempering / 2 - likelihood

    return minimize(loss, np.zeros(2), bounds=TEMPERING_BOUNDS, options=NEAR_ENOUGH).x
