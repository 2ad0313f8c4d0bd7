import tracemalloc

import numpy as np
import pytest
from scipy.linalg import lapack
from sklearn import datasets

from benchmarks import tables
from pcascope.analysis import pca
from pcascope.analysis.nulls import eigenvalues, permutation_test
from pcascope.analysis.pca import fit_pca


def centred(values):
    return np.asfortranarray(values - values.mean(axis=0))


def jacobi_eigenvalues(matrix):
    """LAPACK's Jacobi SVD, which keeps its relative accuracy however rows and columns are scaled."""
    singular, _, _, work, _, _ = lapack.dgejsv(matrix if len(matrix) > matrix.shape[1] else matrix.T, joba=2)
    return (singular * work[0] / work[1]) ** 2 / (len(matrix) - 1)


def assert_principal(fit, matrix, rtol):
    count = len(fit.eigenvalues)
    np.testing.assert_allclose(fit.eigenvalues, jacobi_eigenvalues(matrix)[:count], rtol=rtol)
    np.testing.assert_allclose(fit.weights.T @ fit.weights, np.eye(count), atol=1e-8)
    scores = fit.scores(matrix, count) / np.sqrt(fit.eigenvalues * (len(matrix) - 1))
    np.testing.assert_allclose(scores.T @ scores, np.eye(count), atol=1e-5)
    assert (fit.weights.max(axis=0) >= -fit.weights.min(axis=0) - 1e-9).all()


def test_eigenvalues_of_r():
    # prcomp(table, scale. = TRUE)$sdev^2
    cancer = fit_pca(tables.prepared(datasets.load_breast_cancer().data).matrix)
    expected = [13.281608, 5.691355, 2.817949, 1.980640, 1.648731, 1.207357, 0.675220]
    np.testing.assert_allclose(cancer.eigenvalues[:7], expected, atol=1e-6)
    assert cancer.eigenvalues.prod() / 2.0817e-31 == pytest.approx(1, rel=1e-4)
    assert (cancer.count_for_variance(0.8), cancer.count_for_variance(0.95)) == (5, 10)
    iris = fit_pca(tables.prepared(datasets.load_iris().data).matrix)
    np.testing.assert_allclose(iris.eigenvalues, [2.918498, 0.914030, 0.146757, 0.020715], atol=1e-6)
    np.testing.assert_allclose(iris.weights[:, 0], [0.521066, -0.269347, 0.580413, 0.564857], atol=1e-6)


@pytest.mark.parametrize("shape", [(200, 12), (13, 12), (12, 12), (12, 200), (2, 5)])
@pytest.mark.parametrize("sizes", ["alike", "graded", "one huge"])
def test_every_component_is_accurate_whatever_the_sizes_of_the_columns(shape, sizes):
    rng = np.random.default_rng(0)
    powers = {"alike": 0, "graded": rng.uniform(-5, 5, shape[1]), "one huge": 9 * (np.arange(shape[1]) == 3)}
    matrix = centred(tables.structured(rng, shape) * 10.0 ** powers[sizes])
    matrix.flags.writeable = False
    fit = fit_pca(matrix)
    assert len(fit.eigenvalues) == min(shape[0] - 1, shape[1])
    assert_principal(fit, matrix, rtol=1e-7)


@pytest.mark.parametrize("shape", [(300, 10), (10, 300)])
@pytest.mark.parametrize(("noise", "exist"), [(0, 4), (1e-7, 9)])
def test_exact_dependence_is_no_component_but_near_dependence_is(shape, noise, exist):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(shape[0], 4)) @ rng.normal(size=(4, shape[1])) + noise * rng.normal(size=shape)
    matrix = centred(values + 1_000)
    fit = fit_pca(matrix)
    assert len(fit.eigenvalues) == exist + (noise > 0 and shape[0] > shape[1])
    assert_principal(fit, matrix, rtol=1e-5)


def test_a_total_of_tiny_columns_is_recognised_beside_a_huge_one():
    values = np.random.default_rng(2).normal(size=(100, 4)) * [1e12, 1e-2, 1e-2, 1]
    values[:, 3] = values[:, 1] + values[:, 2]
    assert len(fit_pca(centred(values)).eigenvalues) == 3


def test_of_two_equal_weights_the_first_is_positive():
    for seed in range(20):
        matrix = tables.prepared(np.random.default_rng(seed).normal(size=(30, 2))).matrix
        assert (fit_pca(matrix).weights[0] > 0).all()


@pytest.mark.parametrize("shape", [(150, 110), (110, 150)])
def test_large_tables_get_their_leading_components_and_the_same_test(shape, monkeypatch):
    prepared = tables.prepared(tables.structured(np.random.default_rng(3), shape))
    full = fit_pca(prepared.matrix)
    expected = permutation_test(prepared, full, permutations=19, seed=0).draws[:, : pca.LEADING]
    for module in (pca, eigenvalues):
        monkeypatch.setattr(module, "LARGEST_EXACT", 100)
    fit = fit_pca(prepared.matrix)
    assert (fit.truncated, full.truncated) == (True, False)
    np.testing.assert_allclose(fit.explained, full.explained[: pca.LEADING])
    np.testing.assert_allclose(fit.weights, full.weights[:, : pca.LEADING], atol=1e-8)
    np.testing.assert_allclose(
        permutation_test(prepared, fit, permutations=19, seed=0).draws, expected, rtol=1e-4
    )


@pytest.mark.parametrize("shape", [(50_000, 20), (50, 20_000)])
@pytest.mark.parametrize("kind", ["clean", "categorical"])
def test_fitting_holds_little_more_than_one_copy(shape, kind):
    rng = np.random.default_rng(4)
    matrix = tables.variant(rng, shape, kind, tables.noise(rng, shape)).matrix
    matrix.flags.writeable = False
    fit_pca(matrix)  # loads the solver
    tracemalloc.start()
    fit_pca(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * matrix.nbytes


@pytest.mark.parametrize("shape", [(200, 30), (30, 200)])
def test_a_large_fit_reports_between_blocks_and_is_the_same(shape, monkeypatch):
    matrix, seen = tables.prepared(tables.structured(np.random.default_rng(0), shape)).matrix, []
    whole = fit_pca(matrix)
    monkeypatch.setattr("pcascope.analysis.pca._STEP", 20_000)
    fit = fit_pca(matrix, seen.append)
    assert len(seen) >= 10
    assert seen == sorted(seen)
    np.testing.assert_allclose(fit.eigenvalues, whole.eigenvalues)
    np.testing.assert_allclose(fit.weights, whole.weights, atol=1e-9)


def test_a_truncated_fit_can_be_cancelled(monkeypatch):
    monkeypatch.setattr("pcascope.analysis.pca.LARGEST_EXACT", 60)

    def cancel(fraction):
        if fraction > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit_pca(np.random.default_rng(0).normal(size=(200, 150)), cancel)


@pytest.mark.parametrize("shape", [(700, 520), (520, 700)])
def test_long_sides_give_the_singular_values_even_beside_a_huge_column(shape):
    values = tables.structured(np.random.default_rng(0), shape)
    values[:, 7] *= 1e5
    matrix = centred(values)
    fit, (_, singular, right) = fit_pca(matrix), np.linalg.svd(matrix, full_matrices=False)
    count = min(shape[0] - 1, shape[1])
    np.testing.assert_allclose(fit.eigenvalues, singular[:count] ** 2 / (shape[0] - 1), rtol=1e-6)
    np.testing.assert_allclose(np.abs(fit.weights[:, :4].T), np.abs(right[:4]), atol=1e-6)
