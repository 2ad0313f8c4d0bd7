"""Are certain pairs of rows more alike than the table's components explain?

A class that sorts the file is a component, and is gone from what the components leave. Dependence is not.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pcascope.analysis.algebra import eigenpairs, gram, inverse_root, leading, squared_norms
from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.preparing.blocks import gather, sample_rows

MOST_ROWS = 2_000
MOST_CELLS = 300_000


@dataclass(frozen=True)
class Likeness:
    correlation: float  # between the rows of a pair, beyond that of any two rows
    error: float  # its standard error among independent rows

    @property
    def z(self) -> float:
        return self.correlation / self.error


class Leftovers:
    """Some rows of a table, less their components. A pair's rows go by their positions among these."""

    def __init__(
        self, matrix: Matrix, rows: Indices, most_components: int | None = None, *, weaker: bool = True
    ) -> None:
        table = gather(matrix, rows, sample_rows(matrix.shape[1], MOST_CELLS // len(rows)))
        table -= table.mean(axis=0)
        table *= inverse_root(squared_norms(table))
        n, p = table.shape
        values, vectors = eigenpairs(gram(table))
        values = values[: min(n - 1, p)]
        # Those above the largest eigenvalue of the noise that remains, by Marchenko and Pastur's law.
        before = np.arange(len(values) // 2)
        noise = np.cumsum(values[::-1])[::-1][before] / (p - before) if weaker else 1
        clear = values[before] > noise * (1 + np.sqrt((p - before) / (n - 1 - before))) ** 2 + 1e-9
        count = leading(clear[:most_components])
        scores = table @ vectors[:, :count] / np.sqrt(values[:count]) if n >= p else vectors[:, :count]
        self.removed = np.column_stack([np.full(n, n**-0.5), scores])
        self.values = table - scores @ (scores.T @ table)
        self.freedom = n - 1 - count
        rest = values[count:]
        self.total = max(float(rest.sum()), 1e-6)
        # Correlated columns are worth fewer.
        self.columns = 1 / max(float(rest @ rest) / self.total**2 - 1 / self.freedom, 1 / (p - count))

    def likeness(self, pairs: sparse.csr_array) -> Likeness:
        """`pairs` is symmetric, with 1 for each pair; pairs with −1 are a yardstick to subtract."""
        moved = pairs @ self.removed
        inner = self.removed.T @ moved
        # Taking out components makes the rows unlike along them. These are the moments of what is left.
        expected = -np.trace(inner) / self.freedom
        squares = pairs.power(2).sum() - 2 * np.vdot(moved, moved) + np.vdot(inner, inner)
        squares -= self.freedom * expected**2
        if squares < 1e-6:  # no pair is left to tell
            return Likeness(0, np.inf)
        excess = np.vdot(self.values, pairs @ self.values) / self.total - expected
        # The slope of the rows' products on the pairs.
        return Likeness(excess * self.freedom / squares, np.sqrt(2 / (squares * self.columns)))


def of_one_unit(units: Indices) -> sparse.csr_array:
    members = sparse.csr_array((np.ones(len(units)), (np.arange(len(units)), units)))
    return members @ members.T - sparse.eye_array(len(units), format="csr")


def at_lag(units: Indices, lag: int) -> sparse.csr_array:
    """Of rows that stand unit by unit, in time order."""
    same = (units[lag:] == units[:-lag]).astype(float)
    return sparse.diags_array([same, same], offsets=[lag, -lag], shape=(len(units),) * 2, format="csr")
