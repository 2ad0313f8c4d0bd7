"""Replicates that are averaged, and series whose changes are analysed."""

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.preparing import prepare
from pcascope.analysis.preparing.replicates import averaged
from tests.preparing.tables import factor_data, notice_about, table_of, with_gaps

X = factor_data(24, 4)
EVERY = np.arange(8)


def test_replicates_are_averaged_and_keep_the_metadata_that_they_share():
    values, samples = with_gaps(X), [f"S{8 - k}" for k in range(8)] * 3
    described = {
        "sample": samples,
        "arm": list("xy") * 12,
        "run": np.repeat(list("abc"), 8),
        "code": np.arange(24) % 3,
    }
    table = table_of(values, **described, roles={"code": "metadata"}, reasons={"code": "class code"})
    result = averaged(table, "sample")
    assert result.cells[:, :4] == pytest.approx(
        pd.DataFrame(values).groupby(samples, sort=False).mean().to_numpy()
    )
    assert [result.texts(name, EVERY) for name in described] == [
        samples[:8],
        list("xy") * 4,
        [""] * 8,
        [""] * 8,
    ]
    assert "“run” and “code” became blank" in notice_about(result, "Averaged 24 rows into 8").text


def test_averaged_rows_are_named_by_their_stem_or_their_subject():
    names = [f"S{sample}_rep{k}" for sample in range(8) for k in (1, 2, 3)]
    table = table_of(X, name=names, tube=np.repeat(EVERY + 11, 3), roles={"name": "label"})
    assert averaged(table, "name").texts("name", EVERY) == [f"S{k}" for k in range(8)]
    assert averaged(table, "tube").texts("name", EVERY) == [str(k + 11) for k in range(8)]
    assert averaged(table, "name").cells[:, :4] == pytest.approx(X.reshape(8, 3, 4).mean(axis=1))


def test_one_repeated_name_does_not_hide_the_stems():
    names = [f"S{sample}_{k}" for sample in range(8) for k in "abc"]
    names[1] = names[0]
    assert averaged(table_of(X, name=names), "name").cells[:, :4] == pytest.approx(X.reshape(8, 3, 4).mean(1))


def test_a_table_without_replicates_is_refused_unless_it_is_a_new_one():
    table = table_of(X)
    with pytest.raises(InputError, match="No two rows"):
        averaged(table, "x1")
    assert averaged(table, "x1", if_present=True) is averaged(table, "other", if_present=True) is table


def test_changes_follow_the_dates_of_each_series_after_the_transform():
    dates = pd.date_range("2024-01-25", periods=12).strftime("%d.%m.%Y").tolist()
    frame = pd.DataFrame(np.exp2(X), columns=list("abcd")).assign(
        day=dates * 2, site=np.repeat(["u", "v"], 12)
    )
    expected = pd.DataFrame(X).groupby(frame.site).diff()
    frame = frame.sample(frac=1, random_state=0)
    options = Options(changes=True, time="day", subject="site", transform="log", scale="none")
    prepared = prepare(table_of(dict(frame)), options).prepared
    assert sorted(frame.index[prepared.rows]) == [*range(1, 12), *range(13, 24)]
    assert prepared.matrix == pytest.approx(
        (expected - expected.mean()).loc[frame.index[prepared.rows]].to_numpy()
    )
    with pytest.raises(InputError, match="order is unknown"):
        prepare(table_of(dict(frame)), options.changed(subject=None))


def test_leaving_out_one_change_alters_no_other_and_a_steady_rise_is_set_aside():
    table = table_of(X, clock=np.arange(24) / 10)
    prepared = prepare(table, Options(changes=True, drop_rows=(5,), scale="none")).prepared
    expected = np.delete(np.diff(X, axis=0), 3, axis=0)
    assert prepared.matrix == pytest.approx(expected - expected.mean(axis=0))
