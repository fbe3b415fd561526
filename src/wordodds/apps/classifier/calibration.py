"""Turning Naive Bayes scores, which are far too sure of themselves, into honest probabilities."""

from dataclasses import dataclass

import numpy as np

from wordodds.core.probabilities import log_normalize

# A penalty on leaving the starting values keeps a handful of texts from teaching anything wild.
STIFFNESS = 3.0


@dataclass
class Calibration:
    """score = bias + (the blended evidence + an offset for each feature) / sqrt(features).

    The features of one text overlap, so their evidence grows about as the root of their number.
    """

    blend: np.ndarray  # one weight for each kind of evidence
    offset: np.ndarray  # one for each class
    bias: np.ndarray  # one for each class
    tempering: np.ndarray  # two numbers: see `temper`

    def weigh(self, evidence: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Blend evidence of shape (kinds, rows, classes), summed over `sizes` features a row."""
        return np.einsum("k,krc->rc", self.blend, evidence) + np.outer(sizes, self.offset)

    def scores(self, evidence: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """log P(class | text) before tempering, of shape (texts, classes)."""
        return log_normalize(self.bias + self.weigh(evidence, sizes) / root(sizes)[:, None])


def root(sizes: np.ndarray) -> np.ndarray:
    """What a text's evidence is divided by."""
    return np.sqrt(np.maximum(sizes, 1), dtype=np.float32)


def temper(scores: np.ndarray, tempering: np.ndarray) -> np.ndarray:
    """Stretch each text's scores, the less the further its best class leads. The order stays."""
    lead = scores.max(axis=1, keepdims=True) - scores.mean(axis=1, keepdims=True)
    return log_normalize(scores * np.exp(tempering[0]) * (1 + lead) ** tempering[1])


def calibrate(
    evidence: np.ndarray, sizes: np.ndarray, classes: np.ndarray, class_counts: np.ndarray
) -> Calibration:
    """The calibration that makes held-out texts' true classes likeliest."""
    from scipy.optimize import minimize

    kinds, n_texts, n_classes = evidence.shape
    evidence = evidence - evidence.mean(axis=2, keepdims=True)
    truth = np.arange(n_texts), classes
    start = np.r_[np.ones(kinds), np.zeros(n_classes), np.log(class_counts / class_counts.sum())]
    scale = np.repeat([1, sizes.mean() + 1, 1], [kinds, n_classes, n_classes])
    # The optimiser needs few steps if a step of 1 matters about equally to every number.
    held = np.bincount(classes, minlength=n_classes)
    step = (scale * (STIFFNESS + np.r_[[n_texts] * kinds, held, held])) ** -0.5

    def unpack(steps: np.ndarray) -> Calibration:
        numbers = (start + steps * step).astype(np.float32)
        blend, offset, bias = np.split(numbers, [kinds, kinds + n_classes])
        return Calibration(blend, offset, bias, tempering=np.zeros(2))

    def loss_and_slope(steps: np.ndarray) -> tuple[float, np.ndarray]:
        scores = unpack(steps).scores(evidence, sizes)
        error = np.exp(scores)
        error[truth] -= 1
        scaled = error / root(sizes)[:, None]
        slope = np.r_[
            np.einsum("krc,rc->kc", evidence, scaled).sum(axis=1),
            np.einsum("r,rc->c", sizes, scaled),
            error.sum(axis=0),
        ]
        pull = STIFFNESS * scale * steps * step
        return pull @ (steps * step) / 2 - scores[truth].sum(dtype=float), (slope + pull) * step

    # Evidence may never count against its own class.
    bounds = [(-0.95 / size, None) for size in step[:kinds]] + [(None, None)] * (2 * n_classes)
    found = minimize(loss_and_slope, 0 * start, jac=True, bounds=bounds, options={"ftol": 1e-4})
    calibration = unpack(found.x)
    some = calibration.scores(evidence, sizes)[: 300_000 // n_classes].astype(float)
    calibration.tempering = _fit_tempering(some, some.argmax(axis=1) == classes[: len(some)])
    return calibration


def _fit_tempering(scores: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Make the answer's probability the chance that the answer is right."""
    from scipy.optimize import minimize

    def loss(tempering: np.ndarray) -> float:
        sure = np.exp(temper(scores, tempering).max(axis=1))
        likelihood = np.log(np.where(right, sure, 1 - sure) + 1e-9).sum()
        return STIFFNESS * tempering @ tempering / 2 - likelihood

    return minimize(loss, np.zeros(2), bounds=[(-2, 2), (-0.9, 0)], options={"ftol": 1e-4}).x
