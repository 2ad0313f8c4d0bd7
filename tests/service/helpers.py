import io
import socket
import sys
import time

import numpy as np
import requests

from pcascope.analysis.pipeline.stage import Pending

STAND_IN = (sys.executable, "-m", "tests.service.stand_in")


def numbers(seed=0, rows=40):
    return np.random.default_rng(seed).normal(size=(rows, 4)).cumsum(axis=1).round(4)


def csv(seed=0, rows=40):
    text = io.BytesIO()
    np.savetxt(text, numbers(seed, rows), "%.4f", ",", header="a,b,c,d", comments="")
    return text.getvalue()


def eigenvalues(seed=0, rows=40):
    return np.linalg.eigvalsh(np.corrcoef(numbers(seed, rows).T))[::-1]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return outcome


def pending(analysis, stage):
    """The stage's Pending, or None once it has a result."""
    try:
        analysis.get(stage)
    except Pending as state:
        return state
    return None


def result(analysis, stage):
    until(lambda: not pending(analysis, stage))
    return analysis.get(stage)


def settled(url):
    """Poll as the page does, through restarts, until the answer is no longer "pending"."""

    def ask():
        try:
            response = requests.get(url, timeout=60)
        except requests.ConnectionError:
            return None
        return response.status_code != 202 and response.json()

    return until(ask)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def ready(port):
    until(lambda: listens(port))
    assert requests.get(f"http://127.0.0.1:{port}/healthz").text == "OK"
    return f"http://127.0.0.1:{port}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
