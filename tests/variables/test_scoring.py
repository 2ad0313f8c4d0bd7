"""Scales and indices, as they are exported."""

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.notices import InputError
from pcascope.exports import scoring
from pcascope.exports.methods import methods

CALM = ["calm1", "calm2", "calm3", "calm4"]


@pytest.mark.parametrize("correlation", ["pearson", "spearman", "polychoric"])
def test_alpha_and_scale_scores_equal_psych(analysed, answers, psych, correlation):
    analysis = analysed(answers, keep=3, rotation="oblimin", correlation=correlation, name={1: "Calm"})
    items = scoring.scales(analysis).to_pandas().set_index("item")
    assert items.groupby("component").size().tolist() == [4, 3, 3]
    assert sorted(items.index[items.reversed]) == ["calm3", "neat3", "warm2"]
    calm = items.loc[CALM]
    np.testing.assert_allclose(calm[["alpha", "standardised_alpha"]].iloc[0], psych["alpha"], atol=1e-7)
    np.testing.assert_allclose(calm.alpha_if_dropped, psych["alpha items"][:, 0], atol=1e-7)
    np.testing.assert_allclose(calm.item_rest, psych["alpha items"][:, 1], atol=1e-7)
    scores = scoring.scale_scores(analysis)["Calm_scale"].to_numpy()
    np.testing.assert_allclose(scores[:40], psych["scale scores"], atol=1e-7)


def test_a_flip_reverses_the_keys_and_leaves_alpha(analysed, answers):
    plain, flipped = (analysed(answers, keep=3, rotation="promax", flip=flip) for flip in ([], [1]))
    before, after = (scoring.scales(each).to_pandas()[:4] for each in (plain, flipped))
    assert after.reversed.tolist() == (~before.reversed).tolist()
    np.testing.assert_allclose(after.alpha, before.alpha)
    before, after = (scoring.scale_scores(each)["RC1_scale"].to_numpy() for each in (plain, flipped))
    np.testing.assert_allclose(after, 6 - before)


@pytest.mark.filterwarnings("error")
def test_scales_of_one_item_or_none(analysed, answers):
    lone = scoring.scales(analysed(answers, keep=10, rotation="varimax")).to_pandas()
    assert len(lone) == 10
    assert lone.alpha.isna().all()
    assert scoring.scales(analysed(answers, keep=3, cutoff=1)).num_rows == 0


def test_the_methods_name_what_was_done(analysed, answers):
    options = {"keep": 3, "rotation": "oblimin", "scales": True, "flip": [2], "name": {1: "Calm"}, "index": 1}
    text = methods(analysed(answers, correlation="polychoric", **options))
    for part in (
        "polychoric",
        "Kaiser–Meyer–Olkin",
        "χ²(45) = ",
        "direct oblimin",
        "sign of RC2",
        "RC1 “Calm”",
    ):
        assert part in text
    for part in (" for Calm (4 items)", "scores of Calm served as an index", "\nOlsson U", "\nCronbach LJ"):
        assert part in text
    assert "against the first component of" in methods(analysed(answers, keep=1))


@pytest.fixture
def households():
    rng = np.random.default_rng(0)
    wealth = rng.normal(size=(103, 1))
    frame = pd.DataFrame(np.exp(wealth * [1, 0.8, -0.6] + rng.normal(size=(103, 3)) / 2), columns=list("abc"))
    frame = (frame * [1000, 5, 0.1]).round(4).assign(roof=np.where(wealth[:, 0] > 0, "tile", "straw"))
    frame.iloc[7] = frame.iloc[3]
    return frame.assign(home=[f"home {number}" for number in range(103)])


@pytest.mark.parametrize(
    "options", [{}, {"transform": "log", "flip": [1]}, {"rotation": "promax", "keep": 2}]
)
def test_an_index_and_its_formula_in_the_files_units(analysed, households, options):
    analysis = analysed(households, index=1, encode=["roof"], label="home", **options)
    found = scoring.index(analysis).to_pandas()
    assert found["rank"].is_monotonic_increasing
    assert found["index"].iloc[[0, -1]].tolist() == pytest.approx([100, 0])
    assert found["rank"].tolist() == found.score.round(9).rank(method="min", ascending=False).tolist()
    assert found.quintile.tolist() == (pd.qcut(found.score.round(9), 5, labels=False) + 1).tolist()

    rows = households.set_index("home").loc[found.home]
    terms = pd.get_dummies(rows, prefix_sep=": ").astype(float).assign(**{"(constant)": 1})
    terms = terms.assign(**{f"log2({name})": np.log2(rows[name]) for name in "abc"})
    formula = scoring.index_formula(analysis).to_pandas().set_index("term")
    np.testing.assert_allclose(terms[formula.index] @ formula, found[["score", "index"]], atol=1e-8)


def test_an_index_without_a_formula_or_a_component_says_so(analysed, households):
    ranked = analysed(households, index=1, transform="normal")
    assert not scoring.has_formula(ranked)
    with pytest.raises(InputError, match="no formula"):
        scoring.index_formula(ranked)
    with pytest.raises(InputError, match="Component 9 cannot be an index"):
        scoring.index(analysed(households, index=9))


def test_the_methods_name_the_rule_that_stands_in_for_an_untested_matrix(analysed, answers):
    text = methods(analysed(answers.corr().reset_index()))
    assert "nothing could be tested, so we retained 3 components" in text
    assert "by Kaiser's rule" in text
