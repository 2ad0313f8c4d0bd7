"""A count at first sight, for tables whose test takes a while."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import leading
from pcascope.analysis.arrays import Vector
from pcascope.analysis.design import Design
from pcascope.analysis.nulls.eigenvalues import as_products, by_lanczos
from pcascope.analysis.nulls.flips import Coefficients
from pcascope.analysis.nulls.routes import TableRoute, choose_route
from pcascope.analysis.nulls.summary import observed_eigenvalues
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared

_FAR_AHEAD = 1.15


@dataclass(frozen=True)
class FirstLook:
    observed: Vector  # the eigenvalues to test
    far_ahead: int | None  # how many lie well above all those of the null, if that is quick to tell


def first_look(prepared: Prepared, fit: Fit, seed: int, design: Design | None = None) -> FirstLook:
    """The largest eigenvalue of a large table varies so little that one draw of each null tells it.

    One is the test's own. The other gives each cell a random sign, and so keeps rows of unequal noise.
    """
    observed, route = observed_eigenvalues(prepared, fit), choose_route(prepared, design, whole_tables=True)
    if not isinstance(route, TableRoute):
        return FirstLook(observed, None)
    precision = np.float32 if prepared.scale == "unit" else np.float64
    flipped = Coefficients(prepared.tested.T, prepared.source_of, None, np.dtype(precision))

    def largest(null: TableRoute | Coefficients) -> float:
        [table] = next(null.tables(np.random.default_rng(seed), 1))
        return float(by_lanczos(as_products(table), 1, tolerance=0.03)[0]) / (len(prepared.matrix) - 1)

    nulls: list[TableRoute | Coefficients] = [route, flipped]
    return FirstLook(observed, leading(observed > _FAR_AHEAD * max(parallel_map(largest, nulls))))
