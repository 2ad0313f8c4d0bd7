"""The test as a series of rounds, each of which any thread or machine draws alike.

Where eigenvalues are dear, a short test comes first: the pilot. It shows which components have failed, and
whether the others stand so high that the remaining draws can be screened.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np

from pcascope.analysis.algebra import leading
from pcascope.analysis.arrays import Floats, Vector
from pcascope.analysis.design import Design
from pcascope.analysis.nulls.columns import MOST_SHARING
from pcascope.analysis.nulls.eigenvalues import leading_eigenvalues
from pcascope.analysis.nulls.routes import TableRoute, choose_route
from pcascope.analysis.nulls.screening import Screen
from pcascope.analysis.nulls.summary import PermutationTest, observed_eigenvalues, summarise
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress, unwatched

FIRST_ROUND = 100  # at most, so that a provisional verdict comes early
KEPT_EIGENVALUES = 2**24  # over all draws
SPARE_BYTES = 2**28  # what the threads may hold together, however small the table
_SPARE_MATRICES = 1.75  # and beside a large one
DEAR_FROM, _VERY_DEAR_FROM = 150, 500  # the table's shorter side
_BRIEF_PRODUCTS = 120_000  # cells; threads that screen smaller tables only wait for Python's lock
_PILOT_ROUNDS = 4  # at least, so that the cores can share it
_SQUARISH = 16  # up to this ratio of the sides, a table is screened sooner than its products are made


def pilot_draws(prepared: Prepared, permutations: int) -> int:
    """0 where no pilot pays."""
    size = min(prepared.matrix.shape)
    draws = 39 if size >= _VERY_DEAR_FROM else 99
    return draws if size >= DEAR_FROM and permutations > draws else 0


class Rounds:
    """All the draws of a test, or those that follow its pilot."""

    def __init__(
        self,
        prepared: Prepared,
        observed: Vector,
        permutations: int,
        seed: int,
        design: Design | None = None,
        pilot: PermutationTest | None = None,
    ) -> None:
        self.prepared, self.observed, self.seed, self.pilot = prepared, observed, seed, pilot
        self.screen = Screen.after(pilot, len(prepared.matrix)) if pilot else None
        shape = prepared.matrix.shape
        squarish = max(shape) < _SQUARISH * min(shape)
        self.route = choose_route(prepared, design, whole_tables=squarish and self.screen is not None)
        self.sizes = self._draws_in_each_round(permutations)
        self.width = self._eigenvalues_kept(permutations)

    def draw(self, rounds: Sequence[int], progress: Progress = unwatched) -> Iterator[Floats]:
        """The null eigenvalues (draws × components) of these rounds, in order."""
        done, total = 0, sum(self.sizes[index] for index in rounds)
        results = parallel_map(
            lambda index: self._round(index, self.sizes[index], self.width),
            rounds,
            most_threads=self._most_threads(),
            waiting=lambda: progress(done / total),
        )
        with closing(results):
            for draws in results:
                done += len(draws)
                progress(done / total)
                yield draws

    def summary(self, drawn: list[Floats]) -> PermutationTest:
        """Of the rounds so far."""
        if not self.pilot:
            return summarise(self.observed, np.concatenate(drawn))
        if not drawn:
            return self.pilot
        if self.screen:
            return summarise(self.observed, self.pilot.draws, screened=np.concatenate(drawn))
        return summarise(self.observed, np.concatenate([self.pilot.draws[:, : self.width], *drawn]))

    def run(self, progress: Progress = unwatched) -> PermutationTest:
        return self.summary(list(self.draw(range(len(self.sizes)), progress)))

    def _most_threads(self) -> int:
        if self.screen and self.prepared.matrix.size < _BRIEF_PRODUCTS:
            return 1
        spare = max(SPARE_BYTES, int(_SPARE_MATRICES * self.prepared.matrix.nbytes))
        return max(1, spare // self.route.round_bytes)

    def _draws_in_each_round(self, permutations: int) -> tuple[int, ...]:
        usual = self.route.round_draws
        if self.screen and isinstance(self.route, TableRoute):  # shuffling is then the dear part
            usual = max(usual, MOST_SHARING)
        if self.pilot:
            first, left = [], permutations - self.pilot.permutations if self.pilot.undecided else 0
        else:
            if min(self.prepared.matrix.shape) >= DEAR_FROM:
                usual = min(usual, math.ceil(permutations / _PILOT_ROUNDS))
            first, left = [min(FIRST_ROUND, usual, permutations)], permutations
        full, rest = divmod(left - sum(first), usual)
        return (*first, *[usual] * full, *[rest] * (rest > 0))

    def _eigenvalues_kept(self, permutations: int) -> int:
        """Of each draw."""
        if self.pilot and self.screen:
            return self.pilot.undecided
        width = self.pilot.draws.shape[1] if self.pilot else len(self.observed)
        if width * permutations <= KEPT_EIGENVALUES:
            return width
        # Too many to keep. Keep those that fit, and in any case well past where the count will stop.
        ahead = self.observed[:width] > self._round(len(self.sizes), 1, width)[0]
        return min(width, max(KEPT_EIGENVALUES // permutations, 2 * leading(ahead) + 10))

    def _round(self, index: int, draws: int, width: int) -> Floats:
        rng = np.random.default_rng([self.seed, index, bool(self.pilot)])
        if self.screen:
            values = list(self.screen.eigenvalues(self.route, rng, draws, width))
        else:
            values = [leading_eigenvalues(grams, width) for grams in self.route.grams(rng, draws)]
        return np.concatenate(values) / (len(self.prepared.matrix) - 1)


def permutation_test(
    prepared: Prepared,
    fit: Fit,
    *,
    permutations: int,
    seed: int,
    design: Design | None = None,
    progress: Progress = unwatched,
) -> PermutationTest:
    """The whole test at once."""
    observed, first = observed_eigenvalues(prepared, fit), pilot_draws(prepared, permutations)
    pilot = Rounds(prepared, observed, first, seed, design).run(lambda _: progress(0)) if first else None
    return Rounds(prepared, observed, permutations, seed, design, pilot).run(progress)
