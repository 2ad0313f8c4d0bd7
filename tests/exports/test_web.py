import io
import json
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest

from pcascope.app import create_app
from pcascope.callbacks.panels import PanelRequest, reply
from pcascope.service.settings import Settings


@pytest.fixture
def server(tmp_path):
    server = create_app(Settings(data_dir=tmp_path / "data", url_prefix="/pca/"))
    yield server
    server.extensions["pcascope"].close()


@pytest.fixture
def link(server, measurements):
    body, name = measurements.to_csv(index=False), 'Größe "名".csv'
    return urlsplit(
        server.test_client().post("/pca/upload", query_string={"name": name}, data=body).json["url"]
    ).path


def test_a_download_waits_for_its_jobs_and_follows_the_link(server, link, measurements, analysed, read):
    answer = server.test_client().get(f"{link}/export/scores.csv?scale=pareto&exclude=a&permutations=99")
    expected = read(analysed(measurements, scale="pareto", exclude=("a",)), "scores.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(answer.data)), expected)
    disposition = answer.headers["Content-Disposition"]
    assert disposition.isascii()
    assert unquote(disposition).endswith('Größe "名"-scores.csv')


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("data", 404, "no such file"),
        ("projected.csv", 404, "no such file"),
        ("scores.csv?exclude=z", 422, "“z”"),
    ],
)
def test_a_refusal_is_a_sentence(server, link, path, status, cause):
    answer = server.test_client().get(f"{link}/export/{path}")
    assert answer.status_code == status
    assert cause in answer.json["error"]


def test_the_menu_has_its_links_at_once_and_each_one_downloads(server, link):
    request = PanelRequest(panel="export", table=link.split("/")[-1], query={"permutations": ["99"]})
    service = server.extensions["pcascope"]
    buttons = reply(service, request)["slots"]["export-files"]["children"]
    paths = [json.loads(button["props"]["data-argument"]) for button in buttons]
    assert {"export/report.html", "export/workbook.xlsx", "export/drivers.csv", "saved"} < set(paths)
    for path in paths:
        assert server.test_client().get(f"{link}/{path}?permutations=99").status_code == 200
    answer = reply(service, request)
    assert "99 tables" in answer["slots"]["export-methods"]["children"]
    assert answer["slots"]["export-command"]["children"].endswith("--permutations 99")
    assert {"alpha", "scale", "colour"} <= set(answer["depends"])


def test_the_page_is_told_the_progress_instead_of_being_kept_waiting(server, link):
    url = f"{link}/export/variance.csv?permutations=99999"
    with patch("pcascope.callbacks.downloads._POLL_SECONDS", 0):
        answer = server.test_client().get(url, headers={"X-Visitor": "a tab"})
    assert (answer.status_code, set(answer.json)) == (202, {"doing", "fraction"})
