"""A running server, and a visitor who uses its page."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from urllib.request import urlopen

from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # milliseconds; only a failure waits this long, or a very busy machine
expect.set_options(timeout=PATIENCE)

SETTLED = """() => {
  const panels = [...document.querySelectorAll("[data-panel]:not(details:not([open]) *)")];
  const tab = new URLSearchParams(location.search).get("tab") ?? "overview";
  return document.querySelector(`#tab-${tab}`) &&
    !document.querySelector("[data-editing], [data-pointing]") &&
    panels.every((panel) => ["ready", "failed", "idle"].includes(panel.dataset.state));
}"""
DRAWN = """async () => {
  const panels = window.pcascope?.panels?.mounted() ?? [];  // none while a link's scripts are loading
  await Promise.all(panels.map((panel) => panel.painted));
  await new Promise(requestAnimationFrame);
  const plots = [...document.querySelectorAll(".figure > div")];
  for (let turns = []; plots.some((plot, at) => plot.turn !== turns[at]); ) {
    turns = plots.map((plot) => plot.turn);
    await Promise.all(turns);
  }
  await new Promise(requestAnimationFrame);
}"""
GRIDS_BUILT = """() => [...document.querySelectorAll(".grid-holder")].every((holder) => {
  const { top, bottom } = holder.getBoundingClientRect();
  const inSight = holder.checkVisibility() && top < innerHeight && bottom > 0;
  return !holder.given || !inSight || holder.querySelector(".ag-root");
})"""
IN_ADDRESS = """(name) =>
  new URLSearchParams(location.search).get(name) === document.querySelector(`#${name} [role=slider]`).value"""
_THUMB = 16  # pixels
# Chromium's own advice about how plotly.js uses the canvas.
BROWSER_HINTS = ("GPU stall due to ReadPixels", "willReadFrequently")


@contextmanager
def chromium():
    """From PATH, or else the one that `make test` had Playwright install."""
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        # Software WebGL for machines without a graphics card, but not for the whole page, which is slow.
        arguments = ["--enable-unsafe-swiftshader", "--disable-gpu-compositing"]
        yield playwright.chromium.launch(executable_path=next(filter(None, found), None), args=arguments)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`gunicorn app:server` with two workers and nothing else."""

    def __init__(self, data_dir, *, checkout=None, application="app:server", **settings):
        self.python = checkout / ".venv/bin/python" if checkout else sys.executable
        self.folder, self.application = checkout or Path(__file__).parents[2], application
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}{settings.get('url_prefix', '/')}"
        settings["data_dir"] = data_dir
        self.environment = os.environ | {f"PCASCOPE_{name.upper()}": str(v) for name, v in settings.items()}

    def __enter__(self):
        options = (
            f"--bind 127.0.0.1:{self.port} --workers 2 --threads 8 --no-control-socket --graceful-timeout 1"
            f" --timeout {PATIENCE // 1000}"
        )
        command = [self.python, "-m", "gunicorn", self.application, *options.split()]
        self.process = subprocess.Popen(command, cwd=self.folder, env=self.environment)
        for _ in range(PATIENCE // 100):
            try:
                urlopen(f"{self.url}healthz").read()
                return self
            except OSError:
                assert self.process.poll() is None, "the server ended"
                time.sleep(0.1)
        raise AssertionError("the server did not start")

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)


class Visitor:
    def __init__(self, browser, url, width=1440, height=900, **context):
        self.url = url
        self.viewport = {"width": width, "height": height}
        self.page = browser.new_context(
            viewport=self.viewport, permissions=["clipboard-read", "clipboard-write"], **context
        ).new_page()
        self.page.set_default_timeout(PATIENCE)
        self.console, self.requests = [], []
        self.page.on("console", lambda message: self.console.append(message.text))
        self.page.on("pageerror", lambda error: self.console.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request))
        self.on_dialog = None
        self.page.on("dialog", lambda dialog: self.on_dialog(dialog) if self.on_dialog else dialog.dismiss())

    def forget_everything(self):
        """Become a stranger again, in the same tab."""
        self.page.mouse.up()
        self.page.unroute_all(behavior="ignoreErrors")
        self.page.goto(f"{self.url}healthz")
        self.page.evaluate("localStorage.clear()")
        self.page.context.clear_cookies()
        self.page.set_viewport_size(self.viewport)
        self.page.mouse.move(0, 0)
        self.console, self.requests, self.on_dialog = [], [], None
        return self

    def complaints(self):
        outside = [r.url for r in self.requests if not r.url.startswith((self.url, "data:", "blob:"))]
        return outside + [text for text in self.console if not any(hint in text for hint in BROWSER_HINTS)]

    def settle(self):
        self.page.evaluate(DRAWN)
        self.page.wait_for_function(SETTLED)
        self.page.evaluate(DRAWN)
        self.page.wait_for_function(GRIDS_BUILT)
        return self

    def open(self, url):
        self.page.goto(url)
        return self.settle()

    def drop(self, content, name="table.csv"):
        self.page.goto(self.url)
        self.page.set_input_files("input[type=file]", as_file(content, name))
        return self

    def upload(self, content, name="table.csv"):
        """Straight to the table's page, which is quicker than a drop."""
        sent = self.page.request.post(
            f"{self.url}upload", params={"name": name}, data=as_file(content, name)["buffer"]
        )
        return self.open(sent.json()["url"])

    def example(self, title):
        self.page.goto(self.url)
        self.page.get_by_role("button", name=title).click()
        return self.settle()

    def changing(self, act):
        """Do something that changes the address, and wait for the page to follow."""
        before = self.page.url
        act()
        self.page.wait_for_url(lambda url: url != before)
        return self.settle()

    def click(self, name):
        return self.changing(self.page.get_by_role("button", name=name).first.click)

    def attach(self, button, content):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name=button).click()
        return self.changing(lambda: chooser.value.set_files(as_file(content, "second.csv")))

    def tab(self, name):
        return self.changing(self.page.get_by_role("radio", name=name).click)

    def unfold(self, title):
        self.page.locator("summary", has_text=title).first.click()
        return self.settle()

    def reveal(self, selector):
        """Open the folds and menus around an element."""
        for closed in self.page.locator(f"details:has({selector})").all():
            if closed.get_attribute("open") is None:
                closed.locator("summary").first.click()
                self.settle()
        return self

    def grid(self, name):
        """A grid is mounted only once it is in sight."""
        self.page.locator(f"#{name}-holder").scroll_into_view_if_needed()
        return self.settle().page.locator(f"#{name}")

    def select(self, option, value):
        self.reveal(f"#{option}")
        return self.changing(lambda: self.page.select_option(f"#{option}", value))

    def pick(self, option, label):
        picker = self.reveal(f"#{option}").page.locator(f"#{option}")
        if picker.evaluate("(picker) => picker.matches('select')"):
            return self.changing(lambda: picker.select_option(label=label))
        picker.click()
        return self.changing(self.page.get_by_role("option", name=label, exact=True).click)

    def type(self, option, text):
        self.reveal(f"#{option}").page.fill(f"#{option}", text)
        return self.changing(lambda: self.page.press(f"#{option}", "Enter"))

    def query(self):
        return parse_qs(urlsplit(self.page.url).query)

    def text(self, selector):
        """Of a select, that of its choice."""
        shown = "(one) => (one.matches('select') ? (one.selectedOptions[0]?.text ?? '') : one.innerText)"
        return " ".join(self.page.locator(selector).first.evaluate(shown).split())

    def seen(self):
        """The texts, inputs and figures of the page with its folds closed, to compare with another's."""
        self.page.eval_on_selector_all("details", "(all) => all.forEach((one) => (one.open = false))")
        page, outside_folds = self.settle().page, ":not(details *)"
        ids = "(all) => all.map((one) => one.id)"
        figures = page.eval_on_selector_all(f".figure:has(.main-svg):not([hidden]){outside_folds}", ids)
        values = "(all) => all.map((one) => [one.id, one.value, one.checked])"
        inputs = ":is(select, input):not(.grid *, details [data-panel] *)"
        return {
            "text": page.locator(f".analysis :is(p, .facts){outside_folds}:visible").all_inner_texts(),
            "controls": page.eval_on_selector_all(inputs, values),
            **{slot: self.traces(slot) for slot in figures},
        }

    def set(self, **options):
        """As the option's own control would."""
        return self.changing(lambda: self.page.evaluate("(all) => pcascope.address.change(all)", options))

    def type_threshold(self, name, text):
        self.page.fill(f"#{name} [type=text]", text)
        self.page.press(f"#{name} [type=text]", "Enter")
        self.page.evaluate("pcascope.address.flush()")
        return self.settle()

    def plot(self, slot, expression):
        return self.page.evaluate(
            f"(plot) => {expression}", self.page.wait_for_selector(f"#{slot} .js-plotly-plot")
        )

    def traces(self, slot):
        return self.plot(
            slot, "JSON.parse(JSON.stringify(plot.data, (_, v) => ArrayBuffer.isView(v) ? [...v] : v))"
        )

    def trace(self, slot, name):
        return next(trace for trace in self.traces(slot) if trace.get("name") == name)

    def pixel(self, slot, x, y):
        """Where a point of a figure is in the window."""
        self.page.locator(f"#{slot}").scroll_into_view_if_needed()
        area = self.page.locator(f"#{slot} .nsewdrag").first.bounding_box()
        (left, right), (low, high) = self.plot(
            slot, "[plot._fullLayout.xaxis.range, plot._fullLayout.yaxis.range]"
        )
        return area["x"] + area["width"] * (x - left) / (right - left), area["y"] + area["height"] * (
            high - y
        ) / (high - low)

    def click_point(self, slot, x, y):
        at = self.pixel(slot, x, y)
        self.page.mouse.move(*at)
        self.page.wait_for_selector(f"#{slot} .hovertext")
        return self.changing(lambda: self.page.mouse.click(*at))

    def hold_slider(self, name, share):
        """Drag a slider to a share of its length, and keep the mouse button down."""
        slider = self.page.locator(f"#{name} [role=slider]")
        slider.hover()
        track = slider.bounding_box()
        self.page.mouse.down()
        x = track["x"] + _THUMB / 2 + share * (track["width"] - _THUMB)
        self.page.mouse.move(x, track["y"] + track["height"] / 2, steps=3)
        self.page.wait_for_function(IN_ADDRESS, arg=name)
        self.page.evaluate(DRAWN)
        return float(self.query()[name][0])

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).first.click()
        return Path(started.value.path()).read_bytes()


def as_file(content, name):
    if isinstance(content, Path):
        return content
    content = content.to_csv(index=False) if hasattr(content, "to_csv") else content
    return {
        "name": name,
        "mimeType": "text/csv",
        "buffer": content.encode() if isinstance(content, str) else content,
    }
