"""The paths that only large files take, and stopping them."""

import gzip
import io
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.labels import Labels
from pcascope.analysis.options import Options
from pcascope.analysis.reading import isolation, read_table, tokens
from pcascope.analysis.table import Source
from pcascope.service.jobs import codec


@pytest.mark.parametrize("shape", [(9_000, 50), (40, 4_000)])
@pytest.mark.parametrize("stray", [False, True])
def test_large_files_keep_every_digit(shape, stray, read, analysed, said):
    values = np.random.default_rng(0).normal(size=shape)
    values[-1, 1] = np.nan
    labels = pd.Index(
        [f"é{row}\nx" if stray and row % 9 == 8 else f"r{row}" for row in range(shape[0])], name="n"
    )
    table = read(pd.DataFrame(values, labels).add_prefix("v").to_csv(na_rep="lost" if stray else "NA"))
    np.testing.assert_array_equal(analysed(table), values)
    assert table.texts("n", np.arange(len(labels))) == list(labels)
    assert ("“lost”" in said(table)) == stray


def test_a_file_of_many_blocks(read):
    rows = "".join(f"{'x' * 150}{row},{row}.5,NA,-2\r\n" for row in range(60_000))
    table = read("Title\r\n\r\nname,a,b,c\r\n" + rows + "\r\n")
    np.testing.assert_array_equal(table.cells[:, 1:], [[row + 0.5, np.nan, -2] for row in range(60_000)])


def test_an_accent_far_down_a_windows_file(read):
    text = "name,a,b\n" + "x,1.5,2\n" * 100_000 + "Señal,2,3\n"
    assert read(text.encode("cp1252")).levels["name"] == ("Señal", "x")


@pytest.mark.parametrize("header", ["a,b,site", "400.5,410.5,site"])
def test_a_repeated_header_among_plain_numbers_is_left_out(header, read):
    table = read((f"{header}\n" + "1.5,2.5,north\n0.25,1.5,south\n" * 300) * 2, header_rows=1)
    np.testing.assert_array_equal(table.cells, [[1.5, 2.5, 0], [0.25, 1.5, 1]] * 600)


def test_a_first_column_that_starts_with_gaps_is_numeric(read):
    values = np.random.default_rng(0).normal(size=(300, 3))
    values[:100, 0] = np.nan
    table = read(pd.DataFrame(values, columns=list("abc")).to_csv(index=False, na_rep="NA"))
    np.testing.assert_array_equal(table.cells, values)
    assert not table.notices


@pytest.mark.parametrize("pattern", ["s{}", "sample number {}", "the same start {} the same end", "é{}"])
@pytest.mark.parametrize("last", ["{new}", "{first}", "", "NaN"])
def test_thousands_of_names(pattern, last, read, tmp_path):
    names = [pattern.format(row) for row in range(2500)]
    names.append(last.format(new=pattern.format(2500), first=names[0]))
    table = read("name,a,b\n" + "".join(f"{name},{row % 7}.5,1.5\n" for row, name in enumerate(names)))
    with (tmp_path / "cached").open("w+b") as file:
        codec.dump(table, file)
        file.seek(0)
        table, _ = codec.load(file)
    names = [name.replace("NaN", "") for name in names]
    levels = table.levels["name"]
    assert isinstance(levels, Labels)
    assert table.texts("name", np.arange(len(names))) == names
    assert list(levels) == [name for name in dict.fromkeys(names) if name]
    assert (levels[7], levels.index(names[7]), "absent" in levels) == (names[7], 7, False)


@pytest.mark.parametrize("shape", [(130, 130), (300, 200)])
def test_groups_in_the_last_of_many_columns_need_no_further_pass(shape, read, monkeypatch):
    monkeypatch.delattr(tokens.Rows, "cells")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=shape)).add_prefix("v")
    frame["site"] = ["north", "south"] * (shape[0] // 2)
    table = read(frame.to_csv(index=False))
    assert table.texts("site", np.arange(shape[0])) == list(frame["site"])


def test_one_long_name_in_a_wide_table_costs_no_memory(read):
    names = ["n" * 10_000, *(f"v{column}" for column in range(2000))]
    text = pd.DataFrame(np.random.default_rng(0).normal(size=(5, 2001)), columns=names).to_csv(index=False)
    read("a,b\n1,2\n")  # loads the libraries
    tracemalloc.start()
    table = read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.names == tuple(names)
    assert peak < 20e6


@pytest.mark.parametrize(
    "other", [{}, {"site": "north"}, {"site": "north", "n": pd.array([None, 1, 2, 3], "Int64")}]
)
def test_a_data_frame_is_copied_and_left_as_it_was(other):
    frame = pd.DataFrame({"a": [1.5, -1, 2, 4], "b": [2.5, 3, 1, -1], **other}).copy()
    before = frame.copy()
    table = read_table(Source(frame, "data"), Options(missing_codes=["-1"]))
    np.testing.assert_array_equal(table.cells[:, :2].T, [[1.5, np.nan, 2, 4], [2.5, 3, 1, np.nan]])
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(("ending", "bare"), [(b"\r\n", False), (b"\r", True)])
def test_lines_are_counted_across_the_pieces_of_a_file(ending, bare):
    for shift in range(3):
        text = tokens.Text.of(b"x" * shift + (b"1" + ending) * 200_000, "utf-8", ",")
        assert (text.line_count, text.bare_returns) == (200_000, bare)


class Cancelled(BaseException):
    pass


def cancel(fraction):
    raise Cancelled


ROWS = b"a,b,c\n" + b"1.5,2.25,3\n0.5,2,4.125\n" * 100_000


@pytest.mark.parametrize("content", [ROWS, ROWS.replace(b"1.5", b"<15")], ids=["clean", "untidy"])
def test_progress_rises_to_the_end(content, saved):
    reported = []
    read_table(saved(content), Options(), progress=reported.append)
    assert len(reported) > 3
    assert reported == sorted(reported)
    assert reported[-1] == 1


def test_unpacking_can_be_cancelled(saved, monkeypatch):
    monkeypatch.delattr(tokens.Text, "of")
    for content in (gzip.compress(ROWS, 1), pd.read_csv(io.BytesIO(ROWS)).to_parquet()):
        with pytest.raises(Cancelled):
            read_table(saved(content), Options(), progress=cancel)


def test_a_cancelled_workbook_leaves_no_process(saved, monkeypatch):
    started = []

    def slow_reader(program, **pipes):
        started.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], **pipes))
        return started[0]

    monkeypatch.setattr(isolation, "Popen", slow_reader)
    with pytest.raises(Cancelled):
        read_table(saved(b"\xd0\xcf\x11\xe0"), Options(), progress=cancel)
    assert started[0].returncode not in (None, 0)
