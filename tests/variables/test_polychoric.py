import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from benchmarks.ratings import SURVEYS
from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.testing import TIERS
from pcascope.analysis.variables.polychoric import polychoric, without_negative_eigenvalues
from pcascope.analysis.variables.ratings import null_correlations


def codes(frame):
    return (frame.rank(method="dense").fillna(0).to_numpy(int) - 1).T


def test_equals_psych_with_missing_answers(answers, psych):
    np.testing.assert_allclose(polychoric(codes(answers)), psych["polychoric"], atol=1e-4)


def test_a_matrix_that_is_not_positive_definite_is_repaired_as_in_psych(analysed, answers, psych):
    estimated = psych["polychoric"].copy()
    estimated[0, 1] = estimated[1, 0] = -0.5
    assert np.linalg.eigvalsh(estimated)[0] < -0.01
    np.testing.assert_allclose(without_negative_eigenvalues(estimated), psych["smoothed"], atol=1e-7)
    fit = analysed(answers[:14], correlation="polychoric").get(FIT)
    assert fit.eigenvalues.sum() == pytest.approx(10)
    assert "not positive definite" in fit.notices[0].text


@pytest.mark.parametrize("correlation", [-0.97, -0.5, 0.02, 0.9, 0.99])
@pytest.mark.parametrize("cuts", [([0.8], [-0.3, 0.9, 1.2]), ([-1.5, -0.5, 0, 1, 2], [-1, 0, 0.1, 1])])
def test_is_the_maximum_of_the_likelihood(correlation, cuts):
    latent = np.random.default_rng(0).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 2000)
    first, second = (np.digitize(column, each) for column, each in zip(latent.T, cuts, strict=True))
    counts = pd.crosstab(first, second).to_numpy()
    edges = (stats.norm.ppf(np.r_[0, counts.sum(axis).cumsum() / 2000]).clip(-9, 9) for axis in (1, 0))
    corners = np.stack(np.meshgrid(*edges, indexing="ij"), axis=-1)

    def badness(rho):
        below = stats.multivariate_normal([0, 0], [[1, rho], [rho, 1]]).cdf(corners)
        return -np.sum(counts * np.log(np.diff(np.diff(below, axis=0)).clip(1e-300)))

    found = polychoric(np.array([first, second]))[0, 1]
    best = optimize.minimize_scalar(badness, bounds=(-0.9999, 0.9999), options={"xatol": 1e-6})
    assert badness(found) <= best.fun + 1e-4


def test_copies_and_items_never_answered_together():
    item = np.arange(60) % 3
    halves = np.where(np.arange(60) < 30, [item, np.full(60, -1)], [np.full(60, -1), item])
    found = polychoric(np.array([item, item, 2 - item, *halves]))
    np.testing.assert_allclose(found[0, :3], [1, 1, -1], atol=1e-3)
    assert found[3, 4] == 0


def test_the_null_undergoes_the_same(analysed, answers):
    """A table in the same order, whatever its values, has the same correlations."""
    prepared = analysed(answers, correlation="polychoric").get(PREPARATION).prepared
    (found,) = null_correlations(prepared, [np.exp(prepared.matrix)])
    np.testing.assert_allclose(found, polychoric(codes(answers)))


def test_what_is_no_rating_is_refused_with_a_way_out(analysed, answers):
    analysis = analysed(
        answers.assign(height=np.sin(np.arange(300))), correlation="polychoric", include=["height"]
    )
    with pytest.raises(InputError, match="unlike “height”") as refused:
        analysis.get(FIT)
    options = analysis.options.with_roles(refused.value.notice.remedies[0].roles)
    assert len(analysis.under(options).get(FIT).eigenvalues) == 10


def test_items_of_like_skew_make_no_polychoric_component(analysed):
    """Their Pearson correlations have a second component, although the items share one trait."""
    skewed = SURVEYS["1 trait, skewed, 1,000 people"].answers(np.random.default_rng(0))
    assert analysed(skewed).get(TIERS).counts(0.05) == (2, 0)
    assert analysed(skewed, correlation="polychoric").get(TIERS).counts(0.05) == (1, 0)
