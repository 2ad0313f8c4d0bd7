"""Many users at once, and a small table beside a long job: python -m benchmarks.load

Starts its own server on the loopback address, and asks it for panels as the page does.
"""

import io
import json
import os
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import requests

from pcascope.analysis.arrays import Matrix

USERS = 25
TRIALS = 9
OVERVIEW = ("shape", "biplot", "scree", "pvalues", "notices", "verdict")
_POLL_SECONDS = 0.15
_GIVE_UP_SECONDS = 300


class Tab:
    """A browser tab, with cookies and a visitor id of its own."""

    def __init__(self, base: str) -> None:
        self._base, self._session, self._visitor = base, requests.Session(), secrets.token_hex(8)
        self._table = ""

    def upload(self, cells: Matrix) -> str:
        text = io.BytesIO()
        header = ",".join(f"v{column}" for column in range(cells.shape[1]))
        np.savetxt(text, cells, "%.3f", ",", header=header, comments="")
        url: str = self._send("POST", f"{self._base}upload?name=table.csv", data=text.getvalue()).json()[
            "url"
        ]
        return self.open(url)

    def open(self, url: str) -> str:
        self._send("GET", url)
        self._table = url.rpartition("/")[2]
        return url

    def ask(self, panel: str, *, stopped: bool = False, **options: object) -> Any:
        query = {name: [str(value)] for name, value in options.items()}
        asked = {"panel": panel, "table": self._table, "query": query, "visitor": self._visitor}
        body = {
            "output": '{"kind":"reply","panel":["MATCH"]}.data',
            "outputs": {"id": {"kind": "reply", "panel": panel}, "property": "data"},
            "inputs": [
                {
                    "id": {"kind": "request", "panel": panel},
                    "property": "data",
                    "value": asked | {"stopped": stopped},
                }
            ],
            "changedPropIds": [f'{{"kind":"request","panel":"{panel}"}}.data'],
        }
        [answer] = (
            self._send("POST", f"{self._base}_dash-update-component", json=body).json()["response"].values()
        )
        assert not answer["data"]["problem"], answer["data"]["problem"]
        return answer["data"]

    def show(self, panels: Sequence[str], **options: object) -> dict[str, str]:
        """Each panel's content as JSON, once no job is pending."""
        shown: dict[str, str] = {}
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while True:
            for panel in panels:
                if panel not in shown and not (reply := self.ask(panel, stopped=False, **options))["job"]:
                    shown[panel] = json.dumps(reply["slots"])
            if len(shown) == len(panels):
                return shown
            assert time.monotonic() < deadline, "a job never ended"
            time.sleep(_POLL_SECONDS)

    def _send(self, method: str, url: str, **content: Any) -> requests.Response:
        # Unlike a browser, requests fails when the server closes an idle connection just as it is reused.
        headers = {"Connection": "close"}
        response = self._session.request(method, url, headers=headers, timeout=_GIVE_UP_SECONDS, **content)
        response.raise_for_status()
        return response


def table(seed: int, rows: int, columns: int) -> Matrix:
    rng = np.random.default_rng(seed)
    return (
        rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns)) + rng.normal(size=(rows, columns))
    ).round(3)


def journey(base: str, user: int) -> float:
    """Upload, explore, and have a colleague open the link. Returns the seconds to the whole overview."""
    cells, tab, start = table(user, 500 + user, 30), Tab(base), time.perf_counter()
    url = tab.upload(cells)
    overview = tab.show(OVERVIEW)
    seconds = time.perf_counter() - start
    assert f"{len(cells)} observations" in overview["shape"], "another user's table"

    listed = re.findall(r"\d+\.\d+", overview["scree"])
    percent = 100 * np.linalg.eigvalsh(np.corrcoef(cells.T))[-1] / cells.shape[1]
    assert np.isclose(np.array(listed, float), percent, rtol=1e-9).any(), "another user's eigenvalues"

    explored = tab.show(OVERVIEW, scale="pareto", seed=user)
    colleague = Tab(base)
    colleague.open(url)
    assert colleague.show(OVERVIEW, scale="pareto", seed=user) == explored, "the link shows something else"
    return seconds


def verdict_seconds(base: str) -> float:
    """From the start of an upload to the final verdict, for a table that the server has not seen."""

    def once(seed: int) -> float:
        cells, tab, start = table(seed, 500, 30), Tab(base), time.perf_counter()
        tab.upload(cells)
        tab.show(["verdict"])
        return time.perf_counter() - start

    return statistics.median(map(once, range(TRIALS)))


@contextmanager
def long_job(base: str, rows: int, columns: int) -> Iterator[None]:
    tab, finished = Tab(base), threading.Event()
    tab.upload(table(0, rows, columns))
    tab.show(["biplot"])

    def follow() -> None:
        while not finished.wait(0.4):
            assert tab.ask("pvalues", permutations=99_999)["job"], "the long job ended too soon"
        tab.ask("pvalues", permutations=99_999, stopped=True)

    with ThreadPoolExecutor(1) as pool:
        following = pool.submit(follow)
        try:
            time.sleep(3)
            yield
        finally:
            finished.set()
        following.result()


@contextmanager
def server() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as data:
        command = [
            sys.executable,
            "-c",
            "from pcascope.cli import main; main()",
            "serve",
            "--port",
            "0",
            "--data-dir",
            data,
        ]
        plain = {name: value for name, value in os.environ.items() if not name.startswith("PCASCOPE_")}
        checkout = Path(__file__).parent.parent
        with subprocess.Popen(command, cwd=checkout, env=plain, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                yield process.stdout.readline().split()[-1]
            finally:
                process.terminate()


def main() -> None:
    with server() as base:
        verdict_seconds(base)  # warms both of the server's processes
        idle = verdict_seconds(base)
        print("| Situation | Seconds | Against idle |\n|---|---|---|")
        print(f"| Verdict on an idle server | {idle:.2f} | |")
        for rows, columns in [(400, 400), (20_000, 300)]:
            with long_job(base, rows, columns):
                busy = verdict_seconds(base)
            print(f"| Beside 99,999 permutations of {rows:,} × {columns} | {busy:.2f} | {busy / idle:.1f}× |")
        with ThreadPoolExecutor(USERS) as pool:
            waits = list(pool.map(lambda user: journey(base, user), range(USERS)))
        figures = f"{statistics.median(waits):.1f}, {max(waits):.1f}"
        print(f"| Overview for {USERS} users at once: median, slowest | {figures} | |")
        print("\nNo request failed, and every user and link showed its own table.")


if __name__ == "__main__":
    main()
