"""Groups, outlines, samples, associations and selections."""

import numpy as np
import pytest
from scipy import stats

from pcascope.analysis.design import Design
from pcascope.analysis.observations.associations import associate
from pcascope.analysis.observations.grouping import Categorical, Numeric, grouping, row_labels
from pcascope.analysis.observations.outlines import outline
from pcascope.analysis.observations.sampling import sample_points
from pcascope.analysis.observations.selection import contrast
from pcascope.analysis.options import Options
from tests.preparing.tables import factor_data, fitted, table_of

X = factor_data()
INDEPENDENT = Design.of_independent(len(X))


def test_text_codes_and_few_whole_values_are_groups_whatever_the_rows():
    n = np.arange(120)
    table = table_of(
        t=["b", "a", None] * 40, few=n % 3 * 5, many=n % 40, code=n % 40, reasons={"code": "class code"}
    )
    rows = np.array([1, 2])
    text, few, many, code = (grouping(table, name, rows) for name in table.names)
    assert (text.levels, text.codes.tolist()) == (("a", "b"), [0, -1])
    assert (few.levels, few.codes.tolist()) == (("0", "5", "10"), [1, 2])
    assert isinstance(many, Numeric)
    assert isinstance(code, Categorical)
    assert grouping(table, "t", rows, Options(merge=("t=a=b",))).levels == ("b",)
    assert row_labels(table, Options(label="t"), rows) == ["a", "3"]


def mahalanobis(path, points):
    offsets = np.atleast_2d(path) - points.mean(axis=0)
    return np.einsum("ij,jk,ik->i", offsets, np.linalg.inv(np.cov(points.T)), offsets)


def test_ellipses_have_their_textbook_size():
    points = X[:15, :2]
    assert mahalanobis(outline(points, "data"), points) == pytest.approx(2 * stats.f.ppf(0.95, 2, 14))
    hotelling = 2 * 14 / 13 * stats.f.ppf(0.95, 2, 13)
    assert 15 * mahalanobis(outline(points, "confidence"), points) == pytest.approx(hotelling)


def test_the_hull_is_a_closed_path_through_the_corners():
    path = outline(np.array([[0, 0], [1, 1], [2, 0], [2, 2], [0, 2.0]]), "hull")
    assert (path[0] == path[-1]).all()
    assert sorted(path[1:].tolist()) == [[0, 0], [0, 2], [2, 0], [2, 2]]


@pytest.mark.parametrize("kind", ["hull", "data", "confidence"])
def test_tiny_and_collinear_groups(kind):
    line = np.arange(5)[:, None] * [0.1, 0.3]
    assert [outline(points, kind) for points in (line[:0], line[:1], line[[1, 1, 1]])] == [None] * 3
    assert (outline(line[:2], kind) is None) == (kind != "hull")
    path = outline(line, kind)
    assert path[:, 1] == pytest.approx(3 * path[:, 0], abs=1e-6)


def test_a_sample_keeps_outliers_and_refines_on_zoom():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    x[50_000:] += 30
    x[7], x[8] = 15, 60
    sample = sample_points(x, y, 2000)
    assert (len(set(sample.rows)), sample.within) == (2000, 100_000)
    assert {7, 8, y.argmax(), y.argmin()} <= set(sample.rows)
    assert 0.68 * 0.9 < np.mean(np.abs(y[sample.rows]) < 1) < 0.68  # a tenth at most favours the fringe
    zoomed = sample_points(x, y, 2000, (0.1, 0, 0, 0.5))
    assert zoomed.rows.tolist() == np.flatnonzero((x >= 0) & (x <= 0.1) & (y >= 0) & (y <= 0.5)).tolist()


@pytest.mark.parametrize("most", [10_000, 100_000])
def test_a_sample_thins_outwards_as_the_points_do(most):
    x, y = np.random.default_rng(0).normal(size=(2, 500_000))
    radii, edges = np.hypot(x, y), np.arange(0, 5, 0.4)
    rows = sample_points(x, y, most).rows
    assert (np.diff(np.histogram(radii[rows], edges)[0] / np.diff(edges**2)) < 0).all()
    assert np.isin(np.flatnonzero(radii > 4.8), rows).all()


def test_associations_match_anova_and_pearson():
    batch, age = np.array([0, 1, 2] * 40), X[:, 0] * 1e200
    age[:5] = np.nan
    table = table_of(X + 2 * (batch == 1)[:, None], batch=batch, age=age, name=[f"s{i}" for i in range(120)])
    options = {"metadata": ("batch",), "target": "age"}
    preparation, fit = fitted(table, **options)
    scores = fit.scores(preparation.prepared.matrix, 8)
    found = associate(table, Options(**options), preparation.prepared, scores, INDEPENDENT)
    anova = stats.f_oneway(*(scores[batch == level] for level in range(3)))
    pearson = stats.pearsonr(X[5:, :1], scores[5:])
    assert (found.columns, found.categorical.tolist()) == (("batch", "age"), [True, False])
    assert found.explained[0] == pytest.approx(2 * anova.statistic / (2 * anova.statistic + 117))
    assert found.correlations[1] == pytest.approx(pearson.statistic)
    assert found.p_values.ravel() == pytest.approx(
        np.minimum(2 * stats.false_discovery_control([anova.pvalue, pearson.pvalue], axis=1), 1).ravel(),
        rel=0.1,
    )


def test_a_table_without_metadata_has_no_associations():
    prepared = fitted(table_of(X))[0].prepared
    assert associate(table_of(X), Options(), prepared, X, INDEPENDENT).p_values.shape == (0, 8)


def test_a_selection_is_set_apart_by_cohens_d():
    values = X.copy()
    values[:20, 4] -= 9
    matrix = fitted(table_of(values))[0].prepared.matrix
    found = contrast(matrix, np.arange(20))
    d = stats.ttest_ind(values[:20], values[20:]).statistic * np.sqrt(1 / 20 + 1 / 100)
    assert found.variables[0] == 4
    assert found.effects == pytest.approx(d[found.variables])
    assert [len(contrast(matrix, np.arange(size)).effects) for size in (0, 1, 120)] == [0, 8, 0]
