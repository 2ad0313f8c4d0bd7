"""What was taken out of every variable before the PCA: batches, subjects and covariates."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Floats, Indices, Matrix


@dataclass(frozen=True)
class Removed:
    """The space that the removed columns span, with the constant.

    The column with the most levels is kept as codes, so that thousands of subjects need no matrix.
    """

    columns: tuple[str, ...]
    codes: Indices  # each row's level of that column, from 0 without gaps; all 0 with only covariates
    basis: Matrix  # rows × the rest, orthonormal, and with mean 0 in each of those levels

    @property
    def rank(self) -> int:
        """The degrees of freedom that the rows lost, beyond the one that centring takes."""
        return int(self.codes.max() + self.basis.shape[1])

    def residuals(self, values: Floats) -> Matrix:
        """What is left of each column (rows × columns) after the same removal."""
        within = values - level_means(values, self.codes)[self.codes]
        return np.asarray(within - self.basis @ (self.basis.T @ within))


def level_means(values: Floats, codes: Indices, levels: int = 0) -> Matrix:
    """The mean row of each level; 0 for a level without rows."""
    from scipy.sparse import csc_array

    counts = np.bincount(codes, minlength=levels)
    averaging = csc_array((1 / counts[codes], codes, np.arange(len(codes) + 1)), (len(counts), len(codes)))
    return np.asarray(averaging @ values)
