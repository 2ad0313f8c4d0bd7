"""The test as a series of rounds, each of which any thread or machine draws alike."""

from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np

from pcascope.analysis.algebra import leading
from pcascope.analysis.arrays import Floats
from pcascope.analysis.design import Design
from pcascope.analysis.nulls.eigenvalues import leading_eigenvalues
from pcascope.analysis.nulls.routes import Route, choose_route
from pcascope.analysis.nulls.summary import PermutationTest, observed_eigenvalues, summarise
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.progress import Progress, unwatched

FIRST_ROUND = 100  # at most, so that a provisional verdict comes early
KEPT_EIGENVALUES = 2**24  # over all draws
SPARE_BYTES = 2**28  # what the threads may hold together, however small the table


def plan_rounds(prepared: Prepared, permutations: int, design: Design | None = None) -> tuple[int, ...]:
    """The number of draws in each round."""
    return _plan(choose_route(prepared, design), permutations)


def draw_rounds(
    prepared: Prepared,
    fit: Fit,
    rounds: Sequence[int] | None,
    *,
    permutations: int,
    seed: int,
    design: Design | None = None,
    progress: Progress = unwatched,
) -> Iterator[Floats]:
    """The null eigenvalues (draws × components) of these rounds, or of all, in order."""
    route = choose_route(prepared, design)
    plan = _plan(route, permutations)
    rounds = range(len(plan)) if rounds is None else rounds

    def draw(index: int, draws: int, components: int) -> Floats:
        batches = route.grams(np.random.default_rng([seed, index]), draws)
        values = [leading_eigenvalues(grams, components) for grams in batches]
        return np.concatenate(values) / (len(prepared.matrix) - 1)

    width = len(fit.eigenvalues)
    if width * permutations > KEPT_EIGENVALUES:
        # Too many to keep. Keep those that fit, and in any case well past where the count will stop.
        ahead = observed_eigenvalues(prepared, fit) > draw(len(plan), 1, width)[0]
        reach = 2 * leading(ahead) + 10
        width = min(width, max(KEPT_EIGENVALUES // permutations, reach))

    done, total = 0, sum(plan[index] for index in rounds)
    results = parallel_map(
        lambda index: draw(index, plan[index], width),
        rounds,
        most_threads=max(1, max(SPARE_BYTES, 2 * prepared.matrix.nbytes) // route.round_bytes),
        waiting=lambda: progress(done / total),
    )
    with closing(results):
        for draws in results:
            done += len(draws)
            progress(done / total)
            yield draws


def permutation_test(
    prepared: Prepared,
    fit: Fit,
    *,
    permutations: int,
    seed: int,
    design: Design | None = None,
    progress: Progress = unwatched,
) -> PermutationTest:
    draws = draw_rounds(
        prepared, fit, None, permutations=permutations, seed=seed, design=design, progress=progress
    )
    return summarise(prepared, fit, np.concatenate(list(draws)))


def _plan(route: Route, permutations: int) -> tuple[int, ...]:
    first = min(FIRST_ROUND, route.round_draws, permutations)
    full, rest = divmod(permutations - first, route.round_draws)
    return (first, *[route.round_draws] * full, *[rest] * (rest > 0))
