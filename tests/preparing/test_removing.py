"""Batches, subjects and covariates taken out before the PCA."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.preparing import prepare
from pcascope.analysis.table import Source
from tests.preparing.tables import clicked, factor_data, notice_about, standardised, table_of

X = factor_data(24, 5)
DONORS = np.repeat(list("abcdef"), 4)


def without_means(values, groups):
    return values - pd.DataFrame(values).groupby(groups).transform("mean").to_numpy()


def test_the_values_equal_limmas():
    # x <- matrix(round(10 * sin((1:36)^2), 1), 12); x[2, 2] <- NA
    # y <- t(limma::removeBatchEffect(t(x), batch = b, batch2 = r, covariates = age))
    # scale(y, scale = FALSE)[c(1, 7, 12), ]
    values = (10 * np.sin(np.arange(1, 37) ** 2)).round(1).reshape(3, 12).T
    values[1, 1] = np.nan
    described = {"b": list("aaaaabbbbccc"), "r": list("pqq") * 4, "age": np.arange(1, 13) ** 1.5}
    options = Options(remove=("r", "age", "b"), scale="none", missing="mean")
    prepared = prepare(table_of(values, **described), options).prepared
    expected = [9.552753, 0.96003, 7.50677, -3.886666, 2.394852, -3.719937, -5.704176, -10.41399, 7.439425]
    assert prepared.matrix[[0, 6, 11]].ravel() == pytest.approx(expected, abs=1e-5)
    assert prepared.removed.rank == 4
    assert prepared.removed.residuals(prepared.matrix) == pytest.approx(prepared.matrix)


def test_removal_comes_between_the_transform_and_the_scaling():
    prepared = prepare(
        table_of(np.exp(X), donor=DONORS), Options(transform="log", remove=("donor",))
    ).prepared
    assert prepared.matrix == pytest.approx(standardised(without_means(X, DONORS)))
    assert prepared.removed.residuals(X) == pytest.approx(without_means(X, DONORS))


def test_numbered_subjects_are_levels_and_ages_are_a_trend():
    values, ages = factor_data(60, 4), np.random.default_rng(0).integers(20, 60, 60)
    table = table_of(values, number=np.repeat(np.arange(20) + 101, 3), age=ages)
    assert (
        "20 levels of “number”" in notice_about(prepare(table, Options(remove=("number",))), "Removed").text
    )
    assert prepare(table, Options(remove=("age",))).prepared.removed.rank == 1


def test_what_the_removal_empties_or_cannot_reach_is_set_aside():
    table = table_of(X, height=np.repeat(np.arange(6) / 7 + 170, 4), donor=[*DONORS[:-1], None])
    result = prepare(table, Options(remove=("donor",)))
    assert result.prepared.matrix.shape == (23, 5)
    assert "“height”" in notice_about(result, "leaves nothing").text
    assert notice_about(result, "1 row with no “donor”").level == "warning"


def test_new_rows_lose_the_training_effects_and_an_unknown_level_is_reported():
    model = prepare(table_of(X, donor=DONORS), Options(remove=("donor",), scale="none")).model
    applied = model.apply(table_of(np.ones((2, 5)), donor=["B", "z"]))
    assert applied.matrix == pytest.approx(1 - np.array([X[4:8].mean(axis=0), X.mean(axis=0)]))
    assert notice_about(applied, "not removed from 1 new row").level == "warning"


def test_what_is_confounded_with_the_groups_is_refused():
    table = table_of(
        X, donor=DONORS, arm=["x"] * 12 + ["y"] * 12, visit=list("uuvv") * 6, part=list("ghhhijjj") * 3
    )
    options = Options(remove=("donor",))
    for groups in ("arm", "donor"):
        with pytest.raises(InputError, match=f"“{groups}” are confounded with “donor”"):
            prepare(table, options, groups=groups)
    with pytest.raises(InputError, match="confounded"):  # in one of its three contrasts
        prepare(table, options, groups="part")
    assert prepare(table, options, groups="visit").prepared.removed.rank == 5

    guessed = replace(table, guesses=table.guesses.model_copy(update={"group": "arm"}))
    with pytest.raises(InputError, match="confounded") as error:
        prepare(guessed, options)
    assert prepare(guessed, clicked(options, error.value.notice, 1)).prepared.removed.rank == 5
    assert prepare(guessed, options.changed(exclude=("arm",))).prepared.removed.rank == 5


def test_the_analysis_protects_the_groups_that_were_asked_for():
    frame = pd.DataFrame(X, columns=list("abcde")).assign(donor=DONORS, arm=np.repeat(["x", "y"], 12))
    options = Options(remove=("donor",), groups="visit")
    analysis = LocalAnalysis(Source(frame.assign(visit=list("uuvw") * 6), "study"), options, Limits())
    assert analysis.get(PREPARATION).prepared.removed.rank == 5
    with pytest.raises(InputError, match="“arm” are confounded"):
        analysis.under(options.changed(groups="arm")).get(PREPARATION)


@pytest.mark.parametrize(
    ("column", "message"),
    [("name", "level of its own"), ("same", "nothing to remove"), ("nam", "mean “name”")],
)
def test_a_useless_removal_is_refused_with_a_way_back(column, message):
    table, options = (
        table_of(X, name=[f"s{k}" for k in range(24)], same=["a"] * 24),
        Options(remove=(column,)),
    )
    with pytest.raises(InputError, match=message) as error:
        prepare(table, options)
    assert prepare(table, clicked(options, error.value.notice)).prepared.removed is None
