import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine

from benchmarks.planted import noise, questionnaire, spiked
from pcascope.analysis.retention import adequacy
from tests.retention.pipeline import permuted, with_categories


def adequacy_of(cells, **options):
    preparation, fit, test = permuted(cells, **options)
    return adequacy(preparation.prepared, fit, test, seed=0)


@pytest.mark.parametrize("scale", ["unit", "none", "pareto"])
def test_wine_matches_psych_under_any_scaling(scale):
    found = adequacy_of(load_wine().data, scale=scale)
    expected = {"scatter": 0.0004687430867, "kmo": 0.7786821206, "bartlett": 1317.180809}  # reference.R
    assert {key: found.values[key] for key in expected} == pytest.approx(expected, rel=1e-8)
    assert found.variable_kmo[:3] == pytest.approx([0.7277436804, 0.7991414777, 0.4356840398])
    assert np.log(found.bartlett_p_value) == pytest.approx(np.log(2.468617032e-224))


def test_breast_cancer_matches_r():
    expected = {"scatter": 2.0817e-31, "psi": 196.0777, "phi": 0.47474, "kmo": 0.83223, "bartlett": 39362.12}
    assert adequacy_of(load_breast_cancer().data).values == pytest.approx(expected, rel=2e-5, abs=0)


def test_shuffled_values_are_those_that_chance_gives():
    shuffled = {index.key: index.shuffled for index in adequacy_of(load_wine().data).indices}
    assert shuffled["psi"] == pytest.approx(13 * 12 / 177, rel=0.1)
    assert shuffled["bartlett"] == pytest.approx(78, rel=0.1)
    assert shuffled["kmo"] == pytest.approx(0.5, abs=0.04)


def test_shuffling_keeps_the_dummies_of_a_column_together():
    cells = with_categories(noise(np.random.default_rng(0), 2000, 5), 3)
    psi = adequacy_of(cells, categorical=3).indices[1]
    assert psi.value > 2
    assert psi.shuffled == pytest.approx(psi.value, rel=0.05)


@pytest.mark.parametrize(
    ("spoil", "options", "why"),
    [
        (lambda cells: cells[:6], {}, "more observations than variables"),
        (lambda cells: np.column_stack([cells, cells.sum(axis=1)]), {}, "exact combinations"),
        (lambda cells: with_categories(cells, 1), {"categorical": 1}, "dummies"),
        (np.exp, {"transform": "clr"}, "sum to zero"),
    ],
)
def test_a_singular_matrix_says_why_and_keeps_psi(spoil, options, why):
    preparation, fit, test = permuted(spoil(spiked(np.random.default_rng(0), 60, 8, [20]).cells), **options)
    found = adequacy(preparation.prepared, fit, test, seed=0)
    undefined = [index for index in found.indices if index.value is None]
    assert [index.key for index in undefined] == ["scatter", "kmo", "bartlett"]
    assert all(why in index.reading for index in undefined)
    correlations = np.corrcoef(preparation.prepared.matrix.T)
    assert found.values["psi"] == pytest.approx(np.sum(correlations**2) - len(correlations))


def test_the_heat_map_picks_the_telling_variables_and_groups_them():
    rng = np.random.default_rng(0)
    order = rng.permutation(150)
    cells = questionnaire(rng, 300, 3, 20, 0, junk=90).cells[:, order]
    found = adequacy_of(cells)
    factors = order[found.heat_map_variables] // 20
    assert np.sort(factors).tolist().count(0) >= 15
    assert np.sum(factors < 3) >= 55
    assert np.count_nonzero(np.diff(factors[factors < 3])) == 2
    np.testing.assert_allclose(found.heat_map, np.corrcoef(cells[:, found.heat_map_variables].T), atol=1e-12)
