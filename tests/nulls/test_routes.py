"""Every route must give the null of the definition, and so reject noise at the rate α."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from benchmarks import tables
from pcascope.analysis.nulls import permutation_test
from pcascope.analysis.nulls.columns import Columns
from pcascope.analysis.nulls.routes import choose_route
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.preparing import prepare
from pcascope.analysis.table import Guesses, Table

SHAPES = {"Direct": (80, 8), "Tall": (1_500, 8), "Wide": (10, 1_620)}
ROUTES = pytest.mark.parametrize("route", SHAPES)
GAPS = {
    "scattered": lambda rng, shape: tables.scattered(rng, shape, 0.1),
    "block": tables.block,
    "uneven": lambda rng, shape: rng.random(shape) < rng.uniform(0, 0.4, (shape[0], 1)),
}


def plain_null(prepared, draws, rng):
    """One table at a time, in double precision, with no code in common with the routes."""
    matrix, source_of = prepared.tested, prepared.source_of
    n, p = matrix.shape
    firsts = np.unique(source_of, return_index=True)[1]
    missing = np.zeros((n, p), bool) if prepared.missing is None else prepared.missing
    places = np.argsort(missing[:, firsts], axis=0, kind="stable")  # the observed rows come first
    values = np.empty((draws, min(n, p)))
    for draw in range(draws):
        rows = np.empty_like(places)
        np.put_along_axis(rows, places, np.argsort(missing[:, firsts] + rng.random(rows.shape), axis=0), 0)
        table = np.take_along_axis(matrix, rows[:, source_of], axis=0)
        if prepared.row_centred:
            parts = np.where(missing, np.nan, table * prepared.divisors)[:, ~prepared.dummies]
            table[:, ~prepared.dummies] = tables.prepared(parts, row_centred=True).matrix
        values[draw] = np.linalg.eigvalsh(table.T @ table if p <= n else table @ table.T)[::-1]
    return values / (n - 1)


def noise_table(rng, shape, case):
    if case in tables.NOISE:
        return tables.prepared(tables.noise(rng, shape, case))
    values = tables.noise(rng, shape)
    if case in GAPS:
        gaps = GAPS[case](rng, shape)
        gaps[:, gaps.sum(axis=0) > shape[0] - 3] = False
        return tables.prepared(np.where(gaps, np.nan, values))
    if case == "unscaled":
        return tables.prepared(values * rng.lognormal(0, 1, shape[1]), scale="none")
    if case.startswith("log-ratio"):
        gaps = tables.scattered(rng, shape, 0.03 * case.endswith("gaps"))
        codes = None if case.endswith("gaps") else tables.categories(rng, shape[0], 1)
        return tables.prepared(np.where(gaps, np.nan, values), codes, row_centred=True)
    codes = tables.categories(rng, shape[0], shape[1] // 4)
    codes[0, ::2] = np.nan if case.endswith("gaps") else codes[0, ::2]
    return tables.prepared(values[:, shape[1] // 4 :], codes)


def run(prepared, route, permutations, seed=0):
    assert type(choose_route(prepared)).__name__ == route
    return permutation_test(prepared, fit_pca(prepared.matrix), permutations=permutations, seed=seed)


def assert_same_null(prepared, route, rng, draws=250):
    drawn = run(prepared, route, 2 * draws).draws
    plain = plain_null(prepared, draws, rng)
    for k in (0, 1, drawn.shape[1] - 2):
        # Within about four standard errors, at the median and in the tail that decides.
        spread = plain[:, k].std()
        assert abs(drawn[:, k].mean() - plain[:, k].mean()) < 0.3 * spread
        assert drawn[:, k].std() == pytest.approx(spread, rel=0.3)
        assert np.mean(plain[:, k] > np.quantile(drawn[:, k], 0.95) + 1e-3 * spread) < 0.12


def assert_uniform(p_values, tied=False):
    """For 100 p-values from 19 draws: α = 0.05 and 0.25 hold, and are not wasted unless values tie."""
    assert np.sum(np.array(p_values) <= 0.05) <= 12
    assert (0 if tied else 11) <= np.sum(np.array(p_values) <= 0.25) <= 39


@ROUTES
@pytest.mark.parametrize(
    "case",
    [*tables.NOISE, *GAPS, "unscaled", "categorical", "categorical, gaps", "log-ratio", "log-ratio, gaps"],
)
def test_null_agrees_with_a_plain_loop(route, case):
    rng = np.random.default_rng(1)
    assert_same_null(noise_table(rng, SHAPES[route], case), route, rng)


@pytest.mark.parametrize("case", ["normal", "uneven", "categorical, gaps"])
def test_a_table_rotated_in_place_agrees_with_a_plain_loop(case, monkeypatch):
    monkeypatch.setattr("pcascope.analysis.nulls.direct.LARGE", 0)
    rng = np.random.default_rng(1)
    prepared = noise_table(rng, (300, 8), case)
    assert choose_route(prepared).in_place
    assert_same_null(prepared, "Direct", rng)


def test_tall_route_follows_a_large_block_of_gaps_among_many_variables():
    rng = np.random.default_rng(2)
    assert_same_null(noise_table(rng, (1_600, 48), "block"), "Tall", rng)


@ROUTES
@pytest.mark.parametrize("kind", tables.NOISE)
def test_false_positive_rate(route, kind):
    rng = np.random.default_rng(3)
    tests = [run(noise_table(rng, SHAPES[route], kind), route, 19, seed) for seed in range(100)]
    assert_uniform([test.p_values[0] for test in tests], tied=kind == "sparse")


def table_of(values, levels=0):
    names = tuple(f"v{index}" for index in range(values.shape[1]))
    words = dict.fromkeys(names[len(names) - levels :], ("a", "b", "c", "d"))
    guesses = Guesses(reading=ReadOptions(), roles=dict.fromkeys(words, "category"), reasons={}, group=None)
    return Table(names, np.asfortranarray(values), words, guesses)


@pytest.mark.parametrize(
    ("route", "case"),
    [*product(["Direct", "Tall"], ["categorical", "median", "clr", "clr, gaps"]), ("Wide", "clr, gaps")],
)
def test_false_positive_rate_after_preparing(route, case):
    rng, shape, p_values = np.random.default_rng(4), SHAPES[route], []
    for seed in range(100):
        values, recipe = tables.noise(rng, shape), Recipe()
        if case == "categorical":
            values[:, -3:] = tables.categories(rng, shape[0], 3)
        elif case == "median":
            values, recipe = np.exp(values), Recipe(missing="median")
            values[tables.block(rng, shape, 0.3, 0.4)] = np.nan
        else:  # parts of unequal size and spread, in rows of unequal depth
            logs = (
                values * np.linspace(0.3, 1.5, shape[1])
                + np.arange(shape[1]) % 5
                + rng.normal(size=(shape[0], 1))
            )
            values, recipe = np.exp(logs), Recipe(transform="clr")
            values[tables.scattered(rng, shape, 0.02 * case.endswith("gaps"))] = np.nan
        prepared = prepare(table_of(values, 3 * (case == "categorical")), recipe).prepared
        p_values.append(run(prepared, route, 19, seed).p_values[0])
    assert_uniform(p_values)


@ROUTES
@pytest.mark.parametrize("row_centred", [False, True])
def test_real_components_are_found(route, row_centred):
    n, p = SHAPES[route]
    rng = np.random.default_rng(5)
    values = tables.noise(rng, (n, p)) + 2 * np.outer(rng.standard_normal(n), (-1) ** np.arange(p))
    assert run(tables.prepared(values, row_centred=row_centred), route, 99).count(0.05) == 1


def test_gaps_that_no_fast_route_can_follow_are_left_in_place():
    rng, shape = np.random.default_rng(6), (1_500, 6)
    gaps = np.arange(1_500)[:, None] % 30 != np.arange(6) // 2  # each pair of columns has 50 rows of its own
    prepared = tables.prepared(np.where(gaps, np.nan, tables.noise(rng, shape)))
    assert_same_null(prepared, "Direct", rng)


def test_many_variables_in_single_precision_match_double():
    prepared = noise_table(np.random.default_rng(7), (200, 70), "normal")
    single, double = (run(replace(prepared, scale=scale), "Direct", 19).draws for scale in ("unit", "none"))
    assert (single.dtype, double.dtype) == (np.float32, np.float64)
    np.testing.assert_allclose(single, double, atol=1e-5)


@pytest.mark.parametrize("method", [Columns.tables, Columns.tables_in_place])
def test_a_shuffle_keeps_gaps_in_place_and_dummies_together_across_blocks(method):
    rng, n = np.random.default_rng(8), 50_000
    source = np.array([0, 1, 1, 1, 1, 2])
    observed = (rng.random((3, n)) > 0.2)[source]
    values = np.arange(1.0, n + 1) * observed
    columns = Columns(values, source, observed, np.dtype(float))
    drawn = np.concatenate([batch.copy() for batch in method(columns, rng, 3)])
    assert np.mean(drawn[1] == drawn[2], where=observed) < 0.01
    for table in drawn:
        np.testing.assert_array_equal(table > 0, observed)
        np.testing.assert_array_equal(np.sort(table), np.sort(values))
        assert (table[1:5] == table[1]).all()
        assert np.mean(table[1] == values[1], where=observed[1]) < 0.01
