"""Removing a batch from the products of shuffled tables, so that the tall and wide routes can serve."""

from collections.abc import Iterator

import numpy as np

from pcascope.analysis.arrays import Floats
from pcascope.analysis.nulls.tall import Tall
from pcascope.analysis.nulls.wide import Wide
from pcascope.analysis.removed import Removed


class Removing:
    """For complete numeric tables. One factor restores all variances, which a removal lowers about alike."""

    trusted = True

    def __init__(self, route: Tall | Wide, removed: Removed) -> None:
        self.route, self.removed = route, removed
        self.round_draws, self.round_bytes = route.round_draws, route.round_bytes

    def grams(self, rng: np.random.Generator, draws: int) -> Iterator[Floats]:
        remove = self._from_variables if isinstance(self.route, Tall) else self._from_rows
        for grams in self.route.grams(rng, draws):
            for gram in grams:
                remove(gram)
            yield grams

    def _from_rows(self, gram: Floats) -> None:
        left = self.removed.residuals(self.removed.residuals(gram).T)
        gram[:] = left * (np.trace(gram) / np.trace(left))

    def _from_variables(self, gram: Floats) -> None:
        """Chance correlations grow to those of so many fewer rows."""
        freedom, squares = len(self.removed.codes) - 1, gram.diagonal().copy()
        gram *= np.sqrt(freedom / (freedom - self.removed.rank))
        np.fill_diagonal(gram, squares)
