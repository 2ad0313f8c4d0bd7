"""Measures a page from outside, so that any release and the bare page are measured alike."""

from collections.abc import Callable
from dataclasses import dataclass

from playwright.sync_api import Browser

# A wait ends with the last change of the document, once the page is complete and has been quiet for a while.
_WATCH = """
  window.watch = { since: 0, changed: 0 };
  new MutationObserver(() => (watch.changed = performance.now()))
    .observe(document, { childList: true, attributes: true, characterData: true, subtree: true });
"""
_QUIET = """() => {
  const panels = document.querySelectorAll("[data-panel]:not(details:not([open]) *)");
  return document.querySelector(".main-svg, .ag-row") && watch.changed > watch.since &&
    [...panels].every((panel) => ["ready", "idle"].includes(panel.dataset.state)) &&
    performance.now() - watch.changed > 1000;
}"""
_CHANGE = "(changes) => { watch.since = performance.now(); pcascope.address.change(changes); }"


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float  # of the page's main thread, which other work on the machine hardly changes
    megabytes: float
    requests: int


class Watched:
    """A browser profile with an empty cache."""

    def __init__(self, browser: Browser, megabits: float | None = None) -> None:
        self.profile = browser.new_context(viewport={"width": 1440, "height": 900})
        self.megabits = megabits
        self.sizes: list[float] = []

    def _new_tab(self) -> None:
        """In the same tab, some pages would keep their process and its compiled scripts, and others not."""
        for page in self.profile.pages:
            page.close()
        self.page = self.profile.new_page()
        self.page.set_default_timeout(300_000)
        self.page.add_init_script(_WATCH)
        self.tools = self.profile.new_cdp_session(self.page)
        self.tools.on("Network.loadingFinished", lambda event: self.sizes.append(event["encodedDataLength"]))
        self.tools.send("Network.enable")
        self.tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        if self.megabits:
            line = dict.fromkeys(("downloadThroughput", "uploadThroughput"), self.megabits * 1e6 / 8)
            self.tools.send("Network.emulateNetworkConditions", {"offline": False, "latency": 20, **line})

    def _processor_seconds(self) -> float:
        metrics = self.tools.send("Performance.getMetrics")["metrics"]
        return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

    def _cost(self, act: Callable[[], object], spent: float) -> Cost:
        self.sizes.clear()
        act()
        self.page.wait_for_function(_QUIET, polling=200)
        seconds = self.page.evaluate("(watch.changed - watch.since) / 1000")
        sent = [size for size in self.sizes if size]
        return Cost(seconds, self._processor_seconds() - spent, sum(sent) / 1e6, len(sent))

    def visit(self, url: str) -> Cost:
        self._new_tab()
        return self._cost(lambda: self.page.goto(url), 0)

    def change(self, **options: object) -> Cost:
        return self._cost(lambda: self.page.evaluate(_CHANGE, options), self._processor_seconds())

    def close(self) -> None:
        self.profile.close()
