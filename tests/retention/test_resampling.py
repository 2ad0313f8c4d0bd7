import numpy as np
import pytest

from benchmarks.planted import noise, questionnaire, spiked
from pcascope.analysis.retention import bootstrap
from tests.retention.pipeline import fitted


@pytest.mark.parametrize(
    ("n", "p", "scale"), [(200, 6, "unit"), (3000, 6, "unit"), (3000, 6, "none"), (60, 90, "pareto")]
)
def test_intervals_are_as_wide_as_samples_really_vary(n, p, scale):
    rng = np.random.default_rng(0)
    pattern = np.linspace(2, 0.2, p)

    def sample():
        return fitted(np.outer(rng.normal(size=n), pattern) + noise(rng, n, p), scale=scale)

    fits = [sample()[1] for _ in range(150)]
    prepared, fit = sample()
    found = bootstrap(prepared, fit, seed=0)
    spread = np.std([each.explained[0] for each in fits])
    assert found.explained_high[0] - found.explained_low[0] == pytest.approx(3.92 * spread, rel=0.3)
    spreads = np.std([each.loadings(1)[:, 0] for each in fits], axis=0)
    widths = (found.loadings_high - found.loadings_low)[:, 0]
    assert np.mean(widths / spreads) == pytest.approx(3.92, rel=0.2)
    assert np.all((found.explained_low <= fit.explained) & (fit.explained <= found.explained_high))


def test_bootstrap_kaiser_drops_what_passes_one_by_chance():
    prepared, fit = fitted(questionnaire(np.random.default_rng(0), 200, 2, 5, 0, junk=1).cells)
    assert np.sum(fit.eigenvalues > 1) == 3
    assert bootstrap(prepared, fit, seed=0).kaiser == 2


def test_equal_components_are_tied_and_distinct_ones_are_not():
    cells = spiked(np.random.default_rng(0), 500, 8, [400, 100, 100]).cells
    ties = bootstrap(*fitted(cells, scale="none"), seed=0).ties
    assert ties[0] == (1, 2)
    assert ties[1][0] == 3


def test_a_column_that_resampling_makes_constant_is_harmless():
    cells = np.column_stack([spiked(np.random.default_rng(0), 12, 3, [30]).cells, np.arange(12) == 0])
    found = bootstrap(*fitted(cells), seed=0)
    assert np.all(found.loadings_low < found.loadings_high)
    assert "12 observations" in found.caution
