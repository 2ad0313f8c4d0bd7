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
            return self._forest(inputs, target, new, trees, seed)
        inputs = inputs if self.classifies else inputs.astype(float)  # the weakest ridge needs the digits
        return np.asarray(self._linear().fit(inputs, target).predict(new), dtype=float)

    def _linear(self) -> Any:
        from sklearn.linear_model import LogisticRegression, RidgeCV

        return (
            LogisticRegression(max_iter=1000, tol=1e-3)
            if self.classifies
            else RidgeCV(np.logspace(-3, 6, 19))
        )

    def _forest(self, inputs: Floats, target: Vector, new: Matrix, trees: int, seed: int) -> Vector:
        """Tree by tree: scikit-learn's own forest spends most of its time on copying and checking them."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        n, p = inputs.shape
        if self.classifies:
            # On indicators of the classes, squared error is Gini's impurity.
            classes, codes = np.unique(target, return_inverse=True)
            outputs, leaf, tried = np.eye(len(classes))[codes], 1, int(p**0.5)
        else:
            # A third of the inputs at each split is usual, and too slow when they are many.
            tried = max(round(p**0.5), min(round(p / 3), 15))
            outputs, leaf = target[:, None], 5 if n > 100 else 2
        rng = np.random.RandomState(np.random.MT19937(seed))
        tree = DecisionTreeRegressor(min_samples_leaf=leaf, max_features=tried, random_state=rng)
        unknown, votes = new.clip(-1e30, 1e30).astype(np.float32), np.zeros((len(new), outputs.shape[1]))
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for _ in range(trees):
                rows, times = np.unique(rng.randint(n, size=min(n, ROWS_PER_TREE)), return_counts=True)
                tree.fit(inputs[rows], outputs[rows], sample_weight=times.astype(float), check_input=False)
                votes += tree.predict(unknown, check_input=False).reshape(votes.shape)
        return np.asarray(classes[votes.argmax(axis=1)] if self.classifies else votes[:, 0] / trees)
