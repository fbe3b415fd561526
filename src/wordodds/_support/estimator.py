"""scikit-learn's base classes, for models that take texts and not a table of numbers."""

from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin

from wordodds.core.errors import InputError


class TextEstimator(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags


class Classifier(ClassifierMixin, TextEstimator):
    __metadata_request__score = {"sample_weight": True}  # or a routing Pipeline could not score


class Transformer(TransformerMixin, TextEstimator, auto_wrap_output_keys=None):  # type: ignore
    """It has its own `set_output`, because scikit-learn's refuses sparse counts."""

    _sklearn_output_config = {"transform": "default"}  # `clone` copies an attribute of this name

    def set_output(self, *, transform: str | None = None) -> Self:
        """With transform="pandas", the counts come as a DataFrame of sparse columns."""
        if transform not in (None, "default", "pandas"):
            raise InputError(f'transform must be "default" or "pandas", not {transform!r}.')
        if transform:
            self._sklearn_output_config = {"transform": transform}
        return self

    def _as_output(self, counts: Any, texts: Any) -> Any:
        if self._sklearn_output_config["transform"] == "default":
            return counts
        index = texts.index if isinstance(texts, pd.Series) else None
        return pd.DataFrame.sparse.from_spmatrix(counts, index, self.get_feature_names_out())
