"""Real gunicorn, worker and Redis processes on the loopback address."""

import gzip
import io
import os
import signal
import socket
import sys

import numpy as np
import pytest
import requests

from pcascope.analysis import nulls
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from tests.service.helpers import (
    STAND_IN,
    csv,
    eigenvalues,
    free_port,
    listens,
    pending,
    ready,
    result,
    settled,
    until,
)
from tests.service.stand_in import slow_test, threaded

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="gunicorn serves only on Linux")


def test_a_link_and_its_job_survive_a_killed_server(launch, make_service, events, tmp_path):
    port = free_port()
    (tmp_path / "table.csv").write_bytes(csv())
    server = launch(*STAND_IN, "processes", port, "table.csv")
    url = until((tmp_path / "log").read_text).strip()
    assert url.startswith(f"http://127.0.0.1:{port}/t/")
    until(lambda: requests.get(f"{url}/get/slow_test?permutations=4999") and len(events()) > 2)
    os.killpg(server.pid, signal.SIGKILL)
    until(lambda: not listens(port))

    (tmp_path / "gate").touch()
    bare = (sys.executable, "-m", "gunicorn", "--no-control-socket", "--access-logfile=-", "--preload")
    server = launch(*bare, "-w2", f"-b127.0.0.1:{port}", "tests.service.stand_in:make_server()")
    resumed = settled(f"{url}/get/slow_test?permutations=4999")
    assert resumed == settled(f"{url}/get/permutation?permutations=4999")
    assert [event.split()[0] for event in events()].count("0") == 1, "a finished round was drawn again"
    assert settled(f"{url}/get/fit")["result"] == pytest.approx(eigenvalues())

    assert requests.get(f"{url}/broken?exclude=secret").status_code == 500
    (tmp_path / "gate").unlink()
    until(lambda: requests.get(f"{url}/get/threaded") and "threaded" in events())
    server.terminate()
    assert server.wait(20) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(server.pid, 0)
    log = (tmp_path / "log").read_text().partition("\n")[2]
    assert "GET /t/<id>/get/fit" in log
    assert "RuntimeError" in log
    assert url[-32:] not in log
    assert "secret" not in log

    (tmp_path / "gate").touch()
    assert result(make_service().analysis(url[-32:], Options(), visitor="tab"), threaded) == 2000


def test_faults_end_in_a_reason_and_lose_nothing(launch, events, tmp_path):
    port = free_port()
    launch(*STAND_IN, "processes", port, web_workers=1, max_upload_mb=20)
    base = ready(port)
    url = requests.post(f"{base}/upload?name=a.csv", data=csv()).json()["url"]

    assert "stopped 3 times" in settled(f"{url}/get/fatal")["error"]
    assert events() == ["dying"] * 3

    # A limit on the size of files stands in for a full disk, which would take root to arrange.
    requests.post(f"{base}/largest-file/1000000")
    assert "disk is full" in settled(f"{url}/get/bulky")["error"]
    refused = requests.post(f"{base}/upload", data=csv() * 1000)
    assert (refused.status_code, "disk is full" in refused.json()["error"]) == (507, True)
    requests.post(f"{base}/largest-file/-1")
    assert settled(f"{url}/get/bulky?seed=1")["result"] == [1] * 250_000

    with socket.create_connection(("127.0.0.1", port)) as cut:
        cut.sendall(b"POST /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\n" + csv())
        cut.shutdown(socket.SHUT_WR)
        assert cut.recv(12).startswith(b"HTTP/1.1 4")
    inflating = gzip.compress(b"a,b\n") + gzip.compress(b"1,2\n" * 2_000_000) * 100
    assert "PCASCOPE_MAX_UPLOAD_MB" in requests.post(f"{base}/upload?name=a.csv.gz", data=inflating).text

    assert settled(f"{url}/get/fit")["result"] == pytest.approx(eigenvalues())
    assert len(list(tmp_path.glob("data/tables/*"))) == 1
    assert [*tmp_path.glob("data/incoming/*"), *tmp_path.glob("data/**/*.unfinished")] == []


def test_workers_share_the_rounds_of_one_test_through_redis(
    launch, make_service, events, tmp_path, monkeypatch
):
    monkeypatch.setattr("pcascope.service.jobs.watched._NO_WORKER_SECONDS", 60)  # for a busy machine
    port = free_port()
    launch("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "")
    until(lambda: listens(port))
    redis_url = f"redis://127.0.0.1:{port}"
    workers = {str(w.pid): w for w in (launch(*STAND_IN, "worker", redis_url=redis_url) for _ in range(2))}
    service = make_service(redis_url=redis_url, embedded_jobs=False)
    table = service.add_table("a.csv", io.BytesIO(csv()))
    analysis = service.analysis(table, Options(permutations=29_999), visitor="tab")

    def drawers():
        return [event.split()[1] for event in events()]

    until(lambda: pending(analysis, slow_test) and set(drawers()) == set(workers))
    assert len({event.split()[0] for event in events()}) == len(events()), "a round was drawn twice"
    workers.pop(drawers()[0]).kill()
    (tmp_path / "gate").touch()
    shared = result(analysis, slow_test)

    prepared, fit = analysis.get(PREPARATION).prepared, analysis.get(FIT)
    alone = nulls.permutation_test(prepared, fit, permutations=29_999, seed=0)
    np.testing.assert_array_equal(shared.draws, alone.draws)
    [survivor] = workers.values()
    survivor.terminate()
    assert survivor.wait(20) == 0
