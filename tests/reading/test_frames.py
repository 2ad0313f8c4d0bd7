"""Data in memory, the origin of each row, and times."""

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.reading import read_like, read_table
from pcascope.analysis.reading.times import as_times
from pcascope.analysis.table import Source


def held(data, samples=None, **options):
    sheet = None if samples is None else Source(samples, "sheet")
    return read_table(Source(data, "frame"), Options(**options), samples=sheet)


def test_a_frame_keeps_its_index_types_and_digits(frame, analysed):
    frame = frame / 3
    typed = frame.assign(
        dose=pd.Categorical([0.5, 1.5] * 6),
        plot=["7", "8", "9"] * 4,
        day=pd.date_range("2024", periods=12),
        ill=[True, False] * 6,
        count=pd.array([None, *range(40, 7, -3)], "Int64"),
    )
    before = typed.copy()
    table = held(typed)
    np.testing.assert_array_equal(analysed(table), frame.assign(count=[np.nan, *range(40, 7, -3)]))
    assert table.texts("name", np.arange(12)) == list(frame.index)
    assert (table.guesses.roles["name"], table.guesses.reasons["day"]) == ("label", "date")
    assert (table.levels["dose"], table.levels["plot"]) == (("0.5", "1.5"), ("7", "8", "9"))
    pd.testing.assert_frame_equal(typed, before)


def test_every_row_of_a_frame_is_an_observation(frame):
    frame.loc["gap"], frame.loc["Total"] = np.nan, frame.sum()
    table = held(frame.rename_axis("gene_id"))
    assert table.origins.tolist() == list(range(1, 15))
    assert held(frame, observations="columns").origins.tolist() == [2, 3, 4, 5]


def test_an_array_and_a_second_one(frame):
    table = held(frame.to_numpy())
    assert table.names == ("Column 1", "Column 2", "Column 3", "Column 4")
    second = read_like(Source(frame.to_numpy()[:1], "new"), table, Options())
    np.testing.assert_array_equal(second.cells, frame[:1])
    with pytest.raises(InputError, match="shape"):
        held(np.arange(5))


def test_a_frame_as_sample_sheet(frame):
    sheet = pd.DataFrame({"diet": list("xyz") * 4}, frame.index[::-1])
    assert held(frame, sheet).texts("diet", np.arange(3)) == ["z", "y", "x"]


def test_rows_are_found_in_another_reading(frame, read):
    text = pd.concat([frame[:5], frame[:5].sum().to_frame("Subtotal").T, frame[5:]]).to_csv()
    without, kept = read(text), read(text, footer_rows=0)
    assert without.rows_in(kept).tolist() == [*range(5), *range(6, 13)]
    assert kept.rows_in(without).tolist() == [*range(5), -1, *range(5, 12)]
    assert set(without.rows_in(read(text, observations="columns"))) == {-1}


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M:%S", "%d.%m.%y", "%d %b %Y", "%Y%m%d", "%Y-%m-%dT%H:%MZ"]
)
def test_dates_become_seconds(form, frame, read):
    days = pd.date_range("2024-03-01", periods=12)
    table = read(frame.assign(when=days.strftime(form)).to_csv())
    np.testing.assert_array_equal(as_times(table, "when"), 1709251200 + 86400 * np.arange(12))
    assert as_times(table, "name") is None


def test_identifiers_that_look_like_far_dates_still_sort(read):
    table = read("id,a\n84250107,1.5\n84300903,2.5\n842302,3.5\n")
    assert as_times(table, "id").tolist() == [84250107, 84300903, 842302]
