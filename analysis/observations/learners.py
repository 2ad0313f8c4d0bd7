"""The models that predict a target: a baseline, a linear model and a random forest."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pcascope.analysis.arrays import Floats, Matrix, Vector
from pcascope.analysis.notices import counted

Family = Literal["baseline", "linear", "forest"]

ROWS_PER_TREE = 1_500


@dataclass(frozen=True)
class Learner:
    family: Family
    classifies: bool
    components: int | None = None  # None for all variables

    @property
    def name(self) -> str:
        if self.family == "baseline":
            return "the commonest class" if self.classifies else "the mean"
        linear = "logistic regression" if self.classifies else "ridge regression"
        inputs = counted(self.components, "component") if self.components else "all variables"
        return f"{linear if self.family == 'linear' else 'random forest'} on {inputs}"

    def predict(self, inputs: Floats, target: Vector, new: Matrix, trees: int, seed: int) -> Vector:
        """Learn from standardised float32 inputs, and predict the new rows. Classes are numbered from 0."""
        if self.family == "baseline" or not np.ptp(target):
            guess = np.bincount(target.astype(np.intp)).argmax() if self.classifies else target.mean()
            return np.full(len(new), guess, dtype=float)
        inputs, new = inputs[:, : self.components], new[:, : self.components]
        if self.family == "forest":
            model = self._forest(len(inputs), inputs.shape[1], trees, seed)
            new = new.clip(-1e30, 1e30)  # trees work in single precision
        else:
            model = self._linear()
            inputs = inputs if self.classifies else inputs.astype(float)  # the weakest ridge needs the digits
        return np.asarray(model.fit(inputs, target).predict(new), dtype=float)

    def _linear(self) -> Any:
        from sklearn.linear_model import LogisticRegression, RidgeCV

        if self.classifies:
            return LogisticRegression(max_iter=1000, tol=1e-3)
        return RidgeCV(np.logspace(-3, 6, 19))

    def _forest(self, n: int, p: int, trees: int, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        shared = {"n_estimators": trees, "max_samples": min(n, ROWS_PER_TREE), "random_state": seed}
        if self.classifies:
            return RandomForestClassifier(**shared)
        # A third of the inputs at each split is usual, and too slow when they are many.
        tried = max(round(p**0.5), min(round(p / 3), 15))
        return RandomForestRegressor(max_features=tried, min_samples_leaf=5 if n > 100 else 2, **shared)
