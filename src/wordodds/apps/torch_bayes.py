"""Multinomial Naive Bayes as a PyTorch module. It needs the optional extra: see the README."""

from typing import Self

import numpy as np
import torch
from scipy.sparse import coo_array, sparray

from wordodds.core.errors import InputError
from wordodds.core.probabilities import log_joint, priors, word_probabilities


def to_tensor(counts: sparray, device: torch.device | str = "cpu") -> torch.Tensor:
    """A sparse tensor of shape (texts, words) from a `Vectorizer`'s counts."""
    counts = coo_array(counts)
    places = torch.from_numpy(np.stack([counts.row, counts.col]))
    values = torch.from_numpy(counts.data.astype(np.float32))
    tensor = torch.sparse_coo_tensor(places, values, counts.shape, check_invariants=True)
    return tensor.coalesce().to(device)


class TorchNaiveBayes(torch.nn.Module):
    """A linear layer whose weights are counted and not learned by gradient descent."""

    log_prior: torch.Tensor  # (classes,)
    log_likelihood: torch.Tensor  # (words, classes)

    def __init__(self, n_words: int, n_classes: int, alpha: float = 1.0) -> None:
        super().__init__()
        if not alpha > 0 or n_classes < 2:
            raise InputError("Naive Bayes needs an alpha above 0, and two classes or more.")
        self.alpha = alpha
        # Buffers move with .to(device) and are saved in the state_dict, but get no gradient.
        self.register_buffer("log_prior", torch.zeros(n_classes))
        self.register_buffer("log_likelihood", torch.zeros(n_words, n_classes))

    def fit(self, counts: torch.Tensor, classes: torch.Tensor) -> Self:
        """Learn from counts of shape (texts, words), sparse or dense, and classes from 0."""
        n_classes = len(self.log_prior)
        membership = torch.nn.functional.one_hot(classes.long(), n_classes).to(counts.dtype)
        word_counts = counts.t() @ membership
        self.log_prior = priors(membership.sum(dim=0)).log()
        self.log_likelihood = word_probabilities(word_counts.t(), self.alpha).log().t()
        return self

    def forward(self, counts: torch.Tensor) -> torch.Tensor:
        """log P(class) + log P(text | class), of shape (texts, classes)."""
        return log_joint(counts, self.log_likelihood, self.log_prior)

    def predict(self, counts: torch.Tensor) -> torch.Tensor:
        """The likeliest class of each text."""
        return self(counts).argmax(dim=1)
