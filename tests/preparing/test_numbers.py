"""The prepared matrix against independent calculations, and the model on new rows."""

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.preparing import prepare
from tests.preparing.tables import factor_data, fitted, notice_about, standardised, table_of, with_gaps

POSITIVE = np.exp(factor_data(60, 6) / 2)
COUNTS = np.random.default_rng(0).poisson(POSITIVE * 2).astype(float)
TRANSFORMS = ["none", "log", "logcpm", "sqrt", "clr", "normal", "snv"]
FILLS = ["auto", "mean", "median", "iterative", "drop"]


def matrix_of(values, **options):
    return prepare(table_of(values), Options(**options)).prepared.matrix


def test_mixed_columns_match_factominer():
    # FactoMineR::FAMD(iris, graph = FALSE)$eig[1:4, 1]
    iris = load_iris()
    _, fit = fitted(table_of(iris.data, species=iris.target_names[iris.target]), encode=("species",))
    assert fit.eigenvalues[:4] == pytest.approx([3.8701585, 1.3422243, 0.5917088, 0.1542294], abs=1e-6)


@pytest.mark.parametrize(
    ("transform", "values", "expected"),
    [
        ("log", POSITIVE, np.log2(POSITIVE)),
        ("log", COUNTS, np.log2(COUNTS + 1)),
        ("logcpm", POSITIVE, np.log2(POSITIVE / POSITIVE.sum(axis=1, keepdims=True) * 1e6 + 1)),
        ("sqrt", COUNTS, np.sqrt(COUNTS)),
        ("clr", POSITIVE, np.log(POSITIVE / stats.gmean(POSITIVE, axis=1, keepdims=True))),
        ("normal", COUNTS, stats.norm.ppf(stats.rankdata(COUNTS, axis=0) / 61)),
        ("snv", POSITIVE, stats.zscore(POSITIVE, axis=1, ddof=1)),
    ],
)
def test_transforms(transform, values, expected):
    prepared = prepare(table_of(values), Options(transform=transform, scale="none")).prepared
    assert prepared.matrix == pytest.approx(expected - expected.mean(axis=0))
    assert prepared.row_centred == (transform in ("clr", "snv"))


def test_pareto_scaling_of_the_most_variable():
    values = POSITIVE * [1, 50, 1, 90, 1, 70]
    top = values[:, [1, 3, 5]]
    expected = (top - top.mean(axis=0)) / np.sqrt(top.std(axis=0, ddof=1))
    assert matrix_of(values, top=3, scale="pareto") == pytest.approx(expected)


def test_log_ratios_of_the_most_variable_still_sum_to_zero():
    prepared = prepare(table_of(POSITIVE), Options(transform="clr", top=4, scale="none")).prepared
    assert prepared.row_centred
    assert prepared.matrix.sum(axis=1) == pytest.approx(np.zeros(60), abs=1e-12)


def test_a_log_leaves_negative_columns_alone_and_says_so():
    values = POSITIVE - [9, 0, 0, 0, 0, 0]
    result = prepare(table_of(values), Options(transform="log"))
    assert result.prepared.matrix == pytest.approx(standardised(np.c_[values[:, 0], np.log(values[:, 1:])]))
    assert notice_about(result, "negative values of “x1”").level == "warning"


def test_medians_fill_the_matrix_and_means_fill_what_is_tested():
    values = with_gaps(POSITIVE)
    gaps = np.isnan(values)
    prepared = prepare(table_of(values), Options(missing="median")).prepared
    assert prepared.matrix == pytest.approx(
        standardised(np.where(gaps, np.nanmedian(values, axis=0), values))
    )
    assert prepared.tested == pytest.approx(standardised(np.where(gaps, np.nanmean(values, axis=0), values)))
    assert (prepared.missing == gaps).all()


def test_iterative_filling_comes_close_to_the_best_possible():
    truth = factor_data(400, 12, rank=3)
    values = with_gaps(truth, 0.15)
    gaps, centred, covariance = np.isnan(values), truth - truth.mean(axis=0), np.cov(truth.T)
    best = centred.copy()
    for row, gap in zip(best, gaps, strict=True):
        row[gap] = covariance[gap][:, ~gap] @ np.linalg.solve(covariance[~gap][:, ~gap], row[~gap])
    found = matrix_of(values, missing="iterative", scale="none")
    assert (
        np.std((found - centred)[gaps]) < 1.08 * np.std((best - centred)[gaps]) < 0.8 * np.std(centred[gaps])
    )


def one_factor(n, p, correlation):
    rng = np.random.default_rng(0)
    return np.sqrt(correlation) * rng.normal(size=(n, 1)) + np.sqrt(1 - correlation) * rng.normal(size=(n, p))


@pytest.mark.parametrize(
    "truth",
    [one_factor(200, 10, 0.72), one_factor(300, 20, 0.5), one_factor(30, 300, 0.4), load_iris().data],
    ids=["strong", "middling", "wide", "iris"],
)
def test_the_default_filling_keeps_the_variance_that_means_lose(truth):
    true = fitted(table_of(truth))[1].explained[:2].cumsum()
    table = table_of(with_gaps(truth, 0.25))
    assert fitted(table)[1].explained[:2].cumsum() == pytest.approx(true, abs=0.03)
    with_means, fit = fitted(table, missing="mean")
    assert fit.explained[0] < true[0] - 0.06
    assert notice_about(with_means, "look weaker").remedies[0].options == {"missing": "auto"}
    assert prepare(table, Options()).prepared.tested == pytest.approx(with_means.prepared.matrix)


def test_noise_is_filled_with_means():
    values = with_gaps(one_factor(200, 12, 0), 0.25)
    assert matrix_of(values) == pytest.approx(matrix_of(values, missing="mean"))


def test_a_few_gaps_are_filled_with_means():
    values = with_gaps(factor_data(), 0.005)
    assert matrix_of(values) == pytest.approx(matrix_of(values, missing="mean"))
    assert "weaker" not in notice_about(prepare(table_of(values), Options(missing="mean")), "Filled").text


def test_ranks_give_spearman_correlations():
    matrix = matrix_of(COUNTS, correlation="spearman")
    assert matrix.T @ matrix / 59 == pytest.approx(stats.spearmanr(COUNTS).statistic)
    assert matrix_of(COUNTS * [1, 9, 1, 1, 9, 1], correlation="spearman", top=2) == pytest.approx(
        matrix[:, [1, 4]]
    )


@pytest.mark.parametrize(
    "options",
    [
        {"correlation": "spearman", "remove": ("batch", "x1"), "top": 4},
        {"transform": "snv", "msc": True, "smooth": 5, "derivative": 1, "top": 4},
        {"transform": "log", "changes": True, "subject": "batch", "where": ("kind=a",)},
    ],
)
def test_the_model_repeats_the_later_steps_too(options):
    table = table_of(with_gaps(POSITIVE), batch=["u", "v", "w"] * 20, kind=["a", "a", "b", "a"] * 15)
    result = prepare(table, Options(**options))
    alone = [result.model.apply(table, np.array([row])).matrix[0] for row in result.prepared.rows]
    assert np.array(alone) == pytest.approx(result.prepared.matrix, abs=1e-10)


@pytest.mark.parametrize("missing", FILLS)
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_the_model_reproduces_each_training_row_alone(transform, missing):
    table = table_of(with_gaps(COUNTS), kind=["a", "b", "c", "a", None] * 12)
    result = prepare(table, Options(transform=transform, missing=missing, encode=("kind",), top=5))
    prepared = result.prepared
    assert prepared.matrix.flags.f_contiguous
    assert np.abs(prepared.matrix.mean(axis=0)).max() < 1e-12
    alone = [result.model.apply(table, np.array([row])).matrix[0] for row in prepared.rows]
    assert np.array(alone) == pytest.approx(prepared.matrix, abs=1e-10)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1e200, 1e-200])
@pytest.mark.parametrize("scale", ["unit", "none", "pareto"])
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_the_size_of_the_unit_changes_nothing(transform, scale, size):
    values, options = (
        with_gaps(POSITIVE),
        {"transform": transform, "scale": scale, "missing": "iterative", "top": 5},
    )
    expected = fitted(table_of(values), **options)[1].explained
    assert fitted(table_of(values * size), **options)[1].explained == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("missing", FILLS)
def test_a_large_offset_costs_no_precision(missing):
    values = with_gaps(COUNTS)
    assert matrix_of(values + 1e15, missing=missing) == pytest.approx(
        matrix_of(values, missing=missing), abs=1e-9
    )


def test_new_rows_are_matched_by_name_and_their_gaps_reported():
    values = POSITIVE[:, :3]
    result = prepare(table_of(values, kind=["01", "Big"] * 30), Options(encode=("kind",)))
    new = table_of({"kind": ["big", "huge", "1"], "X2 ": values[:3, 1], "x1": ["2.5", "oops", None]})
    applied = result.model.apply(new)
    assert applied.matrix[:, 0] == pytest.approx(
        [(2.5 - values[:, 0].mean()) / values[:, 0].std(ddof=1), 0, 0]
    )
    assert applied.matrix[:, 1] == pytest.approx(result.prepared.matrix[:3, 1])
    assert np.sign(applied.matrix[:, 4]).tolist() == [1, 0, -1]
    for words in ("lacks 1 of the 4 analysed columns: “x3”", "1 new row: “huge”", "numbers belong, in “x1”"):
        assert notice_about(applied, words).level == "warning"
    with pytest.raises(InputError, match="lacks 3 of the 4"):
        result.model.apply(table_of(x1=[1.0], other=[2.0]))


def test_a_new_zero_under_a_log_counts_as_half_the_smallest_training_value():
    model = prepare(table_of(POSITIVE), Options(transform="log")).model
    applied = model.apply(table_of(np.array([np.zeros(6), POSITIVE.min(axis=0) / 2])))
    assert applied.matrix[0] == pytest.approx(applied.matrix[1])
    assert notice_about(applied, "6 values too low")
