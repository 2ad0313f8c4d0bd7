"""The commands and the private server, as real processes on the loopback address."""

import io
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from typer.testing import CliRunner

from pcascope import cli
from pcascope.analysis.notices import InputError
from pcascope.service.saved import take_in
from tests.service.helpers import STAND_IN, csv, free_port, listens, ready, until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="gunicorn serves only on Linux")


@pytest.mark.parametrize("server", [pytest.param("processes", marks=linux_only), "threads"])
def test_a_job_stops_when_the_client_of_its_export_has_gone(server, launch, events):
    port = free_port()
    launch(*STAND_IN, server, port, web_workers=1, patience_seconds=600)
    path = urlsplit(requests.post(f"{ready(port)}/upload", data=csv()).json()["url"]).path
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.sendall(f"GET {path}/await/gated HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        until(events)
    until(lambda: events() == ["start 0", "end 0"])


@linux_only
def test_closing_the_terminal_ends_the_server_unless_it_runs_under_nohup(launch):
    ports = free_port(), free_port()
    plain = launch("env", "--default-signal=HUP", *STAND_IN, "processes", ports[0], web_workers=1)
    lasting = launch("nohup", *STAND_IN, "processes", ports[1], web_workers=1)
    for port in ports:
        ready(port)
    for server in (lasting, plain):
        server.send_signal(signal.SIGHUP)
    assert plain.wait(60) == 0
    assert not listens(ports[0])
    ready(ports[1])


SESSION = """
import sys
from pathlib import Path
from pcascope.analysis.notices import InputError
from pcascope.service.background import link_to

try:
    link_to(Path("empty.csv"))
except InputError as error:
    print(error, link_to(Path("table.csv")), link_to(Path("table.csv")), sep="\\n", flush=True)
sys.stdin.read()
"""


def test_a_python_session_gets_one_server_that_leaves_nothing_behind(tmp_path):
    (tmp_path / "table.csv").write_bytes(csv())
    (tmp_path / "empty.csv").touch()
    (scratch := tmp_path / "scratch").mkdir()
    hosted = {"PCASCOPE_PASSWORD": "not here", "PCASCOPE_URL_PREFIX": "/pca/", "TMPDIR": str(scratch)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", SESSION], cwd=tmp_path, env=os.environ | hosted, **pipes
    ) as session:
        try:
            refusal, first, second = (session.stdout.readline().strip() for _ in range(3))
            assert refusal == "The file is empty."
            assert first != second
            assert urlsplit(first).netloc == urlsplit(second).netloc
            assert requests.get(f"{second}/export/weights.csv").text.count("\n") == 5
            assert list(scratch.glob("*/tables/*"))
        finally:
            session.kill()
    until(lambda: not listens(urlsplit(first).port) and not list(scratch.glob("*/tables/*")))


def test_the_host_lists_and_deletes_tables_that_no_browser_owns(service):
    def run(*words):
        given = ["tables", "--data-dir", str(service.store.root), *words]
        return CliRunner().invoke(cli.command, given, catch_exceptions=False).output

    first, second = (take_in(service.store, name, io.BytesIO(csv()))[0] for name in ("a.csv", "b.csv"))
    assert {(line[:32], line[-5:]) for line in run().splitlines()[1:]} == {
        (first, "a.csv"),
        (second, "b.csv"),
    }
    with pytest.raises(InputError, match="Nothing was deleted"):
        run("--delete", first, "--delete", "b.csv")
    assert run("--delete", f"http://localhost:8050/t/{first}?seed=2") == "Deleted a.csv.\n"
    assert [record.id for record in service.store.records()] == [second]
    assert len(list(service.store.root.glob("tables/*"))) == 1


@pytest.mark.parametrize(
    ("terminal", "environment", "words", "opens"),
    [
        (True, {"DISPLAY": ":0"}, [], True),
        (True, {"DISPLAY": ":0"}, ["--no-browser"], False),
        (True, {"DISPLAY": ":0", "SSH_CONNECTION": "x"}, [], False),
        (False, {"DISPLAY": ":0"}, [], False),
        (False, {}, ["--browser"], True),
    ],
)
def test_serve_opens_the_browser_only_at_a_desk(terminal, environment, words, opens, monkeypatch):
    opened = []
    monkeypatch.setattr("pcascope.service.serve.serve", lambda *_, on_ready, **__: on_ready("the link"))
    monkeypatch.setattr(cli, "open_in_browser", opened.append)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    cli.command(["serve", *words], standalone_mode=False)
    assert opened == ["the link"] * opens


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no make")
def test_make_names_an_old_python_and_leaves_nothing_in_the_way_of_a_new_one(tmp_path):
    old = tmp_path / "python3.9"
    old.write_text(f'#!/bin/sh\nexec {sys.executable} -c "import sys; sys.version_info = (3, 9); $2"\n')
    old.chmod(0o755)
    for name in ("pyproject.toml", "requirements.txt"):
        (tmp_path / name).touch()
    command = ["make", "-f", Path(__file__).parents[2] / "Makefile", "run", f"PYTHON={old}"]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "needs Python 3.11 or newer" in refused.stderr
    assert not (tmp_path / ".venv").exists()
