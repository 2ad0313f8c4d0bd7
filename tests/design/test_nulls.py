"""The tests follow the design and the preparation. The rates are measured in benchmarks/accuracy.py."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import fft
from scipy.stats import ks_2samp

from benchmarks import tables
from benchmarks.design_accuracy import ALL_DESIGNS
from benchmarks.designs import ORDINARY, autoregressive
from benchmarks.measuring import analysed
from pcascope.analysis.design import Design
from pcascope.analysis.nulls import permutation_test, shuffled_tables
from pcascope.analysis.nulls.rebuilding import Rebuilding
from pcascope.analysis.nulls.routes import choose_route
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.pipeline.counting import count_by, count_kept, why_undefined
from pcascope.analysis.pipeline.testing import ADEQUACY, BOOTSTRAP, TEST, TIERS
from pcascope.analysis.removed import Removed
from tests.retention.pipeline import fitted, permuted


def analysis_of(name, seed=0, strength=0, wide=False, **options):
    design = ALL_DESIGNS[name]
    frame = design(np.random.default_rng(seed), wide, strength, shuffled=True)
    return analysed(frame, **{"permutations": 19, **design.options, **options})


@pytest.mark.parametrize(
    "name",
    [
        "daily readings",
        "series, missing cells",
        "series, encoded categories",
        "unequal subjects",
        "visits, gappy rows",
        "percentages within subjects",
        "subject removed",
        "SNV and derivative",
    ],
)
def test_noise_is_like_its_null_and_a_factor_is_not(name):
    p_values = [analysis_of(name, seed).get(TEST).p_values[0] for seed in range(8)]
    assert 0.22 < np.mean(p_values) < 0.83  # a half, to three standard errors; plain shuffling gives 0.05
    assert analysis_of(name, strength=ORDINARY).get(TIERS).counts(0.05)[0] >= 1


@pytest.mark.parametrize(
    ("shape", "route"), [((150, 10), "Direct"), ((1600, 8), "TallFlips"), ((12, 1700), "Wide")]
)
def test_each_route_draws_what_a_plain_loop_of_sign_flips_does(shape, route):
    rng, (n, p) = np.random.default_rng(0), shape
    prepared = tables.prepared(autoregressive(rng, n, p, 0.8))
    design, matrix = Design.of("series", prepared.matrix), prepared.matrix
    waves = fft.dct(matrix, axis=0, norm="ortho") if n > p else design.coefficients(matrix)
    flipped = (waves * rng.choice([-1, 1], waves.shape) for _ in range(200))
    plain = [np.linalg.norm(table, 2) ** 2 / (n - 1) for table in flipped]
    test = permutation_test(prepared, fit_pca(matrix), permutations=299, seed=0, design=design)
    assert type(choose_route(prepared, design)).__name__ == route
    assert ks_2samp(test.draws[:, 0], plain).pvalue > 0.001


@pytest.mark.parametrize("shape", [(1600, 8), (16, 1700)], ids=["tall", "wide"])
def test_a_removal_on_the_fast_routes_is_that_from_each_table(shape):
    rng, n = np.random.default_rng(0), shape[0]
    codes = np.arange(n) % max(4, n // 25)
    removed = Removed(("batch",), codes, np.empty((n, 0)))
    prepared = replace(tables.prepared(removed.residuals(rng.normal(size=shape))), removed=removed)
    shuffled = (removed.residuals(rng.permuted(prepared.matrix, axis=0)) for _ in range(200))
    plain = [np.linalg.norm(table / np.linalg.norm(table, axis=0), 2) ** 2 for table in shuffled]
    test = permutation_test(prepared, fit_pca(prepared.matrix), permutations=299, seed=0)
    assert type(choose_route(prepared)).__name__ == "Removing"
    assert ks_2samp(test.draws[:, 0], plain).pvalue > 0.001


def test_shares_are_closed_again_as_the_preparation_would():
    rng = np.random.default_rng(0)
    cells = np.column_stack([100 * rng.dirichlet([9, 5, 2, 2], 80), rng.normal(size=(80, 2))])
    prepared = fitted(cells)[0]
    first = next(iter(Rebuilding(prepared, None).columns.tables(np.random.default_rng(1), 1)))[0].T
    expected = prepared.origin.redo(first.astype(float))
    found = next(shuffled_tables(prepared, np.random.default_rng(1), 1))
    np.testing.assert_allclose(found, expected / expected.std(axis=0, ddof=1), atol=1e-4)


def test_shares_with_one_steady_part_give_no_component():
    p_values = []
    for seed in range(40):
        shares = np.random.default_rng(seed).dirichlet([40, 10, 2, 1, 1], 300)
        p_values.append(permuted(shares, permutations=19)[2].p_values[0])
    assert np.mean(p_values) > 0.4


def test_a_season_is_a_component():
    found = [analysis_of("shared season", seed, ORDINARY).get(TIERS).counts(0.05)[0] for seed in range(4)]
    assert found == [1] * 4


def test_indices_and_intervals_allow_for_replicates():
    aware, naive = (analysis_of("triplicates", rows=rows) for rows in (None, "independent"))
    phi = [{index.key: index for index in each.get(ADEQUACY).indices}["phi"] for each in (aware, naive)]
    assert phi[0].shuffled == pytest.approx(phi[0].value, rel=0.2)
    assert phi[1].shuffled < 0.75 * phi[1].value
    widths = [
        each.get(BOOTSTRAP).explained_high - each.get(BOOTSTRAP).explained_low for each in (aware, naive)
    ]
    assert widths[0][0] > 1.4 * widths[1][0]


@pytest.mark.parametrize(
    ("name", "rule", "reason"),
    [
        ("repeated visits", "bartlett", "independent rows"),
        ("drifting levels", "bootstrap_kaiser", "drifts"),
        ("percentages", "cross_validation", "fixed total"),
        ("percentages", "map", "fixed total"),
    ],
)
def test_a_rule_without_a_valid_version_is_withheld(name, rule, reason):
    analysis = analysis_of(name)
    assert count_by(analysis, rule).now(analysis.options) is None
    assert reason in why_undefined(analysis, rule)


def test_a_matrix_is_tested_at_its_sample_size():
    names = list("abcdef")
    matrix = pd.DataFrame(0.1 + 0.9 * np.eye(6), names, names)
    clear = {}
    for size in (None, 30, 2000):
        analysis = analysed(matrix, sample_size=size, permutations=99)
        clear[size] = count_by(analysis, "clear").now(analysis.options)
    assert clear == {None: None, 30: 0, 2000: 1}
    untested = analysed(matrix)
    assert count_kept(untested).now(untested.options) == 1  # by Kaiser's rule


def test_rounding_does_not_decide_the_draws_of_a_wide_table():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(10, 1700))
    draws = [permuted(values * factors, permutations=19)[2].draws for factors in (1, rng.uniform(1, 2, 1700))]
    np.testing.assert_allclose(*draws, rtol=1e-4)


def test_the_changes_of_a_smooth_series_are_not_taken_for_independent():
    def in_changes(name, strength, seed):
        frame = ALL_DESIGNS[name](np.random.default_rng(seed), True, strength)
        return analysed(frame, permutations=99).get(TIERS).in_changes(0.05)

    assert not any(in_changes("cycles of their own", 0, seed) for seed in range(8))
    assert in_changes("drifting levels", ORDINARY, 0) == 1
