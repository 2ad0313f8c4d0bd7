"""What a visit costs in bytes: compression, and what a browser may keep."""

import gzip
import re

import pytest

from pcascope.service import vendor
from tests.service.helpers import csv

GZIP = {"Accept-Encoding": "gzip, br"}


@pytest.fixture
def client(product):
    return product.test_client()


def test_the_page_is_small_and_a_second_visit_needs_no_script_or_style_again(client):
    files = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(/[^"]+)"', client.get("/").text)
    kept = [client.get(path, headers=GZIP) for path in files]
    assert {(answer.status_code, answer.cache_control.max_age) for answer in kept} == {(200, 365 * 24 * 3600)}
    fresh = [client.get(path, headers=GZIP) for path in ("/", "/_dash-layout", "/_dash-dependencies")]
    assert all(answer.cache_control.no_store for answer in fresh)
    # The rest of a first visit's 2.5 MB is for the icon font and the results.
    assert sum(len(answer.data) for answer in kept + fresh) < 2_250_000
    assert sum(len(answer.data) for answer in fresh) < 50_000


@pytest.mark.parametrize("path", ["/_dash-layout", *vendor.stylesheets("/")[::2]])
def test_compression_changes_nothing_and_is_only_for_clients_that_ask(client, path):
    plain, packed = client.get(path), client.get(path, headers=GZIP)
    assert (plain.content_encoding, packed.content_encoding) == (None, "gzip")
    assert gzip.decompress(packed.data) == plain.data
    assert "Accept-Encoding" in plain.vary
    assert client.get(path, headers={"Accept-Encoding": "gzip;q=0"}).data == plain.data


def test_a_download_is_neither_compressed_nor_kept(client):
    url = client.post("/upload", data=csv(rows=200)).json["url"]
    saved = client.get(f"{url}/saved", headers=GZIP)
    assert (saved.data[:2], saved.cache_control.no_store) == (b"PK", True)


def test_a_changed_script_gets_a_new_address(tmp_path, monkeypatch):
    monkeypatch.setattr(vendor, "_ASSETS", tmp_path)
    (tmp_path / "a.js").write_text("one()")
    before = vendor.scripts("/")
    (tmp_path / "a.js").write_text("two()")
    assert vendor.scripts("/")[-1] != before[-1]
