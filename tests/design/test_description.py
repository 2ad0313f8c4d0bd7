"""Null draws, resampling and splitting keep what the design says must be kept."""

import numpy as np
import pytest

from benchmarks.designs import autoregressive
from pcascope.analysis.design import Design


def centred(values):
    return values - values.mean(axis=0)


def subjects(rng, p=6):
    units = rng.permutation(np.repeat(np.arange(12), rng.integers(1, 8, 12)))
    values = centred(rng.normal(size=(12, p))[units] + rng.normal(size=(len(units), p)))
    return Design.of("repeated", values, units), values


def series(rng, p=6, n=100):
    times = rng.permutation(n).astype(float)
    values = centred(autoregressive(rng, n, p, 0.7)[times.astype(int)])
    return Design.of("series", values, None, times), values


@pytest.mark.parametrize("p", [6, 200])
@pytest.mark.parametrize("make", [subjects, series])
def test_the_basis_is_orthonormal(make, p):
    design, values = make(np.random.default_rng(0), p)
    coefficients = design.coefficients(values)
    np.testing.assert_allclose(coefficients.T @ coefficients, values.T @ values, atol=1e-8)
    np.testing.assert_allclose(design.basis.backward(coefficients.T).T, values, atol=1e-10)


def test_a_null_draw_keeps_the_variance_between_subjects():
    design, values = subjects(rng := np.random.default_rng(0))
    drawn = design.null_draw(values, rng)

    def between(table):
        return sum(table[design.units == unit].sum(axis=0) ** 2 / n for unit, n in enumerate(design.lengths))

    np.testing.assert_allclose(between(drawn), between(values))
    assert abs(np.corrcoef(drawn.ravel(), values.ravel())[0, 1]) < 0.5


def test_a_null_draw_keeps_the_steps_of_a_series():
    design, values = series(rng := np.random.default_rng(0))
    steps = [np.diff(table[design.order], axis=0) for table in (values, design.null_draw(values, rng))]
    np.testing.assert_allclose(*(np.square(each).sum(axis=0) for each in steps))
    assert design.persistence == pytest.approx(0.7, abs=0.1)


def test_subjects_stay_whole_in_folds_and_resamples():
    design, _ = subjects(rng := np.random.default_rng(0))
    folds = design.folds(5, rng)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(design.units)))
    assert not any(set(design.units[train]) & set(design.units[test]) for train, test in folds)
    assert design.is_between(np.bincount(design.resample(rng), minlength=len(design.units)))


def test_a_series_is_tested_on_later_rows():
    design, _ = series(rng := np.random.default_rng(0))
    folds = design.folds(5, rng)
    assert len(folds) == 5
    assert all(design.times[train].max() < design.times[test].min() for train, test in folds)
