from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pcascope
from benchmarks import tables
from pcascope.analysis.nulls import Rounds, permutation_test
from pcascope.analysis.nulls.screening import Screen
from pcascope.analysis.pca import fit_pca


def run(values, permutations=299, seed=0):
    prepared = tables.prepared(values)
    return permutation_test(prepared, fit_pca(prepared.matrix), permutations=permutations, seed=seed)


@pytest.mark.parametrize("threshold", [1.11, 1.5, 40])
def test_a_matrix_is_cleared_only_if_no_eigenvalue_reaches_the_threshold(threshold):
    rng, screen = np.random.default_rng(0), Screen(1, threshold)

    def cleared(largest):
        eigenvalues = np.append(rng.random(300), largest).astype(np.float32)
        return screen.clears(eigenvalues.__mul__, rng.standard_normal(301).astype(np.float32))

    assert all(cleared(1.01) for _ in range(100))
    assert not any(cleared(threshold * factor) for factor in (1, 1.001, 3, 1e4) for _ in range(100))


@pytest.mark.parametrize("shape", [(320, 200), (200, 420), (1_600, 200)])
def test_screened_draws_reach_exactly_where_their_eigenvalues_do(shape):
    """The pilot is made to understate the null, so that about half of the draws reach the component."""
    prepared = tables.prepared(tables.noise(np.random.default_rng(1), shape))
    fit = fit_pca(prepared.matrix)
    pilot = Rounds(prepared, fit.eigenvalues, 19, 0).run()
    observed = np.r_[np.median(pilot.draws[:, 0]), np.zeros(len(pilot.observed) - 1)]
    pilot = replace(pilot, draws=pilot.draws * 0.8, observed=observed, p_low=np.where(observed, 0.0, 1))
    screened, plain = (Rounds(prepared, observed, 79, 0, pilot=pilot) for _ in range(2))
    assert screened.screen
    plain.screen = None
    found, exact = (each._round(0, 30, 1)[:, 0] >= observed[0] for each in (screened, plain))
    assert 5 < exact.sum() < 25
    np.testing.assert_array_equal(found, exact)


def test_strong_components_get_every_draw_and_failed_ones_those_of_the_pilot():
    test = run(tables.structured(np.random.default_rng(0), (400, 210)))
    assert (test.permutations, len(test.draws), test.count(0.01)) == (299, 99, 3)
    np.testing.assert_allclose(test.p_values[:4], [1 / 300] * 3 + [1])


def test_a_component_near_the_null_gets_whole_draws():
    rng = np.random.default_rng(0)
    values = tables.noise(rng, (400, 210)) + 0.073 * np.outer(rng.standard_normal(400), np.ones(210))
    test = run(values, 149)
    assert test.observed[0] < 1.1 * test.draws[:99, 0].max()
    assert len(test.draws) == test.permutations == 149
    assert test.p_values[0] == (1 + np.sum(test.draws[:, 0] >= test.observed[0])) / 150 < 0.25


def test_noise_ends_with_the_pilot_and_says_so():
    result = pcascope.analyze(pd.DataFrame(tables.noise(np.random.default_rng(2), (300, 200))), alpha=0.001)
    assert result.verdict.startswith("No component stands out")
    assert "in 99 tables" in result.methods
