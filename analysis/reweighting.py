"""The PCA of some rows of a matrix, centred and scaled anew, without a copy of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import (
    LARGEST_EXACT,
    SCALING_POWER,
    axes,
    inverse_root,
    spectrum,
    squared_norms,
    summed_products,
)
from pcascope.analysis.arrays import Floats, Indices, Vector
from pcascope.analysis.blocks import blocks, product_blocks
from pcascope.analysis.prepared import Prepared

# From the variances of some columns, and which columns they are, to the factors that scale them.
Rescaling = Callable[[Vector, slice], Vector]

_CONSTANT = 1e-9  # the share of its variance below which a variable has none left but rounding


def rescaling(prepared: Prepared, whole: Vector) -> Rescaling:
    """What scales some rows as the table, with these variances, was. A variable made constant drops out."""

    def factors(variances: Vector, columns: slice) -> Vector:
        ratios = variances / whole[columns]
        return (ratios > _CONSTANT) * inverse_root(ratios) ** SCALING_POWER[prepared.scale]

    return factors


@dataclass(frozen=True)
class Refit:
    eigenvalues: Vector
    weights: Floats  # variables × the leading components, of any sign
    means: Vector
    factors: Vector
    variances: Vector  # after scaling

    @property
    def rank(self) -> int:
        """How many of the components are more than rounding."""
        return int(np.count_nonzero(self.eigenvalues > 1e-14 * self.eigenvalues[0]))


def refit(
    matrix: Floats,
    rows: Indices,
    count: int,
    rescale: Rescaling = lambda variances, _: np.ones(len(variances)),
    *,
    eigenvalues: int | None = None,
    precision: type[np.floating] = np.float64,
) -> Refit:
    """`count` components of these rows, which may repeat; and as many eigenvalues, unless more are asked."""
    n, p = matrix.shape
    times = np.bincount(rows, minlength=n)
    distinct = np.flatnonzero(times)
    roots = np.sqrt(times[distinct] / (len(rows) - 1)).astype(precision)[:, None]
    means = (times / len(rows)).astype(matrix.dtype) @ matrix
    factors, variances = np.empty(p), np.empty(p)

    def centred(some: slice, columns: slice) -> Floats:
        part = matrix.T[columns].take(distinct[some], axis=1).T.astype(precision, copy=False)
        part -= means[columns].astype(precision)
        part *= roots[some]
        return part

    def scaled(columns: slice) -> Floats:
        part = centred(slice(None), columns)
        variances[columns] = squared_norms(part)
        factors[columns] = rescale(variances[columns], columns)
        part *= factors[columns].astype(precision)
        return part

    values: Vector
    weights: Floats
    if min(len(distinct), p) > LARGEST_EXACT:
        values, weights = axes(scaled(slice(None)), eigenvalues or count)
    elif len(distinct) >= p:
        products = summed_products(centred(some, slice(None)) for some in product_blocks(len(distinct), p))
        variances[:] = np.diag(products)
        factors[:] = rescale(variances, slice(None))
        products *= factors
        products *= factors[:, None]
        values, weights = spectrum(products, count)
    else:
        parts = (scaled(some).T for some in product_blocks(p, len(distinct)))
        values, left = spectrum(summed_products(parts), count)
        # Below rounding, a component does not exist.
        real = values[:count] * (values[:count] > 10 * np.finfo(precision).eps * values[0])
        mixtures = np.zeros((n, len(real)))
        mixtures[distinct] = left * roots * inverse_root(real)
        mixtures[distinct] -= np.outer(times[distinct] / len(rows), mixtures.sum(axis=0))  # which centres
        weights = np.empty((p, len(real)), precision)
        for some in blocks(p, n):
            weights[some] = matrix[:, some].T @ mixtures * factors[some, None]
    return Refit(values[: eigenvalues or count], weights[:, :count], means, factors, variances * factors**2)
