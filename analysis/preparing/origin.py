"""The numeric variables before a step along the rows tied them together, and how to take it again."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Floats, Indices, Mask, Matrix, Vector
from pcascope.analysis.preparing.blocks import observed_means
from pcascope.analysis.preparing.spectral import SpectralSteps
from pcascope.analysis.preparing.transforms import Transform


@dataclass(frozen=True)
class Closure:
    """Adjacent columns that add up to the same total in every row."""

    start: int
    stop: int
    total: float

    @property
    def parts(self) -> slice:
        return slice(self.start, self.stop)


@dataclass(frozen=True)
class Origin:
    """With no component, these columns are independent. So a null shuffles them, and then calls `redo`."""

    values: Matrix  # rows × inputs, centred, with 0 in the missing cells; parts of a total as log amounts
    missing: Mask | None
    means: Vector
    closures: tuple[Closure, ...]
    transform: Transform
    untransformed: Mask  # the inputs that have the transform still before them
    steps: SpectralSteps | None
    ranked: bool
    chosen: Indices  # the inputs that become variables

    def redo(self, values: Floats) -> Matrix:
        """The numeric variables that values like these give: centred, with 0 in gaps, and not yet scaled."""
        table = values + self.means
        for closure in self.closures:
            parts = table[:, closure.parts]
            np.exp(parts, out=parts)
            parts *= closure.total / parts.sum(axis=1, keepdims=True)
        if self.missing is not None:
            table[self.missing] = np.nan
        if self.transform.kind != "none" and self.untransformed.any():
            transformed = table.copy()
            self.transform.apply(transformed)
            np.copyto(table, transformed, where=self.untransformed)
        if self.steps:
            table = self.steps.apply(table, observed_means(table))
        if len(self.chosen) < table.shape[1]:
            table = table[:, self.chosen]
        if self.ranked:
            from scipy.stats import rankdata

            table = rankdata(table, axis=0, nan_policy="omit")
        table -= observed_means(table)
        return table if self.missing is None else np.nan_to_num(table, copy=False)
