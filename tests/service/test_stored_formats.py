import json
import shutil
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from tests.service.make_fixture import findings


@pytest.mark.parametrize("number", [1])
def test_old_links_and_saved_analyses_give_the_same_numbers(number, make_service, tmp_path):
    fixture = Path(__file__).with_name(f"format_{number}")
    expected = json.loads((fixture / "expected.json").read_text())
    shutil.copytree(fixture / "data", tmp_path / "data")
    service = make_service()

    table_id, query = expected["link"].removeprefix("t/").split("?")
    linked = table_id, service.parse_query(table_id, parse_qs(query))
    with (fixture / "spring.pcascope").open("rb") as file:
        reopened = service.add_upload("spring.pcascope", file)
    for opened in (linked, reopened):
        for name, values in findings(service, *opened).items():
            # The null is drawn in single precision, whose last digits depend on the processor.
            tolerance = 1e-4 if name == "null_medians" else 1e-9
            assert values == pytest.approx(expected["findings"][name], rel=tolerance), name
    assert len(list(tmp_path.glob("data/tables/*/guesses/*"))) == 2, "the stored guesses were not found"
