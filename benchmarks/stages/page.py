"""Times as a visitor waits them, in Chromium."""

import re
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.stages.cases import Case
from tests.page.driver import SETTLED, Server, Visitor

# The page keeps its own time: the driver's round trips would count otherwise.
_WATCH = """() => {
  window.reached = {};
  const verdict = () => document.querySelector("[data-panel=verdict]");
  const signs = {
    biplot: () => document.querySelector("#biplot > div")?.drawn?.marks,
    "first verdict": () => /p ≤|At first sight/.test(verdict()?.textContent),
    settled: () => signs.verdict() || verdict()?.textContent.includes("The count is settled"),
    verdict: () => verdict()?.dataset.state === "ready",
  };
  addEventListener("change", () => {
    const start = performance.now();
    setInterval(() => {
      for (const name in signs) if (signs[name]()) reached[name] ??= performance.now() - start;
    }, 10);
  }, { once: true, capture: true });
}"""
_STEP = """async ([name, values]) => {
  const times = [];
  for (const value of values) {
    const start = performance.now();
    pcascope.address.change({ [name]: value }, { passing: true });
    await Promise.all([...document.querySelectorAll(".figure > div")].map((plot) => plot.turn));
    times.push(performance.now() - start);
    await new Promise(requestAnimationFrame);
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}"""


def _timed(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def _visitor(browser: Browser, server: Server) -> Visitor:
    visitor = Visitor(browser, server.url)
    visitor.page.set_default_timeout(900_000)
    return visitor


def _change(visitor: Visitor, sign: str = SETTLED, /, **options: object) -> float:
    def act() -> None:
        visitor.page.evaluate("(changes) => pcascope.address.change(changes)", options)
        visitor.page.wait_for_function(sign, polling=20)

    seconds = _timed(act)
    assert not visitor.page.locator("[data-state=failed]").count(), visitor.text("main")
    if sign == SETTLED:
        visitor.settle()
    return seconds


def _drop(visitor: Visitor, file: Path) -> None:
    visitor.page.goto(visitor.url)
    visitor.page.wait_for_selector("input[type=file]")
    visitor.page.wait_for_timeout(1500)  # the time it takes to find a file
    visitor.page.evaluate(_WATCH)
    visitor.page.set_input_files("input[type=file]", file)


def until(sign: str, browser: Browser, server: Server, case: Case) -> dict[str, float]:
    """The seconds from the drop to this sign, and to those before it."""
    visitor = _visitor(browser, server)
    _drop(visitor, case.file)
    visitor.page.wait_for_function("(sign) => reached.biplot && reached[sign]", arg=sign, polling=100)
    times = {name: ms / 1000 for name, ms in visitor.page.evaluate("reached").items()}
    # Deleting the table stops its tests, which would slow whatever is timed next.
    visitor.page.evaluate("fetch(location.pathname, { method: 'DELETE' })")
    visitor.page.context.close()
    time.sleep(2)
    return times


def feature(browser: Browser, server: Server, file: Path, options: dict[str, object]) -> float:
    """The seconds to the biplot, and then until every panel shows these options."""
    visitor = _visitor(browser, server)
    _drop(visitor, file)
    visitor.page.wait_for_function("() => reached.biplot", polling=20)
    seconds: float = visitor.page.evaluate("reached.biplot") / 1000 + _change(visitor, **options)
    visitor.page.context.close()
    return seconds


def _until_verdict(visitor: Visitor, case: Case) -> dict[str, float]:
    _drop(visitor, case.file)
    visitor.page.wait_for_function("() => Object.keys(reached).length === 4", polling=100)
    return {name: ms / 1000 for name, ms in visitor.settle().page.evaluate("reached").items()}


def _workers(server: Server) -> list[Path]:
    pid = server.process.pid
    return [Path("/proc", child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def _peak_mb(worker: Path) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", (worker / "status").read_text())[0]) * 1024e-6


def _peak_from_now(worker: Path) -> Callable[[], float]:
    """Above the present size, which includes the mapped results of earlier tables."""
    (worker / "clear_refs").write_text("5")
    start = _peak_mb(worker)
    return lambda: _peak_mb(worker) - start


def journey(browser: Browser, server: Server, case: Case) -> dict[str, float]:
    """Seconds for each step, and the larger worker's peak memory (which needs Linux)."""
    peaks = [*map(_peak_from_now, _workers(server))]
    visitor = _visitor(browser, server)
    times = _until_verdict(visitor, case)
    if case.encode:
        times["verdict"] = _change(visitor, encode=case.encode)
    colleague = _visitor(browser, server)
    times["link"] = _timed(lambda: colleague.open(visitor.page.url))
    colleague.page.context.close()
    times["data"] = _change(visitor, tab="data")
    times["components, first"] = _change(
        visitor, "() => document.querySelector('#tab-components .main-svg')", tab="components"
    )
    times["components"] = times["components, first"] + _change(visitor)
    for tab in ("variables", "groups", "observations"):
        times[tab] = _change(visitor, tab=tab)
    times["project"] = _timed(lambda: visitor.attach("Project a second table", case.new_rows))
    times["predict"] = _change(visitor, tab="predict")  # the target is recognised by its name
    visitor.page.click("#export")
    times["report"] = _timed(lambda: visitor.download("Report"))
    visitor.page.context.close()
    return times | {"added MB": max(peak() for peak in peaks)}


def responsiveness(browser: Browser, server: Server, case: Case) -> dict[str, str]:
    """What a slider's step and a new view cost beside this table's biplot."""
    visitor, found = _visitor(browser, server), {}
    _until_verdict(visitor, case)
    visitor.requests.clear()
    for name, low, step in (("alpha", 0.01, 0.01), ("variance", 0.5, 0.02), ("cutoff", 0.5, 0.02)):
        median = visitor.page.evaluate(_STEP, [name, [round(low + step * at, 3) for at in range(20)]])
        found[f"One step of {name}, until every figure is drawn"] = f"{median:.0f} ms"
    found["Requests during those steps"] = str(len(visitor.requests))
    for title, change in (("Colour by a number", {"colour": "x1"}), ("Another axis", {"y": 3})):
        visitor.requests.clear()
        _change(visitor, **change)
        sent = sum(request.sizes()["responseBodySize"] for request in visitor.requests)
        found[f"{title}: bytes sent per point"] = f"{sent / case.shape[0]:.1f}"
    visitor.page.context.close()
    return found
