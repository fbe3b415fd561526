"""scikit-learn's estimator conventions, without the second that it takes to import scikit-learn."""

import inspect
from typing import Any, Self

import numpy as np

from wordodds.core.errors import InputError


class TextEstimator:
    """Takes texts; works in `Pipeline`, `clone` and the searches. Its settings are __init__'s."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **settings: Any) -> Self:
        if unknown := settings.keys() - self.get_params().keys():
            raise InputError(f"{type(self).__name__} has no setting {min(unknown)!r}.")
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, parameter in inspect.signature(type(self)).parameters.items()
            if repr(getattr(self, name)) != repr(parameter.default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") for name in vars(self))

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils

        return utils.Tags(
            estimator_type=None,
            target_tags=utils.TargetTags(required=False),
            input_tags=utils.InputTags(two_d_array=False, string=True),
        )

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"Call fit on this {type(self).__name__} first.")


class Transformer(TextEstimator):
    """A `TextEstimator` whose `transform` gives a sparse array, or on request a DataFrame."""

    get_feature_names_out: Any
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
        import pandas as pd

        index = texts.index if isinstance(texts, pd.Series) else None
        return pd.DataFrame.sparse.from_spmatrix(counts, index, self.get_feature_names_out())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags()
        return tags


class Classifier(TextEstimator):
    """A `TextEstimator` that learns from labels, and whose `score` takes a `sample_weight`."""

    _metadata_request: Any  # `clone` copies an attribute of this name

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Under metadata routing, say whether `score` gets the weights. By default it does."""
        self._metadata_request = self._request(sample_weight)
        return self

    def get_metadata_routing(self) -> Any:
        return vars(self).get("_metadata_request") or self._request(sample_weight=True)

    def _request(self, sample_weight: bool | str | None) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=sample_weight)
        return request

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags()
        tags.target_tags.required = True
        return tags


def as_column(values: Any, n_texts: int, what: str = "labels") -> list:
    """One value for each text, from a list, an array, a Series or a table of one column."""
    if getattr(values, "ndim", 1) == 2:
        if values.shape[1] != 1:
            raise InputError(f"Expected one column of {what}, not {values.shape[1]}.")
        values = np.asarray(values)[:, 0]
    column = values.tolist() if hasattr(values, "tolist") else list(values)
    if len(column) != n_texts:
        raise InputError(f"There are {n_texts:,} texts but {len(column):,} {what}.")
    return column
