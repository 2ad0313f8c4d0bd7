"""The comparison of groups, against vegan and limma (reference/reference.R) and against counting."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.measuring import analysed
from pcascope.analysis.groups import shuffling
from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.groups import DIFFERENCES, GROUPS, PAIRS
from pcascope.components.group_sentences import comparison_sentence
from pcascope.exports import groups as exported
from pcascope.exports.methods.groups import sentences

PLOTS = pd.read_csv(Path(__file__).with_name("reference") / "plots.csv")
VEGAN = pd.read_csv(Path(__file__).with_name("reference") / "reference.csv", index_col="case")
MEASURED = PLOTS.filter(like="x")


def plots(frame=PLOTS, **options):
    settings = {"groups": "site", "rows": "independent", "metadata": ("depth",), "permutations": 9999}
    return analysed(frame, **settings | options)


def sentence(analysis, alpha=0.05):
    return comparison_sentence(analysis.get(GROUPS), analysis.get(DESIGN), analysis.options.remove, alpha)


def assert_as_vegan(test, case):
    expected = VEGAN.loc[case]
    assert (test.freedom, test.f, test.r2) == pytest.approx((expected.df, expected.f, expected.r2))
    assert test.chance.p == pytest.approx(expected.p, abs=0.025)


@pytest.mark.parametrize(
    ("case", "options", "term"),
    [
        ("site", {}, 0),
        ("depth", {"groups": "depth"}, 0),
        ("site after soil", {"second_factor": "soil"}, 0),
        ("soil after site", {"second_factor": "soil"}, 1),
        ("site by soil", {"second_factor": "soil"}, 2),
        ("dose in pairs", {"groups": "dose", "rows": "repeated", "subject": "pair"}, 0),
    ],
)
def test_terms_equal_adonis2(case, options, term):
    assert_as_vegan(plots(**options).get(GROUPS).terms[term], case)


def test_a_removed_covariate_is_a_term_before_the_groups():
    scaled = PLOTS.assign(**(MEASURED / MEASURED.std()))
    found, expected = (
        plots(scaled, remove=("depth",), scale="none").get(GROUPS).main,
        VEGAN.loc["site after depth"],
    )
    assert (found.f, found.error_freedom) == pytest.approx((expected.f, 32))
    assert found.chance.p == pytest.approx(expected.p, abs=0.025)


def test_pairs_equal_adonis2_on_their_rows_and_are_adjusted():
    pairs = plots().get(PAIRS)
    assert [(pair.first, pair.second) for pair in pairs] == [*itertools.combinations(PLOTS.site.unique(), 2)]
    assert_as_vegan(pairs[0].test, "hill and marsh")
    adjusted = stats.false_discovery_control([pair.test.chance.p for pair in pairs])
    assert [pair.q for pair in pairs] == pytest.approx(adjusted)


def test_the_spread_equals_betadisper():
    spread = plots().get(GROUPS).dispersion
    assert (spread.f, spread.widest) == (pytest.approx(VEGAN.f["spread"], rel=1e-3), "wood")
    assert spread.p == pytest.approx(VEGAN.p["spread"], abs=0.005)


def test_crossed_shuffles_of_large_tables_give_the_same_p(monkeypatch):
    monkeypatch.setattr(shuffling, "CROSSED_FROM", 10)
    assert_as_vegan(plots().get(GROUPS).main, "site")


def test_a_wide_table_has_the_f_of_its_columns_together():
    values, first = np.random.default_rng(0).normal(size=(10, 60)), np.arange(10) < 4
    frame = pd.DataFrame(values).add_prefix("x").assign(site=np.where(first, "hill", "wood"))
    found = analysed(frame, groups="site", scale="none", rows="independent").get(GROUPS).main

    def within(rows):
        return sum(np.square(part - part.mean(axis=0)).sum() for part in (values[rows], values[~rows]))

    every = [within(np.isin(np.arange(10), rows)) for rows in itertools.combinations(range(10), 4)]
    assert found.f == pytest.approx(8 * (10 * values.var(axis=0).sum() / within(first) - 1))
    assert found.chance.p == pytest.approx(np.mean(np.array(every) <= within(first) + 1e-9))


def test_four_pairs_cannot_go_below_an_eighth():
    frame = PLOTS[PLOTS.pair < "b04"].copy()
    frame.loc[frame.dose == "high", MEASURED.columns] += 30
    analysis = plots(frame, groups="dose", rows="repeated", subject="pair")
    assert analysis.get(GROUPS).main.chance.p == 1 / 8
    assert "too few" in sentence(analysis)
    assert "p cannot be below 0.125" in sentence(analysis)
    assert sentence(analysis, 0.2).startswith("The groups of “dose” differ within each pair")


def test_whole_subjects_are_shuffled_when_the_group_is_theirs():
    copies = PLOTS.assign(plant=[f"plant {at}" for at in range(36)]).loc[np.repeat(PLOTS.index, 4)]
    copies[MEASURED.columns] += np.random.default_rng(0).normal(0, 0.01, (144, 6))
    found = plots(copies, rows="repeated", subject="plant").get(GROUPS).main
    assert (found.shuffled, found.chance.p) == ("between", pytest.approx(VEGAN.p["site"], abs=0.025))
    assert plots(copies).get(GROUPS).main.chance.p < 0.001


def test_unequal_spread_is_a_caution_only_beside_a_difference():
    shifted = PLOTS.assign(x0=PLOTS.x0 + 3 * (PLOTS.site == "hill"))
    assert "“wood” is also more spread out" in sentence(plots(shifted))
    assert "spread" not in sentence(plots())


def test_each_variable_has_its_t_test_and_cohens_d():
    found = exported.differences(plots(groups="dose")).to_pandas().set_index("variable").loc[MEASURED.columns]
    high, low = MEASURED[:18], MEASURED[18:]
    test = stats.ttest_ind(high, low)
    assert found.difference.to_numpy() == pytest.approx((high.mean() - low.mean()).abs())
    assert found.cohens_d.to_numpy() == pytest.approx(np.abs(test.statistic) / 3)
    assert (found.highest == "high").tolist() == (test.statistic > 0).tolist()
    assert found.p_value.to_numpy() == pytest.approx(test.pvalue, abs=0.02)


def test_rows_without_a_group_are_left_out():
    found = plots(PLOTS.assign(site=PLOTS.site.where(PLOTS.site != "wood"))).get(GROUPS)
    assert (found.groups, found.left_out) == (("hill", "marsh"), 15)
    assert_as_vegan(found.main, "hill and marsh")


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"site": "hill"}, {}, "same in every row"),
        ({"site": [f"s{at}" for at in range(36)]}, {}, "different in every row"),
        ({}, {"groups": "sight"}, "Did you mean “site”"),
        ({}, {"groups": "x1"}, "one of the variables analysed"),
        ({"area": PLOTS.site.str.upper()}, {"second_factor": "area"}, "cannot be told apart"),
        ({"area": PLOTS.site.str.upper()}, {"remove": ("area",)}, "confounded"),
    ],
)
def test_what_cannot_be_compared_says_why(columns, options, message):
    for stage in (GROUPS, DIFFERENCES):
        with pytest.raises(InputError, match=message):
            plots(PLOTS.assign(**columns), **options).get(stage)


def test_the_record_the_table_and_the_methods_give_the_same_test():
    analysis = plots(permutations=99)
    record, table = exported.groups_record(analysis), exported.group_tests(analysis).to_pandas()
    assert (record["column"], record["f"]) == ("site", pytest.approx(VEGAN.f["site"]))
    assert table.test.tolist() == ["permanova", "dispersion", "pair", "pair", "pair"]
    assert table.p_value.tolist() == [record["p"], record["dispersion_p"], *(p["p"] for p in record["pairs"])]
    assert "99 permutations of the observations (pseudo-F = 1.16 on 2 and 33" in next(sentences(analysis))


def test_many_unscaled_variables_of_few_rows_get_limmas_moderated_test():
    folder = Path(__file__).with_name("reference")
    analysis = analysed(pd.read_csv(folder / "genes.csv"), groups="dose", scale="none", rows="independent")
    assert analysis.get(DIFFERENCES).p_values == pytest.approx(
        pd.read_csv(folder / "moderated.csv").p, rel=1e-3
    )
    assert "moderated F test (Smyth 2004)" in " ".join(sentences(analysis))
    assert not analysis.under(analysis.options.changed(scale="unit")).get(DIFFERENCES).moderated
