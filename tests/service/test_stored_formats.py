"""What earlier releases stored, opened by this one. docs/storage.md says where the fixtures come from."""

import io
import json
import math
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.exports.command import command
from pcascope.exports.files import DOWNLOADS
from pcascope.service.core import Service
from pcascope.service.formats import FORMAT, MIRRORS, defaults_of
from pcascope.service.settings import Settings
from pcascope.service.versions import versions_of
from tests.service.helpers import csv
from tests.service.make_fixture import findings

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "format_1_cases/expected.json").read_text())


def followed(service, link):
    table_id = urlsplit(link).path.rpartition("/")[2]
    return table_id, service.parse_query(table_id, parse_qs(urlsplit(link).query, keep_blank_values=True))


def uploaded(service, path):
    """Through its new link, which must spell out whatever the new table's defaults would change."""
    with path.open("rb") as file:
        return followed(service, service.link(*service.add_upload(path.name, file)))


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """Today's service on the data folder of release 0.1.0."""
    folder = shutil.copytree(HERE / "format_1_cases/data", tmp_path_factory.mktemp("upgraded") / "data")
    service = Service(Settings(data_dir=folder))
    yield service
    service.close()


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_old_links_and_saved_analyses_give_the_same_numbers(number, make_service, tmp_path):
    fixture = HERE / f"format_{number}"
    expected = json.loads((fixture / "expected.json").read_text())
    shutil.copytree(fixture / "data", tmp_path / "data")
    service = make_service()

    for opened in (followed(service, expected["link"]), uploaded(service, fixture / "spring.pcascope")):
        found = findings(service, *opened)
        for name in ("eigenvalues", "weights"):
            assert found[name] == pytest.approx(expected["findings"][name], rel=1e-9), name
        # Monte Carlo digits may move between releases.
        assert found["p_values"] == pytest.approx(expected["findings"]["p_values"], abs=0.02)
    assert len(list(tmp_path.glob("data/tables/*/guesses/*"))) == 2, "the stored guesses were not found"
    assert (tmp_path / "data/format").read_text() == f"{FORMAT}\n"


def test_a_stored_title_and_named_version_open(make_service, tmp_path):
    shutil.copytree(HERE / "format_2/data", tmp_path / "data")
    service = make_service()
    table_id, options = followed(service, json.loads((HERE / "format_2/expected.json").read_text())["link"])
    [version] = versions_of(service.store.find(table_id))
    assert (service.record(table_id).shown_name, version.name, version.note) == (
        "Spring",
        "Pareto",
        "Without µ",
    )
    assert service.parse_query(table_id, version.query) == options


@pytest.mark.parametrize("case", RELEASED["cases"])
def test_the_first_release_s_analyses_keep_their_rows_scores_and_loadings(case, upgraded):
    expected = RELEASED["cases"][case]
    saved = HERE / f"format_1_cases/saved/{case.replace(' ', '-')}.pcascope"
    for table_id, options in (followed(upgraded, expected["link"]), uploaded(upgraded, saved)):
        guesses = upgraded.store.find(table_id).guesses(options, None)
        assert guesses, "the stored guesses were not found"
        # That release mirrored only the plot.
        assert options.flip == ((2, 3) if case == "mirrored axes" else ())
        analysis = upgraded.analysis(table_id, options.changed(flip=()), visitor="test", wait=math.inf)
        for file in ("scores.csv", "loadings.csv"):
            then = pd.read_csv(io.StringIO("\n".join(expected[file])))
            now = pd.read_csv(io.BytesIO(b"".join(DOWNLOADS[file].content(analysis))))
            pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(("number", "fixture"), [(1, "format_1_cases"), (2, "format_2")])
def test_each_format_keeps_its_defaults(number, fixture):
    """Once a format is released, another default takes a new format."""
    stored = json.loads((HERE / fixture / "expected.json").read_text())["defaults"]
    then = {name: value for name, value in stored.items() if name not in MIRRORS}
    now = defaults_of(number).model_dump(mode="json")
    assert {name: now[name] for name in then} == then


def test_an_old_table_can_take_today_s_defaults_and_its_command_names_the_old_ones(upgraded):
    table_id, options = followed(upgraded, RELEASED["cases"]["missing cells"]["link"])
    assert upgraded.link(table_id, options) == f"t/{table_id}"
    assert "--missing mean" in command(upgraded.analysis(table_id, options, visitor="test", wait=math.inf))
    assert followed(upgraded, upgraded.link(table_id, Options()))[1] == Options()
    assert followed(upgraded, f"t/{upgraded.add_table('new.csv', io.BytesIO(csv()))}")[1] == Options()


def test_an_old_link_with_missing_cells_offers_the_better_filling(upgraded):
    table_id, options = followed(upgraded, RELEASED["cases"]["missing cells"]["link"])
    preparation = upgraded.analysis(table_id, options, visitor="test", wait=math.inf).get(PREPARATION)
    offers = [remedy.options for notice in preparation.notices for remedy in notice.remedies]
    assert {"missing": "auto"} in offers


def test_a_link_with_a_mirrored_axis_leads_to_today_s_spelling(make_site):
    client = make_site().test_client()
    path = urlsplit(client.post("/upload", data=csv()).json["url"]).path
    assert client.get(f"{path}?flip_y=true&flip_x=false&y=3").location == f"{path}?flip=3&y=3"
