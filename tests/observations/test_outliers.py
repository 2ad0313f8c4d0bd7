"""T² and Q, of training rows and of projected ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pcascope.analysis.observations.outliers import contributions, find_outliers, reasons
from pcascope.analysis.observations.projection import project
from tests.preparing.tables import factor_data, fitted, standardised, table_of, with_gaps

X = factor_data(200)


def test_distances_limits_and_contributions_match_the_textbook():
    preparation, fit = fitted(table_of(X))
    found, z = find_outliers(preparation.prepared, fit, 2), standardised(X)
    pca = PCA(2).fit(z)
    assert found.t2.values == pytest.approx((pca.transform(z) ** 2 / pca.explained_variance_).sum(axis=1))
    assert found.q.values == pytest.approx(((z - pca.inverse_transform(pca.transform(z))) ** 2).sum(axis=1))
    assert found.limits(0.05)[0] == pytest.approx(199**2 / 200 * stats.beta.ppf(0.95, 1, 197 / 2), rel=1e-4)
    new = project(table_of(X[:1]), preparation, fit, 2).outliers
    assert new.limits(0.01)[0] == pytest.approx(
        2 * (200**2 - 1) / 200 / 198 * stats.f.ppf(0.99, 2, 198), rel=1e-4
    )
    parts = contributions(z[4], fit, 2)
    assert [parts.t2.sum(), parts.q.sum()] == pytest.approx([found.t2.values[4], found.q.values[4]])
    for alpha in (0.001, 0.05, 0.25):
        t2, q = found.limits(alpha)
        assert (found.fits(2 * alpha) == ((found.t2.values <= t2) & (found.q.values <= q))).all()


@pytest.mark.parametrize(("n", "p", "tables"), [(30, 10, 20), (500, 10, 4), (20, 300, 25)])
def test_ordinary_rows_are_flagged_at_the_rate_asked_for(n, p, tables):
    rates = []
    for seed in range(tables):
        values = factor_data(n + 200, p, seed=seed)
        preparation, fit = fitted(table_of(values[:n]))
        own = find_outliers(preparation.prepared, fit, 2)
        new = project(table_of(values[n:]), preparation, fit, 2).outliers
        rates.append([np.mean(each.p_values < 0.05) for each in (own.t2, own.q, new.t2, new.q)])
    assert np.mean(rates, axis=0) == pytest.approx([0.05] * 4, abs=0.025)


def test_a_truncated_fit_gives_nearly_the_same_q_limit():
    preparation, fit = fitted(table_of(factor_data(150, 200)))
    leading = replace(fit, eigenvalues=fit.eigenvalues[:10], weights=fit.weights[:, :10], truncated=True)
    limits = [find_outliers(preparation.prepared, each, 2).limits(0.05)[1] for each in (fit, leading)]
    assert limits[1] == pytest.approx(limits[0], rel=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n", "p"), [(3, 2), (3, 9), (5, 2), (6, 40), (50, 3)])
def test_q_is_undefined_only_when_nothing_is_left(n, p):
    table = table_of(factor_data(n, p))
    preparation, fit = fitted(table)
    rank = len(fit.eigenvalues)
    for kept in range(1, rank + 1):
        for found in (
            find_outliers(preparation.prepared, fit, kept),
            project(table, preparation, fit, kept).outliers,
        ):
            t2, q = found.limits(0.05)
            assert t2 > 0
            assert q is None if kept == rank else q > 0
    assert n > p or not find_outliers(preparation.prepared, fit, rank).flagged(0.25).any()


def test_projection_equals_scikit_learn():
    preparation, fit = fitted(table_of(X[:150]))
    shuffled = table_of(
        {f"x{j + 1}": X[150:, j] for j in reversed(range(8))}, name=[f"n{i}" for i in range(50)]
    )
    found = project(shuffled, preparation, fit, 3, label="name")
    expected = make_pipeline(StandardScaler(), PCA(3)).fit(X[:150]).transform(X[150:])
    assert fit.scores(found.matrix, 3) == pytest.approx(
        expected * np.sqrt(149 / 150)
    )  # StandardScaler divides by n
    assert (found.labels[0], found.notices) == ("n0", ())


def test_a_row_is_judged_the_same_alone_and_in_a_batch():
    values = with_gaps(X)
    values[199] = [9, -9] * 4
    preparation, fit = fitted(table_of(values[:100]), missing="iterative")
    batch = project(table_of(values[100:]), preparation, fit, 2)
    for row in (0, 1, 99):
        alone = project(table_of(values[[100 + row]]), preparation, fit, 2)
        assert alone.matrix[0] == pytest.approx(batch.matrix[row], abs=1e-12)
        assert alone.outliers.q.p_values[0] == pytest.approx(batch.outliers.q.p_values[row])
    assert batch.outliers.flagged(0.001)[99]


def outliers_of(values, kept=2, **settings):
    preparation, fit = fitted(table_of(values))
    found = find_outliers(preparation.prepared, fit, kept, **settings)
    order = found.worst_first()
    order = order[found.flagged(0.05)[order]]
    return order.tolist(), reasons(
        preparation.prepared.matrix, order, fit, found, preparation.prepared.variables
    )


def test_outliers_come_worst_first_with_their_variables_although_their_p_values_tie():
    values = standardised(factor_data(2000))
    values[[5, 9, 2], [0, 3, 6]] = 20, -40, 30
    rows, because = outliers_of(values)
    assert rows[:3] == [9, 2, 5]
    assert [text.split(",")[0] for text in because[:3]] == ["x4 low", "x7 high", "x1 high"]


@pytest.mark.parametrize("draw", ["normal", "lognormal", "laplace"])
def test_noise_seldom_has_an_outlier_however_long_its_tails(draw):
    tables = getattr(np.random.default_rng(0), draw)(size=(40, 300, 10))
    assert sum(bool(outliers_of(values, 1)[0]) for values in tables) <= 4


def test_a_row_beyond_an_outlier_is_one_too():
    rows, _ = outliers_of(load_breast_cancer().data, 5)
    assert rows[0] == 152  # by far the largest T², and the largest Q
    assert len(rows) < 20


def test_a_slip_does_not_hide_itself_in_a_small_table():
    for seed in range(5):
        values = standardised(factor_data(15, 5, seed=seed))
        values[3, 1] = 100
        assert 3 in outliers_of(values)[0]


def test_a_series_rough_days_are_no_outliers_but_a_spike_is():
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, 0.4, (200, 1)) * rng.normal(size=(200, 20))
    assert len(outliers_of(values)[0]) > 3
    values[7] = 12 * rng.normal(size=20)
    assert outliers_of(values, in_series=True)[0] == [7]
