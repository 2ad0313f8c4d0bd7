"""One table, saved in many ways, is read alike."""

import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.reading import read_table, tokens
from pcascope.analysis.table import Guesses


def written(seed):
    """A table's numbers, its labels, and the table as a file in a random dialect."""
    choose, generator = random.Random(seed).choice, np.random.default_rng(seed)
    values = generator.normal(0, 1, (choose([8, 30]), 5)) * [1, 10, 3000, 0.1, 50]
    values = values.round(2)
    separator, comma, thousands = choose(",;\t| "), choose([False, True]), choose([False, False, True])
    minus, missing = choose("--−"), choose(["NA", "n/a", "#N/A", ".", "NaN"] + [""] * (separator != " "))
    values[3, 1] = np.nan

    def spelled(value):
        text = missing if np.isnan(value) else (f"{value:,}" if thousands else str(value)).replace("-", minus)
        return text.translate(str.maketrans(",.", ".,")) if comma and text != "." else text

    labels = [choose(["Café {}", "S{}", 'a "b", c{}', "x;{}"]).format(row) for row in range(len(values))]
    rows = [["name", "µ", "b", "c", "d", "e"]]
    rows += choose([[], [], [["", "mg/L", "%", "cm", "(kg)", "°C"]]])
    rows += [[label, *map(spelled, row)] for label, row in zip(labels, values, strict=True)]
    ending = choose(["\n", "\r\n", "\r"])
    text = io.StringIO(newline="")
    text.write(choose(["", "", f"Results of 2024{ending}{ending}", f"# exported{ending}"]))
    trailing = [""] * (separator != " " and choose([0, 0, 1]))
    quoting = choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerows(row + trailing for row in rows)
    text.write(choose(["", "", ending * 2, f"{ending}Source: the laboratory{ending}"]))
    data = text.getvalue().encode(choose(["utf-8", "utf-8-sig", "utf-16"] + ["cp1252"] * (minus == "-")))
    return values, labels, choose([bytes, bytes, gzip.compress])(data)


@pytest.mark.parametrize("seed", range(80))
def test_every_dialect_gives_the_same_table(seed, saved, analysed):
    values, labels, data = written(seed)
    source = saved(data)
    table = read_table(source, Options())
    assert table.names == ("name", "µ", "b", "c", "d", "e")
    np.testing.assert_array_equal(analysed(table), values)
    assert table.texts("name", np.arange(len(values))) == labels
    assert table.cells.flags.f_contiguous

    again = read_table(
        source, Options(), guesses=Guesses.model_validate_json(table.guesses.model_dump_json())
    )
    np.testing.assert_array_equal(again.cells, table.cells)
    assert (again.notices, again.guesses) == (table.notices, table.guesses)
    if table.pandas_arguments:
        plain = pd.read_csv(source.path, **table.pandas_arguments)
        np.testing.assert_allclose(plain.iloc[:, 1:].to_numpy(float), values)


def test_pandas_arguments_exist_only_without_cleaning(read, frame):
    assert read("Title\n\n" + frame.to_csv(sep=";", decimal=",")).pandas_arguments["decimal"] == ","
    assert read(frame.to_csv() + "x,<1,2,3,4\n").pandas_arguments is None
    assert read(frame.to_csv(), observations="columns").pandas_arguments is None


@pytest.mark.parametrize("separator", ", ")
def test_the_quick_splitter_agrees_with_the_csv_module(separator, saved):
    generator = random.Random(0)
    pieces = ["a", "1", "", " ", '"x,y"', '"p\nq"', '""', '"u""v"', "é", '5" pipe']
    for _ in range(200):
        rows = (generator.choices(pieces, k=generator.randint(1, 4)) for _ in range(generator.randint(1, 4)))
        text = "".join(separator.join(row) + "\n" for row in rows)
        reader, expected, line = tokens.split_lines(io.StringIO(text), separator), [], 1
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                expected.append((line, cells))
            line = reader.line_num + 1
        blocks = tokens.Text.of(saved(text).path, "utf-8", separator).blocks()
        assert [(block.lines[at], block.row(at)) for block in blocks for at in range(len(block))] == expected


def test_another_encoding_is_an_option(read):
    assert read("長さ,幅\n1,2\n".encode("shift_jis"), encoding="shift_jis").names == ("長さ", "幅")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("−1.5", -1.5),
        ("(1.5)", -1.5),
        ("1.5-", -1.5),
        ("12 %", 12),
        ("-$1,200.5", -1200.5),
        ("3 €", 3),
        ("1\u202f234.5", 1234.5),
        ("1'234", 1234),
        ("１２.５", 12.5),
        ("2,5", 2.5),
        ("<0.5", 0.25),
        ("> 100", 100),
        ("Undetermined", np.nan),
        ("12.5¹", np.nan),
        ("about 3", np.nan),
    ],
)
def test_unusual_cells_are_read_and_named(cell, value, read, frame, said):
    table = read(frame.to_csv() + f'x,"{cell}",2,3,4\n')
    np.testing.assert_equal(table.column("a")[-1], value)
    assert f"“{cell}”" in said(table)
    assert "line 14, column “a”" in said(table)


@pytest.mark.parametrize(
    ("text", "first", "otherwise"),
    [
        ("a;b\n1,234;2,000\n5,678;3,100\n", 1.234, 1234),
        ('a,b\n"1,234",2\n"5,678",3\n', 1234, 1.234),
        ("a;b\n1.170;2.000\n723;3.100\n", 1170, 1.17),
        ("a;b\n1.170;2.000\n723;3.100\n6.00E+03;5\n", 1170, 1.17),
    ],
)
def test_an_ambiguous_mark_is_a_warning_with_the_other_reading(text, first, otherwise, read):
    table = read(text)
    assert (table.cells[0, 0], table.notices[0].level) == (first, "warning")
    assert read(text, **table.notices[0].remedies[0].options).cells[0, 0] == otherwise


def test_one_column_with_the_other_decimal_mark(read):
    table = read("a;b;c\n1,5;18.699;0,1\n2,25;27.81;0,2\n3,5;20;0,4\n")
    np.testing.assert_allclose(table.column("b"), [18.699, 27.81, 20])


def test_a_missing_code_is_suspected_and_then_declared(read, frame):
    text = frame.to_csv() + "x,-999.0,2,3,4\n"
    (notice,) = read(text).notices
    table = read(text, **notice.remedies[0].options)
    assert np.isnan(table.column("a")[-1])
    assert [notice.level for notice in (notice, *table.notices)] == ["warning", "info"]


def test_damaged_text_never_gives_a_traceback(read):
    outcomes = set()
    for seed in range(150):
        generator, data = random.Random(seed), bytearray(written(seed)[2])
        for _ in range(generator.randint(1, 6)):
            at = generator.randrange(len(data))
            data[at : at + generator.choice([0, 1, 40])] = generator.choice(
                [b"", b'"', b"\n", b",", b"#", b"x"]
            )
        try:
            outcomes.add(len(read(bytes(data[: generator.choice([30, 100, 9999])])).cells) > 0)
        except InputError as error:
            outcomes.add("\n" in str(error))
    assert outcomes == {True, False}
