"""PCAscope as a step of a scikit-learn pipeline."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.counting import count_by
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.table import Source
from pcascope.library.inputs import local_analysis
from pcascope.library.projector import Projector

_ROLE_OPTIONS = ("include", "encode", "metadata", "exclude", "label", "target")


class PCA(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A PCA that keeps the components that are real. It fills missing cells and scales by itself.

    Parameters
    ----------
    n_components : a number, or a rule of the setting `keep`. By default the clear components.
    scale, alpha, permutations, rotation : the settings of the same names.
    random_state : the setting `seed`.
    options : any other settings of `pcascope.analyze`, such as ``{"transform": "log"}``.

    Attributes
    ----------
    n_components_ : the number that the rule keeps. If it is 0, `fit` warns and `transform` gives PC1 alone,
        since the next step cannot work without a column.
    variables_ : the names of the variables analysed, without the constant columns and with the dummies.
    components_ : the weight of each prepared variable (columns) in each component (rows).
    explained_variance_, explained_variance_ratio_ : the variance that each component holds, and its share.
    """

    def __init__(
        self,
        n_components: int | str | None = None,
        *,
        scale: str = "unit",
        alpha: float = 0.05,
        permutations: int = 999,
        rotation: str = "none",
        random_state: int | None = 0,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.alpha = alpha
        self.permutations = permutations
        self.rotation = rotation
        self.random_state = random_state
        self.options = options

    def fit(self, X: pd.DataFrame | ArrayLike, y: object = None) -> Self:  # noqa: N803
        frame = self._checked(X, fitting=True)
        analysis = local_analysis(frame, self._settings(frame), progress=False)
        projector = Projector.of(analysis)
        components = projector.components
        found = count_by(analysis, analysis.options.keep).now(analysis.options)
        self.n_components_ = min(found or 0, len(components))
        if not self.n_components_:
            warnings.warn("No component stands out from noise. The output is PC1 alone.", stacklevel=2)
        count = max(self.n_components_, 1)
        self.variables_ = np.array(analysis.get(PREPARATION).prepared.variables, dtype=object)
        self.components_ = components.weights(count).T
        self.explained_variance_ = components.variances[:count]
        self.explained_variance_ratio_ = components.explained[:count]
        self._projector = projector
        return self

    def transform(self, X: pd.DataFrame | ArrayLike) -> Matrix:  # noqa: N803
        check_is_fitted(self)
        table = self._projector.read(Source(self._checked(X, fitting=False), "X"))
        scores: Matrix = self._projector.prepare(table) @ self.components_.T
        return scores

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """PC1, PC2, ...; with a rotation RC1, RC2, ..."""
        check_is_fitted(self)
        if input_features is not None:
            given = np.asarray(input_features, dtype=object)
            if len(given) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}.")
            if not np.array_equal(given, getattr(self, "feature_names_in_", given)):
                raise InputError("input_features is not equal to feature_names_in_.")
        return np.array(self._projector.components.codes[: len(self.components_)], dtype=object)

    def _checked(self, data: pd.DataFrame | ArrayLike, *, fitting: bool) -> pd.DataFrame:
        """A DataFrame may hold categories, so only an array has to be numeric."""
        fewest = 2 if fitting else 1
        try:
            if isinstance(data, pd.DataFrame):
                frame = data.reset_index(drop=True)
            else:
                sizes = {"ensure_min_samples": fewest, "ensure_min_features": fewest}
                frame = pd.DataFrame(check_array(data, dtype=float, ensure_all_finite="allow-nan", **sizes))
            validate_data(self, data, reset=fitting, skip_check_array=True)
        except ValueError as error:
            raise InputError(str(error)) from None
        # scikit-learn has checked the names, and lets an array stand for a DataFrame and the reverse.
        if fitting:
            self._columns = [str(name) for name in frame.columns]
        return frame.set_axis(self._columns, axis="columns")

    def _settings(self, frame: pd.DataFrame) -> dict[str, object]:
        """In a pipeline every numeric column is a feature, even one that looks like an identifier."""
        settings = {
            "keep": "clear" if self.n_components is None else self.n_components,
            "scale": self.scale,
            "alpha": self.alpha,
            "permutations": self.permutations,
            "rotation": self.rotation,
            "seed": self.random_state or 0,
            **(self.options or {}),
        }
        assigned = {str(name) for option in _ROLE_OPTIONS for name in np.ravel(settings.get(option, ()))}  # type: ignore[call-overload]
        numeric = [name for name in frame.select_dtypes("number") if name not in assigned]
        return settings | {"include": [*numeric, *np.ravel(settings.get("include", ()))]}  # type: ignore[call-overload]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
