"""The numeric variables before a step along the rows tied them together, and how to take it again."""

from dataclasses import dataclass, replace

import numpy as np

from pcascope.analysis.arrays import Floats, Indices, Mask, Matrix, Vector
from pcascope.analysis.preparing.blocks import observed_means
from pcascope.analysis.preparing.shares import Closure, log_amounts
from pcascope.analysis.preparing.spectral import SpectralSteps
from pcascope.analysis.preparing.transforms import ROW_WISE, Transform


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
            table = replace(self.steps, reference=observed_means(table)).apply(table)
        if len(self.chosen) < table.shape[1]:
            table = table[:, self.chosen]
        if self.ranked:
            from scipy.stats import rankdata

            table = rankdata(table, axis=0, nan_policy="omit")
        table -= observed_means(table)
        return table if self.missing is None else np.nan_to_num(table, copy=False)


def origin_of(
    read: Matrix,
    transform: Transform,
    closures: tuple[Closure, ...],
    steps: SpectralSteps | None,
    ranked: bool,
    chosen: Indices,
) -> Origin:
    """From the values as they were read.

    What can be transformed beforehand is, since a null that flips signs may leave the transform's domain.
    """
    untransformed = np.full(read.shape[1], transform.kind in ROW_WISE)
    values = read.copy(order="F")
    if transform.kind not in ROW_WISE:
        transform.apply(values)
    for closure in closures:
        values[:, closure.parts] = log_amounts(read[:, closure.parts])
        untransformed[closure.parts] = True
    means, missing = observed_means(values), np.isnan(values)
    values -= means
    values[missing] = 0
    gaps = missing if missing.any() else None
    return Origin(values, gaps, means, closures, transform, untransformed, steps, ranked, chosen)
