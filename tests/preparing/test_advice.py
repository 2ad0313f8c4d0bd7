import numpy as np
import pytest
from sklearn import datasets

from pcascope.analysis.options import Options
from pcascope.analysis.preparing import prepare
from pcascope.analysis.preparing.roles import quoted
from pcascope.analysis.preparing.spelling import spelling_variants
from tests.preparing.tables import clicked, factor_data, notice_about, table_of, with_gaps

X = factor_data()
NOISE = np.random.default_rng(5).normal(size=len(X))


def advised(values, **options):
    return prepare(table_of(values), Options(**options))


def assert_remedied(values, words, **options):
    """The advice is given, and one click ends it."""
    notice = notice_about(advised(values, **options), words)
    after = prepare(table_of(values), clicked(Options(**options), notice))
    assert not [each for each in after.notices if words in each.text]
    assert not after.artefacts


@pytest.mark.parametrize("name", ["iris", "wine", "diabetes", "digits"])
def test_real_tables_get_no_advice(name):
    result = advised(getattr(datasets, f"load_{name}")().data)
    assert [notice.text for notice in result.notices if "constant" not in notice.text] == []


@pytest.mark.parametrize(("n", "p"), [(4, 3), (8, 5), (8, 300), (30, 10), (40, 120), (500, 20)])
def test_ordinary_tables_seldom_get_advice(n, p):
    assert sum(bool(advised(factor_data(n, p, seed=seed)).notices) for seed in range(40)) <= 1


def test_breast_cancer_is_told_of_its_duplicates_without_a_warning():
    result = advised(datasets.load_breast_cancer().data)
    assert result.redundant == (2, 3, 22, 23)
    assert [notice.level for notice in result.notices] == ["info"]


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize(
    ("column", "phrase"),
    [
        (3 - 2 * X[:, 0], "duplicates “x1”"),
        (X[:, 1] + 0.15 * NOISE, "nearly duplicates “x2”"),
        (X.sum(axis=1), "totals “x1”, “x2”, “x3”, “x4”, “x5” and 3 more"),
        (X[:, 2:6].sum(axis=1) + 0.1 * NOISE, "totals “x3”, “x4”, “x5” and “x6”"),
        (X[:, :3].mean(axis=1).round(2), "averages “x1”, “x2” and “x3”"),
        (X[:, 0] + 3 * X[:, 5] - 2 * X[:, 6], "follows exactly from “x1”, “x6” and “x7”"),
    ],
)
def test_a_redundant_column_is_named(column, phrase, gaps):
    values = with_gaps(np.c_[X, column], gaps)
    result = advised(values)
    (artefact,) = result.artefacts
    assert artefact.replace("nearly ", "") == f"“x9” {phrase}".replace("nearly ", "")
    assert gaps or artefact == f"“x9” {phrase}"
    assert result.redundant == (8,)
    assert_remedied(values, "counts twice")


def test_totals_are_found_in_front_nested_under_a_log_and_in_wide_tables():
    parts = np.exp(X / 4)
    nested = np.c_[parts.sum(axis=1), parts, parts[:, :4].sum(axis=1), parts[:, 4:].sum(axis=1)]
    assert advised(nested, transform="log").redundant == (0, 9, 10)
    wide = factor_data(20, 3000)
    assert advised(np.c_[wide, wide.sum(axis=1)]).artefacts == ("“x3001” totals all other columns",)


@pytest.mark.parametrize(
    ("n", "p", "gaps", "parts", "summary", "verb"),
    [
        (150, 20, 0.1, [1, 4, 8, 13, 17], np.sum, "totals"),
        (150, 20, 0.25, [2, 3, 4], np.sum, "totals"),
        (150, 20, 0.1, [0, 6, 9, 19], np.mean, "averages"),
        (300, 60, 0.1, range(10, 25), np.sum, "totals"),
        (300, 60, 0.1, range(60), np.sum, "totals"),  # hardly a row has them all
        (40, 120, 0, range(30, 45), np.sum, "totals"),
        (40, 120, 0.1, range(120), np.mean, "averages"),
    ],
)
def test_a_total_is_found_with_too_few_complete_rows_for_a_regression(n, p, gaps, parts, summary, verb):
    values = factor_data(n, p) + 10
    result = advised(with_gaps(np.c_[values, summary(values[:, parts], axis=1)], gaps))
    named = "all other columns" if len(parts) == p > n else quoted(f"x{part + 1}" for part in parts)
    assert result.artefacts == (f"“x{p + 1}” {verb} {named}",)


def test_a_total_that_takes_blanks_for_zero_is_found():
    values = with_gaps(factor_data(100, 60) + 10)
    assert advised(np.c_[values, np.nansum(values, axis=1)]).redundant == (60,)


@pytest.mark.parametrize(("n", "p"), [(12, 6), (30, 10), (40, 120), (150, 20)])
def test_gaps_make_no_totals_and_no_wild_rows(n, p):
    assert not any(advised(with_gaps(factor_data(n, p, seed=seed), 0.15)).artefacts for seed in range(15))


def test_a_wild_row_is_judged_by_the_cells_that_it_has():
    values = with_gaps(factor_data(150, 20))
    values[0] = [*(15 * np.nanstd(values[:, :6], axis=0)), *[np.nan] * 7, *[0.1] * 7]
    assert advised(values).wild_rows == (0,)


def test_spectra_are_not_duplicates():
    rng, axis = np.random.default_rng(0), np.linspace(0, 1, 80)
    peaks = np.exp(-(((axis - np.linspace(0, 1, 6)[:, None]) / 0.15) ** 2))
    result = advised(rng.uniform(1, 2, (100, 6)) @ peaks + rng.normal(0, 0.003, (100, 80)))
    assert result.notices == (notice_about(result, "like spectra"),)


@pytest.mark.parametrize(
    "row",
    [(X + 10).sum(axis=0), (X[0] + 10) * 10, 10 + 15 * NOISE[:8], (X[0] + 10) * [1, 1, 100, 1, 1, 1, 1, 1]],
)
def test_a_wild_row_is_named_and_makes_no_columns_look_alike(row):
    values = np.vstack([X + 10, row])
    result = advised(values, drop_rows=(1,))
    assert (result.artefacts, result.wild_rows) == (("row 121 dwarfs the others",), (119,))
    assert_remedied(values, "dwarfs", drop_rows=(1,))


def test_counts_skew_shares_and_unequal_variances_have_remedies():
    rng = np.random.default_rng(0)
    assert_remedied(rng.poisson(rng.lognormal(3, 2, 300) * rng.uniform(1, 2, (8, 1))) * 1.0, "raw counts")
    assert_remedied(np.exp(X / 1.5), "skewed")
    assert_remedied(100 * rng.dirichlet([5] * 6, 50).round(3), "same total")
    assert_remedied(np.exp(X / 9), "shares of each row", transform="logcpm")
    assert_remedied(datasets.load_wine().data, "lies in “x13”", scale="none")
    assert not advised(X, scale="none").notices


def test_spellings_are_merged_in_one_click():
    table = table_of(X, fat=["Low Fat"] * 50 + ["Regular"] * 40 + ["LF", "reg", "low fat"] * 10)
    options = Options(encode=("fat",))
    merged = prepare(table, clicked(options, notice_about(prepare(table, options), "several ways")))
    assert merged.prepared.variables[8:] == ("fat: Low Fat", "fat: Regular")
    assert merged.model.encodings[0].shares == pytest.approx([70 / 120, 50 / 120])


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        (["Male", "Female", "M", "F"], {"M": "Male", "F": "Female"}),
        (["New York", "NY", "Boston"], {"NY": "New York"}),
        (["Carpet", "Car"], {}),
        (["MF", "DM", "MF,FW", "DF,MF"], {}),
        (["A", "B", "AB", "O"], {}),
        (["I", "II", "III", "IV"], {}),
        (["A+", "A-", "1.5", "15", "Type 1", "Type 10"], {}),
    ],
)
def test_abbreviations_need_evidence(levels, expected):
    assert spelling_variants(dict.fromkeys(levels, 5)) == expected


def test_several_duplicates_get_one_short_notice_whose_remedy_lists_them():
    notice = notice_about(advised(np.c_[X, X[:, :3]]), "counts twice")
    assert notice.text == "Some information counts twice: “x9” duplicates “x1” (and 2 more)."
    assert notice.remedies[0].label == "Set aside x9, x10 and x11"
