"""Many users at once, and newcomers beside long jobs: python -m benchmarks.load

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
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import requests

from pcascope.analysis.arrays import Matrix

USERS = 25
TRIALS = 9
LARGE_TRIALS = 3
OVERVIEW = ("shape", "biplot", "scree", "pvalues", "notices", "verdict")
_WAITED_FOR = (("pvalues", "clear"), ("keep", "clear"), ("keep", "bootstrap_kaiser"), ("keep", "map"))
_POLL_SECONDS = 0.15
_GIVE_UP_SECONDS = 300


class Tab:
    """A browser tab, with cookies and a visitor id of its own."""

    def __init__(self, base: str) -> None:
        self._base, self._session, self._visitor = base, requests.Session(), secrets.token_hex(8)
        self._table = ""

    def upload(self, content: bytes) -> str:
        return self.open(self._send("POST", f"{self._base}upload?name=table.csv", data=content).json()["url"])

    def delete(self) -> None:
        self._send("DELETE", f"{self._base}t/{self._table}")

    def open(self, url: str) -> str:
        self._send("GET", url)
        self._table = url.rpartition("/")[2]
        return url

    def ask(self, panel: str, /, **options: object) -> Any:
        query = {name: [str(value)] for name, value in options.items()}
        body = {"panel": panel, "query": query, "visitor": self._visitor}
        answer = self._send("POST", f"{self._base}t/{self._table}/panels", json=body).json()
        assert not answer["problem"], answer["problem"]
        return answer

    def show(self, panels: Sequence[str], **options: object) -> dict[str, str]:
        """Each panel's content as JSON, once no job is pending."""
        shown: dict[str, str] = {}
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while True:
            for panel in panels:
                if panel not in shown and not (reply := self.ask(panel, **options))["job"]:
                    shown[panel] = json.dumps(reply["slots"])
            if len(shown) == len(panels):
                return shown
            assert time.monotonic() < deadline, "a job never ended"
            time.sleep(_POLL_SECONDS)

    def see_verdict(self) -> None:
        self.show(["verdict"])

    def see_biplot(self) -> None:
        """Until it is drawn. Its note about the tests may follow later."""
        deadline = time.monotonic() + _GIVE_UP_SECONDS
        while "biplot" not in self.ask("biplot")["slots"]:
            assert time.monotonic() < deadline, "no biplot"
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


def as_csv(cells: Matrix) -> bytes:
    text = io.BytesIO()
    pyarrow.csv.write_csv(pa.table({f"v{number}": column for number, column in enumerate(cells.T)}), text)
    return text.getvalue()


def journey(base: str, user: int) -> float:
    """Upload, explore, and have a colleague open the link. Returns the seconds to the whole overview."""
    cells, tab, start = table(user, 500 + user, 30), Tab(base), time.perf_counter()
    url = tab.upload(as_csv(cells))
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


def seconds_to(goal: Callable[[Tab], None], base: str, content: bytes, trials: int) -> float:
    """From the start of an upload to the goal. Each upload is a new table to the server."""

    def once() -> float:
        tab, start = Tab(base), time.perf_counter()
        tab.upload(content)
        goal(tab)
        seconds = time.perf_counter() - start
        tab.delete()  # or its tests would slow the next trial
        return seconds

    return statistics.median(once() for _ in range(trials))


@contextmanager
def busy_user(base: str, content: bytes) -> Iterator[None]:
    """Someone who waits for 99,999 permutations, on panels whose jobs wait for each other."""
    tab, finished = Tab(base), threading.Event()
    tab.upload(content)
    tab.see_biplot()

    def follow() -> None:
        while not finished.wait(0.4):
            jobs = [tab.ask(panel, permutations=99_999, keep=keep)["job"] for panel, keep in _WAITED_FOR]
            assert jobs[0], "the long job ended too soon"
        tab.delete()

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
        small, large = as_csv(table(0, 500, 30)), as_csv(table(0, 31_000, 300))
        seconds_to(Tab.see_verdict, base, small, TRIALS)  # warms both of the server's processes
        idle = seconds_to(Tab.see_verdict, base, small, TRIALS)
        print("| Situation | Seconds | Against idle |\n|---|---|---|")
        print(f"| Verdict of 500 × 30 on an idle server | {idle:.2f} | |")
        with busy_user(base, as_csv(table(0, 400, 400))):
            busy = seconds_to(Tab.see_verdict, base, small, TRIALS)
        print(f"| The same beside 99,999 permutations of 400 × 400 | {busy:.2f} | {busy / idle:.1f}× |")

        idle = seconds_to(Tab.see_biplot, base, large, LARGE_TRIALS)
        print(f"| Biplot of a {len(large) / 1e6:.0f} MB table on an idle server | {idle:.2f} | |")
        with busy_user(base, large), busy_user(base, large):
            busy = seconds_to(Tab.see_biplot, base, large, LARGE_TRIALS)
        print(f"| The same beside two users' long tests of such tables | {busy:.2f} | {busy / idle:.1f}× |")

        with ThreadPoolExecutor(USERS) as pool:
            waits = list(pool.map(lambda user: journey(base, user), range(USERS)))
        figures = f"{statistics.median(waits):.1f}, {max(waits):.1f}"
        print(f"| Overview for {USERS} users at once: median, slowest | {figures} | |")
        print("\nNo request failed, and every user and link showed its own table.")


if __name__ == "__main__":
    main()
