import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from pcascope.analysis.options import Options
from pcascope.analysis.reading import read_table, roles

GENERATOR = np.random.default_rng(1)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("PatientID", [str(n) for n in GENERATOR.permutation(900)[:12]], "identifier"),
        ("k", [f"{n * 13:03}" for n in range(12)], "identifier"),
        ("k", [str(123456789012345678 + n * n) for n in range(12)], "identifier"),
        ("n", [str(n) for n in range(1, 13)], "row number"),
        ("when", [f"2024{month:02}15" for month in range(1, 13)], "date"),
        ("when", [f"{day} Jan 2024" for day in range(1, 13)], "date"),
        ("Date", [str(45000 + n * n) for n in range(12)], "date"),
        ("Treatment group", ["1", "2", "3"] * 4, "class code"),
        ("year", ["2007", "2009", "2008"] * 4, "date"),
        ("Month", ["5", "6"] * 6, "date"),
        ("when", [f"201410{day}T000000" for day in range(10, 22)], "date"),
        ("Time (s)", [f"{n / 2:g}" for n in range(12)], "time"),
        ("Easting", [str(400_000 + n * 977 % 500) for n in range(12)], "coordinate"),
        ("Unnamed: 0", [str(n * 37 % 101) for n in range(12)], "identifier"),
        ("index", [str(n) for n in range(1, 7)] * 2, "identifier"),
        ("Wine", ["1"] * 6 + ["2"] * 6, "class code"),
        ("notes", [""] * 12, "empty"),
    ],
)
def test_set_aside_with_exact_spelling(name, cells, reason, frame, read):
    table = read(frame.assign(**{name: cells}).to_csv(index=False))
    assert table.guesses.reasons == {name: reason}
    assert table.texts(name, np.arange(12)) == cells


@pytest.mark.parametrize("name", ["NO", "cases", "acid", "Establishment_Year", "time", "y", "population"])
def test_whole_measurements_stay_variables(name, frame, read):
    frame.insert(0, name, np.random.default_rng(0).integers(1990, 1999, 12))
    assert read(frame.to_csv(index=False)).guesses.roles == {}


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_iris, datasets.load_digits])
@pytest.mark.parametrize("header", [True, False])
def test_the_classes_of_the_classic_tables(load, header, read, analysed):
    bunch = load(as_frame=True)
    table = read(bunch.frame.to_csv(index=False, header=header))
    np.testing.assert_array_equal(analysed(table), bunch.data)
    assert table.guesses.group == table.names[-1]


def test_a_doubtful_last_column_is_analysed_with_a_remedy(frame, read):
    table = read(frame.assign(legs=[2, 4] * 6).to_csv(index=False))
    assert table.guesses.roles == {}
    assert table.notices[0].remedies[0].roles == {"legs": "metadata"}


def test_codes_among_measurements_are_pointed_out(frame, read):
    frame.insert(1, "smoker", [0, 1] * 6)
    (doubt,) = read(frame.assign(latitude=frame.a + 40).to_csv()).notices
    assert doubt.remedies[0].roles == {"latitude": "metadata", "smoker": "metadata"}


def test_identifiers_and_classes_at_the_edges_of_a_table_without_header(read, analysed):
    generator = np.random.default_rng(0)
    scores = generator.integers(1, 11, (60, 9))
    cells = np.c_[generator.integers(60_000, 2_000_000, 60), scores, generator.choice([2, 4], 60)]
    table = read("".join(",".join(map(str, row)) + "\n" for row in cells))
    np.testing.assert_array_equal(analysed(table), scores)
    assert table.guesses.group == "Column 11"


def test_what_a_survey_tool_records_is_no_answer(frame, read, analysed):
    records = {
        "ResponseId": list("abcdefghijkl"),
        "Progress": [100, 80] * 6,
        "Duration (in seconds)": frame.a,
    }
    np.testing.assert_array_equal(analysed(read(frame.assign(**records).to_csv())), frame)


def test_a_reference_value_is_not_part_of_a_spectrum(read):
    spectra = pd.DataFrame(np.random.default_rng(0).random((9, 41)), columns=["Brix", *range(400, 440)])
    assert read(spectra.to_csv(index=False)).guesses.roles == {"Brix": "metadata"}


def test_levels_are_in_natural_order_whatever_the_order_of_rows(frame, read):
    levels = ("-5", "0.25 mg", "0.5 mg", "B", "day 2", "Day 10", "été", "M")
    for seed in range(3):
        cells = np.random.default_rng(seed).permutation([*levels, *levels[4:]]).tolist()
        table = read(frame.assign(group=cells).to_csv())
        assert (table.levels["group"], table.texts("group", np.arange(12))) == (levels, cells)


@pytest.mark.parametrize("last", ["s0", "another"])
def test_thousands_of_names_may_repeat_late(last, read):
    names = [*(f"s{row}" for row in range(3000)), last]
    table = read("name,a\n" + "".join(f"{name},1.5\n" for name in names))
    assert (table.texts("name", np.arange(3001)), len(table.levels["name"])) == (names, len(set(names)))


def test_na_is_a_label_in_text_and_missing_among_numbers(read):
    table = read("country,a,b\nNA,1.2,3\nUS,2,4.4\nNone,5,NA\n")
    assert table.levels == {"country": ("NA", "None", "US")}
    assert table.guesses.roles == {"country": "label"}
    assert np.isnan(table.column("b")[2])


def test_accents_stored_apart_are_one_level(read):
    assert read("site,a\nCafé,1\nCafe\u0301,2\n").levels == {"site": ("Café",)}


def test_a_column_of_numbers_can_be_made_text(frame, read):
    text = frame.assign(chromosome=[*"12345678901", "X"]).to_csv()
    table = read(text, **read(text).notices[0].remedies[1].options)
    assert table.levels["chromosome"][-1] == "X"


def test_stored_guesses_outlast_the_guesser(frame, saved, monkeypatch):
    source = saved(frame.assign(id=range(50, 62), group=[1, 2] * 6).to_csv())
    table = read_table(source, Options())
    for guess in ("guess_roles", "guess_identifiers"):
        monkeypatch.delattr(roles, guess)
    again = read_table(source, Options(), guesses=table.guesses)
    assert (again.levels, again.guesses) == (table.levels, table.guesses)
