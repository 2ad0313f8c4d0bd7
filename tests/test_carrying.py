"""Choices follow their rows and columns into another reading of the file."""

import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.carrying import carried_over
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.reading import TABLE

LINES = ["name,site,a,b", *(f"s{n},{'xyz'[n // 4]},{n * n % 7}.5,{n * 3 % 5}.25" for n in range(10))]
CHOICES = {"drop_rows": (2, 10), "selected": (3,), "metadata": ("a",), "colour": "b", "find": "a"}


@pytest.fixture
def read(tmp_path):
    (path := tmp_path / "table.csv").write_text("\n".join(LINES))
    return lambda **options: LocalAnalysis(path, Options(**options), Limits()).get(TABLE)


def test_rows_are_renumbered_and_vanished_columns_are_named(read):
    carried = carried_over(Options(**CHOICES), read(), read(skip_rows=2, header_rows=0))
    assert carried.options == Options(drop_rows=(1, 9), selected=(2,), find="a")
    assert set(carried.lost) == {"the role of “a”", "“b” as colour"}


def test_filters_and_merges_stay_while_their_levels_do(read):
    levels = {"merge": ("site=x=west", "site=z=east"), "where": ("site=west", "site=east", "a>=1")}
    carried = carried_over(Options(**CHOICES, **levels), read(), read(footer_rows=2))
    kept = {"drop_rows": (2,), "merge": ("site=x=west",), "where": ("site=west", "a>=1")}
    assert carried.options == Options(**CHOICES | kept)
    assert carried.lost == ("the exclusion of row 10", "the merge “site=z=east”", "the filter “site=east”")


def test_row_numbers_of_an_unknown_reading_are_not_trusted(read):
    carried = carried_over(Options(**CHOICES), None, read())
    assert carried.options == Options(metadata=("a",), colour="b", find="a")
    assert carried.lost == ("the exclusion of rows 2 and 10", "the selection of row 3")
