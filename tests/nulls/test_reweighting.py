import numpy as np
import pytest

from benchmarks import tables
from pcascope.analysis.algebra import condensed
from pcascope.analysis.reweighting import refit


@pytest.mark.parametrize("shape", [(60, 8), (8, 60), (900, 400), (250, 700)])
@pytest.mark.parametrize(("precision", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-4)])
def test_a_refit_is_the_pca_of_a_copy_of_the_rows(shape, precision, tolerance):
    rng = np.random.default_rng(0)
    matrix, rows = tables.structured(rng, shape) + 1, rng.integers(shape[0], size=shape[0])
    found = refit(matrix, rows, 3, lambda variances, _: variances**-0.5, eigenvalues=4, precision=precision)
    copy = matrix[rows]
    _, singular, right = np.linalg.svd((copy - copy.mean(axis=0)) / copy.std(axis=0, ddof=1), False)
    np.testing.assert_allclose(found.eigenvalues, singular[:4] ** 2 / (len(rows) - 1), rtol=tolerance)
    np.testing.assert_allclose(np.abs(found.weights), np.abs(right[:3].T), atol=tolerance)
    np.testing.assert_allclose(found.means, copy.mean(axis=0))
    np.testing.assert_allclose(found.variances, 1)


def test_condensed_rows_keep_the_products_of_dependent_and_tiny_columns():
    values = np.random.default_rng(0).normal(size=(50, 4))
    rows = np.c_[values, values.sum(axis=1), np.zeros(50)] * [1e6, 1, 1e-6, 1, 1, 1]
    root = condensed(rows)
    assert root.shape == (6, 6)
    np.testing.assert_allclose(root.T @ root, rows.T @ rows)
