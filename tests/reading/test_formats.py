"""Sources that know their types keep them."""

import gzip
import io
import tempfile
import uuid

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
import rdata
from pyarrow import feather, parquet

from pcascope.analysis.limits import LONGEST_CELL
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.reading import read_table
from pcascope.analysis.table import Guesses


def sheet_of(rows, prepare=lambda sheet: None):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    prepare(book.active)
    book.save(data)
    return data.getvalue()


def test_spss_brings_its_labels_and_declared_missing_values(frame, read, analysed, tmp_path):
    data = frame.reset_index(drop=True).assign(arm=[1.0, 2.0] * 6)
    data.loc[3, "b"] = 7.77
    pyreadstat.write_sav(
        data,
        tmp_path / "saved",
        column_labels={"a": "Height in cm"},
        variable_value_labels={"arm": {1: "placebo", 2: "drug"}},
        missing_ranges={"b": [7.77]},
    )
    table = read((tmp_path / "saved").read_bytes())
    np.testing.assert_array_equal(analysed(table), data[list("abcd")].replace(7.77, np.nan))
    assert table.texts("arm", np.arange(2)) == ["placebo", "drug"]
    assert (table.guesses.group, table.descriptions) == ("arm", {"a": "Height in cm"})


@pytest.mark.parametrize(
    "write",
    [
        pyreadstat.write_dta,
        pyreadstat.write_xport,
        feather.write_feather,
        lambda data, path: rdata.write_rds(path, data.astype({"name": object})),
        lambda data, path: rdata.write_rda(path, {"n": 3, "lakes": data.astype({"name": object})}),
    ],
    ids=["Stata", "SAS", "Feather", "rds", "RData"],
)
def test_statistical_formats(write, frame, read, analysed, tmp_path):
    write(frame.reset_index(), tmp_path / "saved")
    table = read((tmp_path / "saved").read_bytes())
    np.testing.assert_allclose(analysed(table), frame, rtol=1e-14)
    assert table.texts("name", np.arange(12)) == list(frame.index)


def test_arff(read):
    table = read(
        "% About\n@RELATION x\n@attribute 'größe cm' REAL\n@attribute b numeric\n@attribute note string\n"
        "@attribute kind {1,2}\n@data\n1.5, 2,'a, b',2\n% remark\n?,4,c,1\n{0 2.5,2 'd e'}\n"
    )
    assert table.names == ("größe cm", "b", "note", "kind")
    np.testing.assert_array_equal(table.cells[:, :2], [[1.5, 2], [np.nan, 4], [2.5, 0]])
    assert table.texts("note", np.arange(3)) == ["a, b", "c", "d e"]
    assert table.texts("kind", np.arange(3)) == ["2", "1", "1"]


def test_gct(frame, read, analysed):
    table = read("#1.2\n12\t4\n" + frame.assign(text="x")[["text", *"abcd"]].to_csv(sep="\t"))
    np.testing.assert_array_equal(analysed(table), frame.T)


def test_parquet_keeps_its_index_and_its_identifiers(frame, read, analysed):
    indexed = frame.set_axis(pd.Index([7, 3, 90, 14, 5, 61, 2, 8, 33, 1, 70, 9], name="plate"))
    data, keys = io.BytesIO(), pa.array([uuid.UUID(int=255 << 8 * at).bytes for at in range(12)], pa.uuid())
    parquet.write_table(pa.Table.from_pandas(indexed).append_column("key", keys), data)
    table = read(data.getvalue())
    np.testing.assert_array_equal(analysed(table), frame)
    assert (table.guesses.roles["plate"], len(table.levels["key"])) == ("label", 12)


def test_text_in_a_workbook_is_read_in_the_light_of_its_true_numbers(read):
    table = read(sheet_of([["a", "b"], [12.5, 1.25], ["12,881", "1,125"], [11.25, 1.5], [13.125, 2.0]]))
    assert table.cells[1].tolist() == [12.881, 1.125]
    table = read(sheet_of([["a", "b"], [12500, 1.25], ["12,881", 1.125], [11250, 1.5]]))
    assert table.cells[1].tolist() == [12881, 1.125]


def test_tables_stored_by_the_first_revision_keep_their_reading(frame, saved):
    def stored(source, **settled):
        reading = Options(decimal="point", skip_rows=0, header_rows=1, footer_rows=0, **settled)
        guesses = Guesses(reading=reading, roles={}, reasons={}, group=None)
        return read_table(source, Options(), guesses=guesses)

    settled = {"observations": "rows", "layout": "wide"}
    book = sheet_of([["a", "b"], [12.5, 1.25], ["12,881", 1.5], [11.25, 1.5]])
    assert stored(saved(book), sheet="Sheet", **settled).cells[1].tolist() == [12881, 1.5]
    numbered = frame.set_axis(pd.Index(np.arange(12) ** 2, name="plate"))
    assert stored(saved(numbered.to_parquet()), **settled).names == (*"abcd", "plate")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("LM=3\n1 2\n3 4\n5 6\nID=1\n", "TPS"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        ("MATLAB 5.0 MAT-file", "MATLAB"),
    ],
)
def test_a_known_format_that_is_not_read_is_named(content, name, read):
    with pytest.raises(InputError, match=name):
        read(content)


def test_a_cell_past_the_limit_is_refused(read):
    assert read(f"a,b,c\n1,2,{'x' * LONGEST_CELL}\n3,4,y\n").cells.shape == (2, 3)
    with pytest.raises(InputError, match="longer than the limit"):
        read(f"a,b,c\n1,2,{'x' * (LONGEST_CELL + 1)}\n3,4,y\n")


def test_nothing_is_unpacked_to_the_temporary_folder(frame, saved, tmp_path, monkeypatch):
    """So a reading that is killed can leave no copy there."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    seen = []
    for content in (frame.to_csv().encode(), sheet_of(frame.to_numpy().tolist())):
        read_table(
            saved(gzip.compress(content)), Options(), progress=lambda _: seen.append([*folder.iterdir()])
        )
    assert seen
    assert not any(seen)


def test_what_a_workbook_hides_is_read_and_can_be_left_out(frame, read):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True

    book = sheet_of([list(frame), *frame.to_numpy().tolist()], hide)
    table = read(book)
    rows, columns = (notice.remedies[0] for notice in table.notices)
    assert (len(table.cells), columns.roles) == (12, {"b": "ignored"})
    np.testing.assert_array_equal(read(book, **rows.options).cells, frame.drop("s1"))
