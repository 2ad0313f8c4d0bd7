"""What the Data tab's cards say, without a browser."""

from contextlib import suppress

import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.views.reading import reading
from pcascope.views.tracking import TrackedAnalysis

ROWS = "1,5;2;7\n2,5;1;3\n4;6,5;2\n3;3;9\n"


@pytest.fixture
def slots_of(tmp_path):
    def fill(content, **options):
        (path := tmp_path / "table.csv").write_bytes(content)
        slots = {}
        with suppress(InputError):
            for some in reading(TrackedAnalysis(LocalAnalysis(path, Options(**options), Limits()))):
                slots |= some
        return slots

    return fill


def test_the_reading_is_one_sentence(slots_of):
    assert slots_of(f"a;b;c\n{ROWS}".encode())["reading-sentence"] == (
        "Read 4 rows and 3 columns, separated by semicolons, with decimal commas and with 1 header row."
    )


def test_the_encodings_preview_a_name(slots_of):
    choices = slots_of(f"温度;湿度;风速\n{ROWS}".encode("gbk"))["encoding"].choices
    assert choices["gbk"] == "温度 – Chinese"


def test_a_long_layout_shows_its_boxes_before_it_can_be_pivoted(slots_of):
    slots = slots_of(f"a;b;c\n{ROWS}".encode(), layout="long")
    assert (slots["layout"].value, slots["separator"].value) == ("long", "semicolon")
    assert slots["reading-long"].visible
    assert list(slots["pivot_values"].choices) == ["a", "b", "c"]
