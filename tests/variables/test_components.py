"""Rotations, signs and names."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.datasets import load_wine

from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.components import components_of, pointing_as_before
from pcascope.analysis.pipeline.preparing import PREPARATION


@pytest.fixture(scope="module")
def wine():
    return load_wine(as_frame=True).data


def as_in(expected, components):
    """The matrix that puts three components in the order and the directions of psych's."""
    return np.round(np.linalg.lstsq(components.loadings(3), expected)[0])


@pytest.mark.parametrize("rotation", ["varimax", "promax", "oblimin"])
def test_rotations_equal_psych(analysed, answers, psych, rotation):
    analysis = analysed(answers.dropna(), keep=3, rotation=rotation, flip=[2])
    found = components_of(analysis)
    turn = as_in(psych[f"{rotation} pattern"], found)
    assert np.abs(turn).sum() == 3
    if found.rotation.oblique:  # psych's own signs, but for the flip
        assert turn.sum(axis=1).tolist() == [1, -1, 1]
    for name, values in {
        "pattern": found.loadings(3) @ turn,
        "structure": found.structure(3) @ turn,
        "correlations": turn.T @ found.correlations @ turn,
        "variances": found.variances[:3] @ np.abs(turn),
        "scores": found.scores(analysis.get(PREPARATION).prepared.matrix[:5], 3) @ turn,
    }.items():
        np.testing.assert_allclose(values, psych[f"{rotation} {name}"], atol=2e-5, err_msg=name)


def test_polychoric_components_equal_psych(analysed, answers, psych):
    analysis = analysed(answers.dropna(), keep=3, rotation="oblimin", correlation="polychoric")
    found = components_of(analysis)
    turn = as_in(psych["polychoric pattern"], found)
    np.testing.assert_allclose(found.loadings(3) @ turn, psych["polychoric pattern"], atol=1e-4)
    scores = found.scores(analysis.get(PREPARATION).prepared.matrix[:5], 3)
    np.testing.assert_allclose(scores @ turn, psych["polychoric scores"], atol=1e-4)


@pytest.mark.parametrize("rotation", ["none", "varimax", "promax", "oblimin"])
@pytest.mark.parametrize("scale", ["unit", "pareto"])
def test_scores_and_arrows_rebuild_the_table(analysed, wine, rotation, scale):
    analysis = analysed(wine, keep=4, rotation=rotation, flip=[1, 6], scale=scale)
    found, matrix = components_of(analysis), analysis.get(PREPARATION).prepared.matrix
    scores = found.scores(matrix)
    assert found.rotation.converged
    np.testing.assert_allclose(scores @ found.directions().T, matrix, atol=1e-9)
    np.testing.assert_allclose(scores.std(axis=0, ddof=1), found.spreads)
    np.testing.assert_allclose(np.corrcoef(matrix.T, scores.T)[:13, 13:], found.structure(), atol=1e-9)
    np.testing.assert_allclose(found.scores(matrix, [5, 0]), scores[:, [5, 0]], atol=1e-9)
    assert found.explained.sum() == pytest.approx(1)


def test_a_flip_or_a_name_reruns_nothing_and_waits_for_no_test(analysed, wine):
    analysis = analysed(wine)
    plain = components_of(analysis)
    assert "permutation" not in analysis.seconds
    spent = dict(analysis.seconds)
    found = components_of(analysis.under(analysis.options.changed(flip=[2], name={1: "Body"})))
    assert analysis.seconds == spent
    np.testing.assert_array_equal(found.weights(3), plain.weights(3) * [1, -1, 1])
    assert found.axis_titles([0, 1]) == ["Body (PC1, 36.2%)", "PC2 (19.2%)"]


def test_the_sign_and_name_of_a_rotated_component_do_not_pass_to_the_principal_one(analysed, wine):
    found = components_of(analysed(wine, keep=2, rotation="varimax", flip=[1, 3], name=["1=A", "3=C"]))
    assert found.titles[:4] == ("A", "RC2", "C", "PC4")
    assert found.principal.titles[:4] == ("PC1", "PC2", "C", "PC4")
    np.testing.assert_array_equal(found.principal.weights(3), found.fit.weights[:, :3] * [1, 1, -1])


def test_names_as_people_type_them():
    assert Options(name=["2=a", "RC1 =  x = y ", "2=b", "3=c", "3="]).name == ("1=x = y", "2=b")
    for wrong in ("Wealth", "0=a", "1=" + "a" * 81):
        with pytest.raises(ValidationError):
            Options(name=[wrong])


def test_a_refit_keeps_directions_and_names(analysed):
    """Leaving out the strongest variable mirrors PC1, and leaving out more puts it second."""
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 300, 1))
    cells = np.c_[first * [3, -1.2, -1.2, -1.2, -1.2], second * [1.2, 1.2, 1.2]] + rng.normal(size=(300, 8))
    earlier = analysed(pd.DataFrame(cells, columns=list("abcdefgh")), name={1: "First"})

    def follows_first(analysis, at):
        scores = components_of(analysis).scores(analysis.get(PREPARATION).prepared.matrix, [at])
        return np.corrcoef(scores[:, 0], first[:, 0])[0, 1] > 0.7

    assert follows_first(earlier, 0)
    for exclude, at in ((["a"], 0), (["a", "b", "c"], 1)):
        later = earlier.under(earlier.options.changed(exclude=exclude))
        assert not follows_first(later, at)
        kept = later.under(pointing_as_before(earlier, later, 2))
        assert follows_first(kept, at)
        assert kept.options.name == (f"{at + 1}=First",)


def test_without_shared_variables_the_rows_decide(analysed):
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(100, 1)) * [2, 2, 2, -2, -2, -2] + rng.normal(size=(100, 6))
    earlier = analysed(pd.DataFrame(cells, columns=list("abcdef")), exclude=list("abc"))
    later = earlier.under(earlier.options.changed(exclude=list("def")))
    assert pointing_as_before(earlier, later, 1).flip == (1,)


def test_rotating_reverses_no_scale_unless_the_user_had_set_its_component(analysed):
    """The one reverse-keyed item is the strongest, so PC1 points against the scale."""
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, 300, 1))
    cells = np.c_[first * [-3, 1.2, 1.2, 1.2, 1.2], second * [1.2, 1.2, 1.2]] + rng.normal(size=(300, 8))
    frame = pd.DataFrame(cells, columns=list("abcdefgh"))
    for settings, flips in (({}, ()), ({"name": {1: "Restless"}}, (1,)), ({"flip": [1]}, ())):
        earlier = analysed(frame, keep=2, **settings)
        later = earlier.under(earlier.options.changed(rotation="oblimin"))
        assert pointing_as_before(earlier, later, 2).flip == flips
