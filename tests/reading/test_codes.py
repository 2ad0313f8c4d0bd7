"""Codes for missing cells, dashes, matrices, encodings and the parts of names."""

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.reading import read_like, read_table
from pcascope.analysis.table import Source


@pytest.mark.parametrize("code", [-999, 9999, -99.99, 99, -9])
def test_a_repeated_far_code_is_missing_with_a_way_back(code, frame, read, saved, analysed):
    frame.iloc[[2, 7], 0] = frame.iloc[4, 2] = np.nan
    text = frame.fillna(code).to_csv(sep=";", decimal=",")
    table = read(text)
    np.testing.assert_array_equal(analysed(table), frame)
    assert table.pandas_arguments is None
    (notice,) = table.notices
    kept = read(text, **notice.remedies[0].options)
    np.testing.assert_array_equal(analysed(kept), frame.fillna(code))
    assert not kept.notices
    new = read_like(saved(frame[2:3].fillna(code).to_csv()), table, Options())
    np.testing.assert_array_equal(analysed(new), frame[2:3])


def test_99_is_missing_among_ratings_and_an_age_among_ages(frame, read):
    text = frame.assign(age=[99, 99, *range(60, 100, 4)], Q1=[99, 98, 99, 98, *[1, 5, 2, 4] * 2]).to_csv()
    table = read(text)
    assert np.isnan(table.cells).sum(axis=0).tolist() == [0, 0, 0, 0, 0, 0, 4]
    chosen = read(text, far_codes="numbers", missing_in=["age=99", "name=s3"])
    assert np.isnan(chosen.cells).sum(axis=0).tolist() == [1, 0, 0, 0, 0, 2, 0]
    with pytest.raises(InputError, match="no column named “Q2”"):
        read(text, missing_in=["Q2=99"])


def test_skewed_counts_hold_no_codes():
    generator = np.random.default_rng(0)
    for width in [20] * 60 + [5000]:
        counts = generator.lognormal(2, 1.5, (12, width)).round()
        assert not read_table(Source(counts, "counts"), Options()).guesses.far_codes


def test_a_dash_is_zero_where_no_zero_is_written(frame, read, analysed):
    rates = pd.DataFrame(np.random.default_rng(0).exponential(0.5, (30, 4)).round(1)).add_prefix("r")
    text = rates.replace(0, np.nan).to_csv(na_rep="-", index=False)
    table = read(text)
    np.testing.assert_array_equal(analysed(table), rates)
    other = read(text, **table.notices[0].remedies[0].options)
    np.testing.assert_array_equal(analysed(other), rates.replace(0, np.nan))
    far_from_zero = (frame + 20).mask(frame > 7)
    np.testing.assert_array_equal(analysed(read(far_from_zero.to_csv(na_rep="-"))), far_from_zero)


LOWER = np.tri(4, dtype=bool)
MATRICES = {
    "whole": lambda matrix: matrix.to_csv(),
    "no row names": lambda matrix: matrix.to_csv(index=False),
    "lower": lambda matrix: matrix.where(LOWER).to_csv(),
    "upper": lambda matrix: matrix.where(LOWER.T).to_csv(),
    "short rows": lambda matrix: "\n".join(row.rstrip(",") for row in matrix.where(LOWER).to_csv().split()),
    "numbered columns": lambda matrix: matrix.where(LOWER).set_axis(range(1, 5), axis=1).to_csv(),
}


@pytest.mark.parametrize("form", MATRICES)
@pytest.mark.parametrize("kind", ["correlation", "covariance"])
def test_a_matrix_is_recognised_and_completed(form, kind, frame, read, analysed):
    matrix = (frame.corr() if kind == "correlation" else frame.cov()).round(3)
    table = read(MATRICES[form](matrix))
    assert table.matrix == kind
    pd.testing.assert_frame_equal(analysed(table), matrix.reset_index(drop=True))


def test_a_matrix_as_papers_print_it(read, analysed):
    text = "Scale,1,2,3\nWorry,—,,\nSleep,-.45**,—,\nMood,.30*,.12,—\n"
    table = read(text)
    assert analysed(table).to_dict("list")["Worry"] == [1, -0.45, 0.3]
    assert read(text, **table.notices[-1].remedies[0].options).matrix is None


def test_a_square_table_is_no_matrix(frame, read):
    assert read(frame[:4].to_csv()).matrix is None
    with pytest.raises(InputError, match="no correlation or covariance matrix"):
        read(frame[:4].to_csv(), layout="matrix")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_mark(encoding, frame, read):
    assert read(frame.add_suffix("é").to_csv().encode(encoding)).names[1] == "aé"


@pytest.mark.parametrize(
    ("name", "encoding"), [("温度", "gbk"), ("Вес", "cp1251"), ("長さ", "cp932"), ("Łąka", "cp1250")]
)
def test_a_guessed_code_page_offers_the_others(name, encoding, frame, read):
    data = frame.rename(columns={"a": name}).to_csv().encode(encoding)
    table = read(data)
    (remedy,) = (remedy for remedy in table.notices[0].remedies if name in remedy.label)
    again = read(data, **remedy.options)
    assert (again.names[1], again.notices) == (name, ())
    assert name in table.encodings.values()


def test_groups_from_the_parts_of_names(frame, saved):
    names = [f"{kind}_day{day}_rep{rep}" for kind in ("WT", "KO") for day in (3, 10) for rep in (1, 2, 3)]
    source = saved(frame.set_axis(pd.Index(names, name="sample")).to_csv())
    (offer,) = read_table(source, Options()).notices
    assert read_table(source, Options(**offer.remedies[0].options)).guesses.group == "Name part 1"
    table = read_table(source, Options(name_parts=["-", "day"]))
    assert (table.levels["day"], table.column("day").tolist()) == (("day3", "day10"), [0, 0, 0, 1, 1, 1] * 2)
    again = read_table(source, Options(), guesses=table.guesses)
    assert (again.names, again.guesses) == (table.names, table.guesses)
