import os
import re
from base64 import b64encode
from hashlib import sha256

import pytest
from flask import Flask

from pcascope.analysis.notices import InputError
from pcascope.service.serve import serve
from pcascope.service.settings import Settings
from pcascope.service.web.headers import install as install_headers
from pcascope.service.web.password import ATTEMPTS_A_MINUTE
from tests.service.helpers import csv

# Flask's test client opens no socket: these are only values in a request.
REMOTE = {"REMOTE_ADDR": "192.0.2.7"}
BROWSER = {"Accept": "text/html,image/webp,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7"}


def test_serving_other_computers_must_be_declared(tmp_path, monkeypatch):
    monkeypatch.delattr("socket.create_server")
    with pytest.raises(InputError, match=r"PCASCOPE_PASSWORD.*PCASCOPE_PUBLIC"):
        serve(None, Settings(data_dir=tmp_path), host="0.0.0.0", port=8050)


@pytest.mark.parametrize("environ", [REMOTE, {"SERVER_NAME": "0.0.0.0"}, {"SERVER_NAME": "::"}])
def test_bare_gunicorn_on_an_outside_address_serves_nothing_undeclared(make_site, environ):
    refused = make_site().test_client().get("/", environ_overrides=environ)
    assert (refused.status_code, "PCASCOPE_PUBLIC" in refused.json["error"]) == (403, True)
    assert make_site(public=True).test_client().get("/", environ_overrides=environ).status_code == 200


def test_only_known_host_names_are_answered(make_site):
    client = make_site(public_url="https://lab.test", allowed_hosts="alias.test").test_client()
    statuses = {"localhost:1": 200, "[::1]:80": 200, "LAB.test": 200, "alias.test": 200, "other.test": 400}
    assert {host: client.get("/", headers={"Host": host}).status_code for host in statuses} == statuses


def test_a_host_name_may_hold_an_underscore(make_site):
    client, host = make_site(allowed_hosts="lab_pc").test_client(), {"Host": "lab_pc:8050"}
    assert client.post("/upload", data=csv(), headers=host).json["url"].startswith("http://lab_pc:8050/t/")
    assert (
        client.post("/upload", data=csv(), headers=host | {"Origin": "http://lab_pc:8050"}).status_code == 200
    )
    for other in ("other_pc", "other_pc@localhost"):
        assert client.get("/", headers={"Host": other}).status_code == 400


def test_scripts_are_challenged_for_the_password_and_browsers_are_not(make_site):
    client = make_site(password="sésame").test_client()
    assert client.get("/").www_authenticate.type == "basic"
    assert "WWW-Authenticate" not in client.get("/", headers={"Accept-Language": "en"}).headers


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 200),
        ({"Origin": "https://lab.test"}, 200),
        ({"Origin": "null", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:81"}, 403),
        ({"Origin": "https://other.test"}, 403),
    ],
)
def test_other_sites_cannot_post(make_site, headers, status):
    client = make_site(public_url="https://lab.test").test_client()
    assert client.post("/upload", data=csv(), headers=headers).status_code == status


def test_pages_and_errors_carry_the_headers(make_site):
    client = make_site().test_client()
    for path in ("/", "/nothing"):
        headers = client.get(path).headers
        assert (headers["Referrer-Policy"], headers["X-Content-Type-Options"]) == ("no-referrer", "nosniff")
        assert "script-src 'self' 'unsafe-eval' 'nonce-" in headers["Content-Security-Policy"]


def test_only_the_pages_own_scripts_may_run_however_many_they_are():
    server = Flask(__name__)
    scripts = [f"run({number})" for number in range(200)]
    install_headers(server, [f"'sha256-{b64encode(sha256(s.encode()).digest()).decode()}'" for s in scripts])
    server.get("/")(lambda: "".join(f"<script>{script}</script>" for script in [*scripts, "stray()"]))
    page = server.test_client().get("/")
    [nonce] = re.findall("'nonce-(.+?)'", page.headers["Content-Security-Policy"])
    assert re.findall(f'<script nonce="{nonce}">(.*?)<', page.text) == scripts
    assert nonce not in server.test_client().get("/").text
    assert len(str(page.headers)) < 2000, "nginx takes 4 kB of headers by default"


def test_the_password_covers_every_route_but_the_health_check(make_site):
    site = make_site(password="sésame")
    client = site.test_client()
    for rule in site.url_map.iter_rules():
        _, path = rule.build(dict.fromkeys(rule.arguments, 1))
        for method in rule.methods:
            assert client.open(path, method=method).status_code == (200 if path == "/healthz" else 401), rule
    assert client.post("/upload", data=csv(), auth=("", "sésame")).status_code == 200


def test_signing_in_returns_to_the_link_until_the_password_changes(make_site):
    client = make_site(password="sésame").test_client()
    assert 'type="password"' in client.get("/?seed=3", headers=BROWSER).text
    assert client.post("/?seed=3", data={"pcascope_password": "no"}, headers=BROWSER).status_code == 401
    answer = client.post("/?seed=3", data={"pcascope_password": "sésame"}, headers=BROWSER)
    assert (answer.status_code, answer.location) == (303, "/?seed=3")
    for password, status in [("sésame", 200), ("another", 401)]:
        restarted = make_site(password=password).test_client()
        restarted.set_cookie("pcascope_session", client.get_cookie("pcascope_session").value)
        assert restarted.get("/").status_code == status


def test_wrong_passwords_are_limited_per_address_across_workers(make_site, tmp_path):
    workers = [make_site(password="right", trusted_proxies=1).test_client() for _ in range(2)]

    def status(password, address="192.0.2.7", worker=0):
        return workers[worker].get("/", auth=("", password), headers={"X-Forwarded-For": address}).status_code

    assert {status("wrong", worker=n % 2) for n in range(ATTEMPTS_A_MINUTE)} == {401}
    assert (status("right"), status("right", "192.0.2.8")) == (429, 200)
    for path in (tmp_path / "data/cache/attempts").iterdir():
        os.utime(path, (0, 0))
    assert status("right") == 200
