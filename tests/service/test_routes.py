import gzip
import io
import json
import re
from contextlib import suppress
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.service.archive import read_saved
from pcascope.service.core import UnknownTable
from pcascope.service.saved import take_in
from tests.service.helpers import csv, eigenvalues, result, until

SHEET = b"name,kind\n" + b"".join(b"s%d,%s\n" % (row, b"xy"[row % 2 :][:1]) for row in range(40))
NAMED = b"".join(
    name + b"," + line
    for name, line in zip([b"name", *(b"s%d" % row for row in range(40))], io.BytesIO(csv()), strict=True)
)


def upload(client, content=None, name="table.csv"):
    response = client.post("/upload", query_string={"name": name}, data=content or csv())
    assert response.status_code == 200, response.text
    return response.json["url"]


def id_of(url):
    return urlsplit(url).path.rpartition("/")[2]


def stored_files(site):
    root = site.extensions["pcascope"].settings.data_dir
    return [*root.glob("tables/*"), *root.glob("incoming/*"), *root.glob("cache/*/")]


def test_an_upload_gives_a_link_to_its_analysis(make_site):
    client = make_site().test_client()
    url = upload(client)
    assert re.fullmatch("http://localhost/t/[0-9a-f]{32}", url)
    assert client.get(url).status_code == 200
    assert until(lambda: client.get(f"{url}/get/fit").json.get("result")) == pytest.approx(eigenvalues())


def test_links_use_the_public_url_and_the_prefix(make_site):
    client = make_site(public_url="https://lab.test/pca").test_client()
    url = client.post("/pca/upload", data=csv()).json["url"]
    assert url.startswith("https://lab.test/pca/t/")
    assert client.get(url).status_code == 200
    assert [client.get(path).text for path in ("/healthz", "/pca/healthz")] == ["OK", "OK"]


@pytest.mark.parametrize("path", ["/nothing", "/t/", "/t/abc/nothing", "/tables", "/t/" + "0" * 32])
def test_unknown_paths_are_not_found(make_site, path):
    assert make_site().test_client().get(path).status_code == 404


@pytest.mark.parametrize(
    ("given", "status", "message"),
    [
        ({"data": b""}, 422, "empty"),
        ({"data": bytes(range(256)) * 9}, 422, "."),
        ({"data": bytes(1_000_001)}, 413, "PCASCOPE_MAX_UPLOAD_MB"),
        ({"data": {"file": (io.BytesIO(b"a,b"), "a.csv")}}, 415, "--data-binary"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(make_site, given, status, message):
    site = make_site(max_upload_mb=1)
    response = site.test_client().post("/upload?name=a.csv", **given)
    assert response.status_code == status
    assert re.search(message, response.json["error"])
    until(lambda: stored_files(site) == [], 5)


def test_an_oversized_upload_is_refused_unread_or_at_the_limit(make_service):
    store = make_service(max_upload_mb=1).store
    stream = io.BytesIO(bytes(9_000_000))
    for announced, read in [(9_000_000, 0), (None, 2_000_000)]:
        with store.draft() as draft, pytest.raises(InputError, match="PCASCOPE_MAX_UPLOAD_MB"):
            store.receive(stream, draft.path / "data", announced)
        assert stream.tell() == read


def test_the_quota_counts_attachments_and_deleting_makes_room(make_site):
    client = make_site(quota_mb=1).test_client()
    first, second = upload(client), upload(client)
    assert client.post(f"{first}/attachments", data=bytes(600_000)).status_code == 200
    refused = client.post(f"{second}/attachments", data=bytes(600_000))
    assert (refused.status_code, "PCASCOPE_QUOTA_MB" in refused.json["error"]) == (413, True)
    client.delete(first)
    assert client.post(f"{second}/attachments", data=bytes(600_000)).status_code == 200


def test_a_browser_lists_and_deletes_only_its_own_tables(make_site):
    site = make_site()
    uploader, colleague = site.test_client(), site.test_client()
    url = upload(uploader, name="C:\\data\\first\n.csv")
    upload(uploader, name="../µ<b>.csv")
    assert colleague.delete(url).status_code == 403
    upload(colleague, name="theirs.csv")
    assert colleague.delete(url).status_code == 403
    assert uploader.get("/owned").json == ["µ<b>.csv", "first .csv"]
    assert colleague.get("/owned").json == ["theirs.csv"]
    assert site.test_client().get("/owned").json == []

    assert uploader.delete(url).status_code == 200
    assert uploader.get("/owned").json == ["µ<b>.csv"]
    assert colleague.get(url).status_code == 410
    assert "deleted" in colleague.get(f"{url}/saved").json["error"]


def test_only_the_uploader_renames_a_table_and_its_file_keeps_its_name(make_site):
    site = make_site()
    uploader, service = site.test_client(), site.extensions["pcascope"]
    url = upload(uploader)
    assert site.test_client().patch(url, json={"title": "Theirs"}).status_code == 403
    assert uploader.patch(url, json={"title": "x" * 201}).status_code == 422
    assert uploader.patch(url, json={"title": " Spring /\n2026 "}).json == {"title": "Spring / 2026"}
    assert service.analysis(id_of(url), Options(), visitor="tab").name == "table.csv"
    assert uploader.patch(url, json={"title": ""}).json == {"title": "table.csv"}


def test_uploads_stay_unless_the_host_sets_an_expiry(make_service, service, table):
    service.store.sweep()
    assert service.record(table).expires is None
    record = make_service(expiry_days=30).record(table)
    assert (record.expires - record.created).days == 30

    make_service(expiry_days=1e-9).store.sweep()
    assert list(service.settings.data_dir.glob("tables/*")) == []
    with pytest.raises(UnknownTable, match="expired"):
        service.record(table)


def test_a_killed_upload_leaves_no_copy_and_takes_no_room(make_service):
    store = make_service(quota_mb=1).store
    killed = store.root / "incoming" / "killed"
    killed.mkdir()
    (killed / "data").write_bytes(bytes(900_000))
    with store.draft() as slow:
        take_in(store, "a.csv", io.BytesIO(bytes(900_000)))
        store.sweep()
        assert (killed.exists(), slow.path.exists()) == (False, True)


def test_reading_an_archive_puts_no_copy_where_deleting_would_miss_it(service, monkeypatch, tmp_path):
    """A killed read could not tidy up, so a read must succeed with no temporary folder at all."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    table = take_in(service.store, "a.csv.gz", io.BytesIO(gzip.compress(csv())))[0]
    assert result(service.analysis(table, Options(), visitor="tab"), TABLE).names == ("a", "b", "c", "d")


def test_a_table_takes_only_so_many_attachments(make_site, monkeypatch):
    monkeypatch.setattr("pcascope.service.store.MOST_ATTACHMENTS", 2)
    client = make_site().test_client()
    url = upload(client)
    answers = [client.post(f"{url}/attachments", data=SHEET) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 413]
    assert "at most 2 attached files" in answers[-1].json["error"]


def test_a_link_with_a_trailing_slash_leads_to_the_same_settings(make_site):
    client = make_site(url_prefix="/pca/").test_client()
    path = urlsplit(client.post("/pca/upload", data=csv()).json["url"]).path
    assert client.get(f"{path}/?exclude=%C2%B5&seed=3").location == f"{path}?exclude=%C2%B5&seed=3"
    assert client.get(f"{path}/", follow_redirects=True).status_code == 200


def test_data_of_a_newer_format_is_left_alone(make_service, service):
    (service.settings.data_dir / "format").write_text("3\n")
    with pytest.raises(InputError, match="newer PCAscope"):
        make_service()


def overrule_guess(service, table, options):
    """Pretend that an older release took column d for metadata."""
    folder = service.store.find(table)
    guesses = result(service.analysis(table, options, visitor="tab"), TABLE).guesses
    assert folder.guesses(options, None) == guesses
    folder.keep_guesses(
        options, None, guesses.model_copy(update={"roles": {**guesses.roles, "d": "metadata"}})
    )


def test_stored_guesses_outlast_the_cache(make_service, service, table):
    overrule_guess(service, table, Options())
    later = make_service(max_cells=12_345).analysis(table, Options(), visitor="tab")
    assert result(later, TABLE).guesses.roles["d"] == "metadata"


def test_a_saved_analysis_opens_to_the_same_state_on_another_server(make_site):
    here, there = make_site(), make_site("elsewhere")
    client, service = here.test_client(), here.extensions["pcascope"]
    url = upload(client, NAMED, "µ “x”.csv")
    sheet = client.post(f"{url}/attachments?name=sheet.csv", data=SHEET).json["reference"]
    client.post(f"{url}/attachments?name=unused.csv", data=b"private")
    options = Options(samples=sheet, alpha=0.01, selected=tuple(range(1, 2000)), find="=1+1 <b>\n%{x}")
    overrule_guess(service, id_of(url), options)

    saved = client.get(f"/t/{id_of(url)}/saved", query_string=service.to_query(id_of(url), options))
    assert saved.headers["Content-Disposition"].endswith("%C2%B5%20%E2%80%9Cx%E2%80%9D.pcascope")
    assert ZipFile(io.BytesIO(saved.data)).namelist() == ["pcascope-analysis.json", "data", sheet]

    link, other = upload(there.test_client(), saved.data, "renamed.bin"), there.extensions["pcascope"]
    with there.test_request_context(link) as context:
        assert other.parse_query(id_of(link), context.request.args.to_dict(flat=False)) == options
    analysis = other.analysis(id_of(link), options, visitor="tab")
    assert (analysis.name, analysis.source().path.read_bytes()) == ("µ “x”.csv", NAMED)
    assert analysis.source(sheet).name == "sheet.csv"
    table = result(analysis, TABLE)
    assert (table.levels["kind"], table.guesses.roles["d"]) == (("x", "y"), "metadata")


def saved_file(members, **manifest):
    files = {name: {"name": "a.csv", "guesses": None} for name in members}
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        archive.writestr(
            "pcascope-analysis.json", json.dumps({"format": 1, "options": {}, "files": files} | manifest)
        )
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (saved_file({"data": csv()})[:-30], "damaged"),
        (saved_file({"data": csv()}, format=3), "newer"),
        (saved_file({}), "damaged"),
        (saved_file({"data": csv(), "../outside": b"x"}), "damaged"),
        (saved_file({"data": csv()}, options={"samples": "../record"}), "does not have"),
        (saved_file({"data": csv()}, options={"permutations": 10**6}), "PCASCOPE_MAX_PERMUTATIONS"),
        (saved_file({"data": bytes(5_000_000)}), "PCASCOPE_MAX_UPLOAD_MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_saved_analysis_is_refused_and_leaves_nothing(make_site, content, message):
    site = make_site(max_upload_mb=1)
    assert message in site.test_client().post("/upload", data=content).json["error"]
    until(lambda: stored_files(site) == [], 5)


def test_a_saved_analysis_damaged_anywhere_is_intact_or_refused(tmp_path):
    content = saved_file({"data": b"a,b"})
    for position in range(len(content)):
        damaged = bytearray(content)
        damaged[position] ^= 0xA1
        (tmp_path / "saved").write_bytes(damaged)
        with suppress(InputError):
            _, members = read_saved(tmp_path / "saved", tmp_path, Limits())
            assert members["data"].source.path.read_bytes() == b"a,b", position
