"""A quick proof that a shuffled table reaches none of the components that are still being tested.

Where those stand well above the null's largest eigenvalue, a few products with a vector show it, and the
table needs neither its sums of products nor its eigenvalues.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from pcascope.analysis.arrays import Floats
from pcascope.analysis.nulls.direct import products
from pcascope.analysis.nulls.eigenvalues import leading_eigenvalues, times_products
from pcascope.analysis.nulls.routes import Route, TableRoute
from pcascope.analysis.nulls.summary import PermutationTest

_LEAST_GAP = 1.1  # with less room between the two, the eigenvalues are quicker
_MOST_STEPS = 30
_OVERLOOKED = 1e-4  # about the chance that a draw which does reach the threshold is cleared


@dataclass(frozen=True)
class Screen:
    """Both eigenvalues are sums of squares, as the routes give them."""

    usual: float  # the largest eigenvalue among the first draws
    threshold: float  # the smallest eigenvalue that is still being tested

    @classmethod
    def after(cls, pilot: PermutationTest, rows: int) -> Self | None:
        usual, threshold = float(pilot.draws[:, 0].max()), float(pilot.observed[pilot.undecided - 1])
        if not 0 < _LEAST_GAP * usual < threshold:
            return None
        return cls(usual * (rows - 1), threshold * (rows - 1))

    def eigenvalues(self, route: Route, rng: np.random.Generator, draws: int, width: int) -> Iterator[Floats]:
        """The leading ones of each draw, or zeros where it is cleared."""
        [starts], as_tables = rng.spawn(1), isinstance(route, TableRoute)
        for batch in route.tables(rng, draws) if isinstance(route, TableRoute) else route.grams(rng, draws):
            for matrix in batch:
                times = times_products(matrix) if as_tables else matrix.__matmul__
                if self.clears(times, starts.standard_normal(min(matrix.shape), matrix.dtype)):
                    yield np.zeros((1, width), matrix.dtype)
                else:
                    yield leading_eigenvalues(products(matrix[None]) if as_tables else matrix[None], width)

    def clears(self, times: Callable[[Floats], Floats], start: Floats) -> bool:
        """Whether the matrix that `times` multiplies by has no eigenvalue at the threshold or above.

        Chebyshev's polynomials stay within ±1 up to `usual`, and grow fast beyond it. The vector `start` is
        standard normal, and so has a standard normal part along any eigenvector. If the vector stays far
        smaller than such a part would have grown at the threshold, there is no eigenvalue there.
        """

        def mapped(vector: Floats) -> Floats:  # takes the eigenvalues from 0 to `usual` to the range ±1
            return times(vector) * (2 / self.usual) - vector

        growth = math.acosh(2 * self.threshold / self.usual - 1)
        earlier, vector = start, mapped(start)
        for degree in range(1, _MOST_STEPS):
            length, at_threshold = math.sqrt(vector @ vector), math.cosh(degree * growth)
            if length < _OVERLOOKED * at_threshold:
                return True
            if length > 1e8:  # something does lie well beyond `usual`
                return False
            earlier, vector = vector, 2 * mapped(vector) - earlier
        return False
