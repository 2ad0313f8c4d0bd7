import numpy as np
import pytest
from scipy import stats

from benchmarks import tables
from benchmarks.planted import noise, questionnaire, spiked
from benchmarks.variable_tests import rates
from pcascope.analysis.design import Design
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.variables import variable_tests
from pcascope.analysis.variables.significance import components_without
from tests.retention.pipeline import fitted, with_categories


def of_independent_rows(prepared, fit):
    return variable_tests(prepared, fit, 2, Design.of_independent(len(prepared.rows)))


def by_brute_force(prepared, kept, robust):
    p_values = []
    for at, source in enumerate(prepared.source_of):
        rows = slice(None) if prepared.missing is None else ~prepared.missing[:, at]
        others = prepared.tested[:, prepared.source_of != source]
        x, y = np.linalg.svd(others, full_matrices=False)[0][rows, :kept], prepared.tested[rows, at]
        x, y, freedom = x - x.mean(axis=0), y - y.mean(), len(y) - 1 - x.shape[1]
        if robust:  # the score statistic is n less the residual of regressing ones on the products
            statistic = len(y) - np.linalg.lstsq(x * y[:, None], np.ones(len(y)))[1][0]
            p_values.append(stats.chi2.sf(statistic, kept))
        else:
            left = np.linalg.lstsq(x, y)[1][0]
            p_values.append(stats.f.sf((y @ y - left) / x.shape[1] / (left / freedom), x.shape[1], freedom))
    return p_values


@pytest.mark.parametrize(
    ("n", "p", "kind", "categorical", "gaps", "recipe"),
    [
        (80, 10, "normal", 0, 0, {}),
        (80, 30, "normal", 0, 0, {"scale": "none"}),
        (25, 60, "normal", 0, 0, {}),
        (80, 2, "normal", 0, 0, {}),
        (80, 20, "normal", 3, 0.1, {}),
        (80, 10, "normal", 0, 0.1, {"missing": "median"}),
        (200, 20, "rows", 2, 0.05, {}),
        (40_000, 5, "rows", 0, 0, {}),
    ],
)
def test_equals_leaving_each_column_out(n, p, kind, categorical, gaps, recipe):
    rng = np.random.default_rng(0)
    cells = spiked(rng, n, p, [6, 3], kind).cells
    cells = with_categories(cells, categorical) if categorical else cells
    prepared, fit = fitted(np.where(rng.random(cells.shape) < gaps, np.nan, cells), categorical, **recipe)
    found = of_independent_rows(prepared, fit)
    assert found.version == "robust" or kind != "rows"
    np.testing.assert_allclose(
        found.p_values, by_brute_force(prepared, 2, found.version == "robust"), rtol=1e-6
    )
    np.testing.assert_allclose(found.q_values, stats.false_discovery_control(found.p_values))


def test_tied_eigenvalues_and_zero_loadings():
    eigenvalues = np.array([9, 5, 5, 5, 3, *np.ones(20)])
    pattern = np.array([0, 0.6, 0, 0.5, 0.3, *np.full(20, 0.05)])
    found = components_without(eigenvalues, pattern[None, None], 5)[0]
    expected = np.linalg.eigh(np.diag(eigenvalues) - np.outer(pattern, pattern))[1][:, -5:]
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-7)


@pytest.mark.parametrize("kind", ["normal", "rows", "dummies", "gaps"])
def test_holds_the_false_discovery_rate_and_finds_the_drivers(kind):
    false_shares, false_alarms, power = [], [], []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        cells = questionnaire(rng, 150, 2, 6, 0.3, junk=12).cells
        if kind == "rows":
            cells *= rng.lognormal(0, 0.5, size=(150, 1))
        if kind == "gaps":
            cells[rng.random(cells.shape) < rng.uniform(0, 0.45, size=(150, 1))] = np.nan
        categorical = 4 if kind == "dummies" else 0
        cells = with_categories(cells, categorical) if categorical else cells
        found = of_independent_rows(*fitted(cells, categorical))
        discovered = found.q_values <= 0.05
        false_shares.append(discovered[12:].sum() / max(discovered.sum(), 1))
        false_alarms.append(np.mean(found.p_values[12:] <= 0.05))
        power.append(discovered[:12].mean())
    assert np.mean(false_shares) <= 0.05
    assert np.mean(false_alarms) <= 0.07
    assert np.mean(power) > 0.75


def test_equal_row_noise_mostly_gets_the_exact_test():
    tables = (noise(np.random.default_rng(seed), 100, 12) for seed in range(30))
    assert sum(of_independent_rows(*fitted(cells)).version == "exact" for cells in tables) >= 25


@pytest.mark.parametrize("design", ["series", "repeated"])
def test_dependent_rows_tie_no_noise_to_a_real_factor(design):
    allowed, ignored, found = rates(design, tables=25)
    assert allowed <= 0.08 < 0.2 < ignored
    assert found > 0.8


def test_shares_of_a_total_are_not_tested():
    amounts = np.random.default_rng(0).lognormal(size=(60, 5))
    found = of_independent_rows(*fitted(100 * amounts / amounts.sum(axis=1, keepdims=True)))
    assert found.version == "undefined"
    assert "fixed total" in found.note


def test_a_noisy_row_that_is_a_component_of_its_own_ties_no_variables():
    for seed in range(10):
        values = np.random.default_rng(seed).normal(size=(40, 300))
        values[7] *= 6
        prepared = tables.prepared(values)
        found = variable_tests(prepared, fit_pca(prepared.matrix), 1, Design.of_independent(40))
        assert (found.version, found.count(0.05)) == ("robust", 0)
