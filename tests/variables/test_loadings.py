import numpy as np
import pytest
from sklearn.datasets import load_wine

from benchmarks.planted import spiked
from pcascope.analysis.variables import describe, measures
from pcascope.analysis.variables.components import Components
from pcascope.analysis.variables.rotation import rotate
from tests.retention.pipeline import fitted, with_categories


def test_varimax_matches_r():
    expected = np.array(  # ../retention/reference.R
        [
            [-0.03050446190, -0.8567355059, -0.09686259257],
            [0.55934165518, -0.1447692331, 0.29473632247],
            [-0.06111897755, -0.3179134233, 0.84365163331],
            [0.28965013403, 0.3191528635, 0.79108039369],
        ]
    )
    prepared, fit = fitted(load_wine().data)
    found = measures(prepared, Components(fit, rotate(fit, 3, "varimax")), 3)
    np.testing.assert_allclose(found.loadings[:4], expected * [-1, -1, 1], atol=1e-9)
    assert found.components == ("RC1", "RC2", "RC3")


@pytest.mark.parametrize("rotation", ["none", "varimax"])
@pytest.mark.parametrize("scale", ["unit", "none"])
def test_measures_are_what_their_names_say(scale, rotation):
    prepared, fit = fitted(load_wine().data, scale=scale)
    components = Components(fit, rotate(fit, 3, rotation), flip=(2,))
    found, scores = measures(prepared, components, 3), components.scores(prepared.matrix, 3)
    correlations = np.corrcoef(prepared.matrix.T, scores.T)[:13, 13:]
    np.testing.assert_allclose(found.loadings, correlations, atol=1e-9)
    np.testing.assert_allclose(found.cos2, correlations**2, atol=1e-9)
    np.testing.assert_allclose(found.contributions.sum(axis=0), 100)
    unexplained = np.linalg.lstsq(scores, prepared.matrix)[1] / np.sum(prepared.matrix**2, axis=0)
    np.testing.assert_allclose(found.communalities, 1 - unexplained)
    assert found.explained.sum() == pytest.approx(fit.explained[:3].sum())
    assert np.all(np.diff(found.explained) < 0)


def test_weights_and_the_index_of_loadings():
    prepared, fit = fitted(load_wine().data, scale="none")
    found = measures(prepared, Components(fit), 2)
    np.testing.assert_allclose(found.weights, fit.weights[:, :2])
    spreads = load_wine().data.std(axis=0, ddof=1)[:, None]
    np.testing.assert_allclose(found.index, fit.weights[:, :2] ** 2 * fit.eigenvalues[:2] ** 2 / spreads)


def test_a_categorical_columns_loading_is_its_correlation_ratio():
    cells = with_categories(spiked(np.random.default_rng(0), 200, 5, [40]).cells, 2)
    prepared, fit = fitted(cells, 2)
    found, apart = (
        measures(prepared, Components(fit), 2, by_source=True),
        measures(prepared, Components(fit), 2),
    )
    score = fit.scores(prepared.matrix, 1)[:, 0]
    group_means = np.array([score[cells[:, 4] == level].mean() for level in cells[:, 4]])
    assert found.names == ("x1", "x2", "x3", "x4", "x5")
    assert found.unsigned.tolist() == [False, False, False, True, True]
    assert found.loadings[4, 0] == pytest.approx(group_means.std() / score.std())
    np.testing.assert_allclose(found.contributions[4], apart.contributions[-4:].sum(axis=0))
    np.testing.assert_array_equal(found.loadings[:3], apart.loadings[:3])


@pytest.mark.parametrize(
    ("loadings", "expected"),
    [
        ([0.5, -0.4, 0.1], "PC1 rises with a and falls with b."),
        ([0.5, -0.6, 0.9], "PC1 rises with c and a, and falls with b."),
        ([-0.9, -0.8, -0.7, -0.6, -0.5, -0.95], "PC1 falls with f, a, b, c and 2 more."),
        ([0.1, -0.3], "No variable has a loading of 0.4 or more on PC1; the nearest is b (-0.30)."),
    ],
)
def test_describe(loadings, expected):
    assert describe(tuple("abcdef"), np.array(loadings), "PC1", 0.4) == expected
