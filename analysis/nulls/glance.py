"""A count at first sight, for tables whose test takes a while."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import leading
from pcascope.analysis.arrays import Vector
from pcascope.analysis.design import Design
from pcascope.analysis.nulls.eigenvalues import as_products, by_lanczos
from pcascope.analysis.nulls.routes import TableRoute, choose_route
from pcascope.analysis.nulls.summary import observed_eigenvalues
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared

_DRAWS = 2  # the largest eigenvalue of a large table varies so little
_FAR_AHEAD = 1.1


@dataclass(frozen=True)
class FirstLook:
    observed: Vector  # the eigenvalues to test
    far_ahead: (
        int | None
    )  # how many lie well above all those of a few shuffled tables, if that is quick to tell


def first_look(prepared: Prepared, fit: Fit, seed: int, design: Design | None = None) -> FirstLook:
    observed, route = observed_eigenvalues(prepared, fit), choose_route(prepared, design, whole_tables=True)
    if not isinstance(route, TableRoute):
        return FirstLook(observed, None)

    def largest(rng: np.random.Generator) -> float:
        [table] = next(route.tables(rng, 1))
        return float(by_lanczos(as_products(table), 1, tolerance=0.03)[0]) / (len(prepared.matrix) - 1)

    shuffled = max(parallel_map(largest, np.random.default_rng(seed).spawn(_DRAWS)))
    return FirstLook(observed, leading(observed > _FAR_AHEAD * shuffled))
