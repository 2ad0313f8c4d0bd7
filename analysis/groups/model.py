"""One term of a linear model, and its tests: of all columns of a response together, and of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betainc

from pcascope.analysis.algebra import squared_norms
from pcascope.analysis.arrays import Floats, Matrix, Vector
from pcascope.analysis.groups.moderation import Prior
from pcascope.analysis.groups.shuffling import products_in, shuffled_products
from pcascope.analysis.groups.strata import Stratum
from pcascope.analysis.groups.terms import Term, orthonormal
from pcascope.analysis.progress import Progress, unwatched

_TIED = 1e-9  # statistics this close are equal but for rounding
_FEWEST_TO_CHECK = 100  # rearrangements, to check the F distribution with


@dataclass(frozen=True)
class Chance:
    """The outcome of a permutation test."""

    p: float
    smallest_p: float  # that the arrangements allow
    arrangements: int
    exact: bool  # these are all that exist


@dataclass(frozen=True)
class Model:
    """Shuffling the residuals of the earlier terms and fitting all again is Freedman and Lane's test."""

    stratum: Stratum
    residuals: Matrix  # units × the response's columns, less the covariates and the earlier terms
    basis: Matrix  # orthonormal: those, then what the term adds, then what later terms add
    own: slice  # the term's columns in it

    @classmethod
    def of(
        cls,
        response: Matrix,
        stratum: Stratum,
        term: Term,
        earlier: Sequence[Term] = (),
        later: Sequence[Term] = (),
    ) -> "Model":
        nothing = np.empty((len(response), 0))
        parts = [stratum.covariates, *(each.columns for each in earlier)]
        before = orthonormal(stratum.units(np.hstack(parts)))
        added = orthonormal(stratum.units(term.columns), before)
        after = orthonormal(stratum.units(np.hstack([nothing, *(t.columns for t in later)])), before, added)
        residuals = stratum.units(response)
        if before.size:
            residuals = residuals - before @ (before.T @ residuals)
        start = before.shape[1]
        return cls(
            stratum, residuals, np.hstack([before, added, after]), slice(start, start + added.shape[1])
        )

    @property
    def freedom(self) -> tuple[int, int]:
        """The degrees of freedom of the term, and of the error."""
        return self.own.stop - self.own.start, self.stratum.freedom - self.basis.shape[1]

    @property
    def testable(self) -> bool:
        return min(self.freedom) > 0

    def squares(self) -> tuple[Vector, Vector]:
        """Each column's sum of squares that the term explains, and that no term does."""
        explained = np.square(self.basis.T @ self.residuals)
        unexplained = squared_norms(self.residuals) - explained.sum(axis=0)
        return explained[self.own].sum(axis=0), np.maximum(unexplained, 0)

    def pseudo_f(self) -> float:
        explained, unexplained = (part.sum() for part in self.squares())
        # Groups without any scatter get a huge F, and not an infinite one.
        unexplained = max(unexplained, explained * 1e-12, np.finfo(float).tiny)
        return float(explained / unexplained * self.freedom[1] / self.freedom[0])

    def chance(self, permutations: int, rng: np.random.Generator, progress: Progress = unwatched) -> Chance:
        """Of a pseudo-F as large, over all columns together."""
        response, exchange = self.stratum.levelled(self.residuals), self.stratum.exchange
        total = squared_norms(response).sum()

        def shares(products: Floats) -> Vector:
            return self._shares(np.einsum("dmp,dmp->dm", products, products), total)

        observed = shares((self.basis.T @ response)[None])[0] / self._shared_roughness(response)[0] - _TIED
        if (orders := exchange.every_order(self.basis, permutations + 1)) is not None:
            every = shares(products_in(orders, self.basis, response))
            p, smallest = np.mean(every >= observed), np.mean(every >= every.max() - _TIED)
            return Chance(float(p), float(smallest), len(every), exact=True)
        reached = done = 0
        for products in shuffled_products(self.basis, response, exchange, permutations, rng):
            reached += int(np.count_nonzero(shares(products) >= observed))
            done += len(products)
            progress(done / permutations)
        return Chance((1 + reached) / (1 + done), 1 / (1 + done), done, exact=False)

    def column_p_values(self, permutations: int, rng: np.random.Generator, prior: Prior) -> Vector:
        """Of each column's F test.

        Skewed columns and small groups make a large F commoner than its distribution says. So the F values
        of all columns are pooled over rearrangements, and a p-value is raised where these show it too small.
        """
        response = self.stratum.levelled(self.residuals, each_column=True)
        explained, unexplained = replace(self, residuals=response).squares()
        observed = explained / np.maximum(explained + unexplained + prior.squares, np.finfo(float).tiny)
        observed /= self._shared_roughness(response, each_column=True)
        p_values = f_test(observed, self.freedom[0], self.freedom[1] + prior.freedom)
        exchange = self.stratum.exchange
        if permutations < _FEWEST_TO_CHECK or exchange.every_order(self.basis, _FEWEST_TO_CHECK) is not None:
            return p_values
        totals, reached = squared_norms(response) + prior.squares, np.zeros(len(observed))
        for products in shuffled_products(self.basis, response, exchange, permutations, rng):
            pooled = np.sort(self._shares(np.square(products), totals), axis=None)
            reached += len(pooled) - np.searchsorted(pooled, observed - _TIED)
        at_least = (reached - np.sqrt(reached)) / (permutations * len(observed))
        return np.maximum(p_values, at_least)

    def _shared_roughness(self, response: Matrix, *, each_column: bool = False) -> Vector:
        """How much chance grows where a series is rough at the times when the term is (White's variance)."""
        if self.stratum.kind != "series":
            return np.ones(1)
        pulls = np.square(self.stratum.in_time(self.basis[:, self.own])).sum(axis=1)
        squares = np.square(self.stratum.in_time(response))
        squares = squares if each_column else squares.sum(axis=1, keepdims=True)
        evenly = np.maximum(pulls.mean() * squares.sum(axis=0), np.finfo(float).tiny)
        return np.asarray(np.maximum(pulls @ squares / evenly, 1))

    def _shares(self, squares: Floats, total: Vector) -> Vector:
        """The term's share of what the other terms leave, which rises with F. Axis 1 is the basis's."""
        explained = squares[:, self.own].sum(axis=1)
        left = total - squares.sum(axis=1) + explained
        return np.asarray(explained / np.maximum(left, np.maximum(total * _TIED, np.finfo(float).tiny)))


def f_test(shares: Vector, term_freedom: int, error_freedom: float) -> Vector:
    """The p-values of a term that explains these shares."""
    return np.asarray(betainc(error_freedom / 2, term_freedom / 2, 1 - np.minimum(shares, 1)))
