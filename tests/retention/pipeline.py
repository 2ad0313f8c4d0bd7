"""The stages before retention, on a matrix of cells."""

import numpy as np

from benchmarks.planted import as_table
from pcascope.analysis.nulls import permutation_test
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.preparing import prepare


def fitted(cells, categorical=0, **recipe):
    prepared = prepare(as_table(cells, categorical), Recipe(**recipe)).prepared
    return prepared, fit_pca(prepared.matrix)


def permuted(cells, categorical=0, permutations=99, **recipe):
    preparation = prepare(as_table(cells, categorical), Recipe(**recipe))
    fit = fit_pca(preparation.prepared.matrix)
    return preparation, fit, permutation_test(preparation.prepared, fit, permutations=permutations, seed=0)


def with_categories(cells, count):
    """The last columns cut into four levels of unequal size."""
    cut = [np.digitize(column, np.quantile(column, [0.4, 0.7, 0.9])) for column in cells.T[-count:]]
    return np.column_stack([cells[:, :-count], *cut])
