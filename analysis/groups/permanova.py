"""PERMANOVA with Euclidean distance, which is a linear model of all variables and needs no distances."""

import itertools
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Matrix
from pcascope.analysis.groups.dispersion import Dispersion, compare_spreads
from pcascope.analysis.groups.model import Chance
from pcascope.analysis.groups.question import Question
from pcascope.analysis.groups.strata import Kind
from pcascope.analysis.observations.discoveries import adjusted
from pcascope.analysis.observations.grouping import Categorical
from pcascope.analysis.progress import Progress, between, unwatched

MOST_PAIRED_GROUPS = 12


@dataclass(frozen=True)
class TermTest:
    name: str
    freedom: int
    error_freedom: int
    f: float
    r2: float  # the share of the variance of the rows compared
    chance: Chance
    shuffled: Kind


@dataclass(frozen=True)
class Comparison:
    terms: tuple[TermTest, ...]  # the column; then a second factor and their interaction, if testable
    groups: tuple[str, ...]  # none for a numeric column
    dispersion: Dispersion | None
    rows: int
    left_out: int  # rows without a value

    @property
    def main(self) -> TermTest:
        return self.terms[0]


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    test: TermTest
    q: float  # adjusted over the pairs by Benjamini and Hochberg


def compare(
    matrix: Matrix, question: Question, *, permutations: int, seed: int, progress: Progress = unwatched
) -> Comparison:
    response, rng, count = _narrowed(matrix), np.random.default_rng(seed), len(question.all_terms)
    tests = [
        _test(response, question, at, permutations, rng, _part(progress, at, count)) for at in range(count)
    ]
    if tests[0] is None:
        raise question.refusal(question.models(response)[1])
    rows = int(np.count_nonzero(question.used))
    return Comparison(
        tuple(filter(None, tests)),
        _names(question),
        compare_spreads(response, question, permutations, rng),
        rows,
        len(matrix) - rows,
    )


def compare_pairs(
    matrix: Matrix, question: Question, *, permutations: int, seed: int, progress: Progress = unwatched
) -> tuple[Pair, ...]:
    """Each pair of groups on its own rows, where it has enough of them."""
    names = dict(zip(question.codes.tolist(), _names(question), strict=True))
    if len(names) > MOST_PAIRED_GROUPS:
        return ()
    response, rng, pairs = _narrowed(matrix), np.random.default_rng(seed), [*itertools.combinations(names, 2)]
    found = {}
    for done, (first, second) in enumerate(pairs):
        watch = _part(progress, done, len(pairs))
        if test := _test(response, question.between(first, second), 0, permutations, rng, watch):
            found[names[first], names[second]] = test
    q_values = adjusted(np.array([test.chance.p for test in found.values()]))
    return tuple(Pair(*pair, found[pair], float(q)) for pair, q in zip(found, q_values, strict=True))


def _test(
    response: Matrix,
    question: Question,
    at: int,
    permutations: int,
    rng: np.random.Generator,
    progress: Progress,
) -> TermTest | None:
    sized, tested = question.models(response, at)
    if not (sized.testable and tested.testable):
        return None
    rows = response if question.used.all() else response[question.used] - response[question.used].mean(axis=0)
    share = sized.squares()[0].sum() / max(squared_norms(rows).sum(), np.finfo(float).tiny)
    chance = tested.chance(permutations, rng, progress)
    name = question.all_terms[at].name
    return TermTest(name, *sized.freedom, sized.pseudo_f(), float(share), chance, tested.stratum.kind)


def _part(progress: Progress, at: int, count: int) -> Progress:
    return between(progress, at / count, (at + 1) / count)


def _names(question: Question) -> tuple[str, ...]:
    column = question.column
    return tuple(column.levels[code] for code in question.codes) if isinstance(column, Categorical) else ()


def _narrowed(matrix: Matrix) -> Matrix:
    """Rows at the same distances from each other, with no more columns than there are rows."""
    if matrix.shape[1] <= len(matrix):
        return matrix
    squares, axes = np.linalg.eigh(matrix @ matrix.T)
    narrow = axes * np.sqrt(np.maximum(squares, 0))
    return np.asarray(narrow - narrow.mean(axis=0))
