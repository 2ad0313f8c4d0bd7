"""Workbooks, Parquet and archives; bad files; limits."""

import gzip
import io
import random
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.reading import preview_file, read_table


def zipped(**files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(frame, engine="openpyxl"):
    data = io.BytesIO()
    with pd.ExcelWriter(data, engine=engine) as writer:
        pd.DataFrame({"About": ["A cover page"]}).to_excel(writer, sheet_name="Notes", index=False)
        frame.to_excel(writer, sheet_name="Data", startrow=2, startcol=1)
    return data.getvalue()


@pytest.mark.parametrize(
    "save",
    [
        workbook,
        lambda frame: workbook(frame, "odf"),
        lambda frame: frame.to_parquet(),
        lambda frame: gzip.compress(frame.to_parquet()),
        lambda frame: zipped(**{"table": frame.to_csv(), "__MACOSX/._table": "x"}),
    ],
)
def test_containers(save, frame, read, analysed):
    table = read(save(frame.assign(day=pd.date_range("2024", periods=12))))
    np.testing.assert_array_equal(analysed(table), frame)
    assert (table.guesses.roles["name"], table.guesses.reasons) == ("label", {"day": "date"})


def test_text_with_a_decimal_comma_leaves_a_workbooks_true_numbers_alone(frame, read):
    table = read(workbook(frame.assign(e=1.234, f="2,5")))
    assert (table.column("e")[0], table.column("f")[0]) == (1.234, 2.5)


def test_sheets(frame, read, saved):
    data = workbook(frame)
    table = read(data)
    assert (table.sheets, table.guesses.reading.sheet) == (("Notes", "Data"), "Data")
    assert read(data, **table.notices[0].remedies[0].options).names == ("About",)
    with pytest.raises(InputError, match="no sheet named “Other”"):
        read(data, sheet="Other")
    assert preview_file(saved(data), Options(sheet="Other")) == ((), ("Notes", "Data"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n , \n", "empty"),
        (bytes(range(256)) * 9, "binary"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        ("a,b,c\n", "no rows"),
        ("a,b,c\n1,2,3\n4,5\n7,8,9\n", "Line 3 has 2 cells where the table has 3"),
        ("a,b,c\n1,2,3\n\n4,5,6,7\n7,8,9\n", "Line 4 has 4 cells"),
        ("a,b,c\n1,5,2,5,3,5\n2,5,1,5,7,1\n", "Line 2 has 6 cells"),
        ('a,b,c\n1,2,3\n"4,5,6\n7,8,9\n', "Line 3 opens a quotation mark"),
        ("a,b\n1,2\n3,-Inf\n", "line 3, column “b” is infinite"),
        ("a,b\n1,2\n1e999,3\n", "line 3, column “a” is infinite"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(2000), "damaged"),
        (zipped(one="a", two="b"), "2 files"),
    ],
)
def test_bad_files_name_the_cause(content, cause, read):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("text", ["a,b,c\n1,2,3\n4,5\n7,8,9\n", "a,b,c\n1,2,3\n4,5,-Infinity\n7,8,9\n"])
def test_a_refusal_has_a_preview_and_a_remedy_that_works(text, read, saved):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert preview_file(saved(text), Options())[0][1] == ("1", "2", "3")
    table = read(text, **refusal.value.notice.remedies[0].options)
    np.testing.assert_array_equal(table.cells[1], [4, 5, np.nan])


def test_one_row_and_text_alone_are_tables(read):
    assert read("a,b\n1,2\n").cells.tolist() == [[1, 2]]
    assert read("a,b\nx,y\nz,y\n").levels == {"a": ("x", "z"), "b": ("y",)}


def test_damaged_containers_never_give_a_traceback(frame, read):
    refused = 0
    for seed in range(150):
        generator = random.Random(seed)
        data = bytearray([frame.to_parquet(), zipped(t=frame.to_csv())][seed % 2])
        for _ in range(3):
            data[generator.randrange(5, len(data))] = generator.randrange(256)
        try:
            read(bytes(data))
        except InputError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize("place", ["XFD1048576", "CA1000000"])
def test_a_far_cell_costs_no_more_than_a_near_one(place, frame, saved, analysed):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in [list(frame), *frame.to_numpy().tolist()]:
        book.active.append(row)
    book.active[place] = "checked"
    book.save(data)
    # Laid out in full, the sheet would be past both the limit on cells and that on the parser's memory.
    table = read_table(saved(data.getvalue()), Options(), limits=Limits(max_upload_mb=1, max_cells=1000))
    np.testing.assert_array_equal(analysed(table), frame)


ROWS = b"a,b\n" + b"1,2\n" * 300_000


@pytest.mark.parametrize(
    ("make", "limits", "setting"),
    [
        (lambda: ROWS, Limits(max_upload_mb=1), "UPLOAD_MB"),
        (lambda: gzip.compress(ROWS), Limits(max_upload_mb=1), "UPLOAD_MB"),
        (lambda: zipped(table=ROWS), Limits(max_upload_mb=1), "UPLOAD_MB"),
        (lambda: zipped(**{"xl/workbook.xml": ROWS}), Limits(max_upload_mb=1), "UPLOAD_MB"),
        (
            lambda: pd.DataFrame({"a": ["x" * 10_000] * 500}).to_parquet(),
            Limits(max_upload_mb=1),
            "UPLOAD_MB",
        ),
        (lambda: ROWS, Limits(max_cells=1000), "CELLS"),
        (lambda: ROWS[:404], Limits(max_cells=199), "CELLS"),
        (lambda: pd.DataFrame(np.zeros((900, 2))).to_parquet(), Limits(max_cells=1000), "CELLS"),
        (lambda: b"1," * 2000, Limits(max_variables=10), "VARIABLES"),
    ],
)
def test_past_a_limit_the_setting_is_named(make, limits, setting, saved):
    with pytest.raises(InputError, match=f"PCASCOPE_MAX_{setting}"):
        read_table(saved(make()), Options(), limits=limits)


def test_a_table_at_the_limit_is_read(saved):
    assert read_table(saved(ROWS[:404]), Options(), limits=Limits(max_cells=200)).cells.size == 200


def test_an_old_excel_workbook(read):
    table = read(Path(__file__).with_name("lakes.xls").read_bytes())
    assert (table.sheets, table.names) == (("Notes", "Data"), ("Zone", "Lake", "pH", "Depth", "Date"))
    np.testing.assert_array_equal(table.cells[:, 2:4], [[6.5, 12], [7.25, 30], [8.1, 7], [5.9, 21]])
    assert table.texts("Zone", np.arange(4)) == ["Nord", "Nord", "Süd", "Süd"]  # merged cells
    assert table.texts("Date", np.arange(1)) == ["2024-03-01"]


def test_a_merged_label_holds_for_each_of_its_rows(frame, read):
    table = read(
        workbook(frame.assign(site=["x"] * 9 + ["y"] * 3).set_index("site", append=True).swaplevel())
    )
    assert table.texts("site", np.arange(12)) == ["x"] * 9 + ["y"] * 3
