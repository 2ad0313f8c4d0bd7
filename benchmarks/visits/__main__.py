"""Opens the breast cancer table's link beside a bare Dash page, then changes its colour, axis and tab."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser
from sklearn.datasets import load_breast_cancer

from benchmarks.visits.watching import Cost, Watched
from tests.page.driver import Server, Visitor, chromium

_TABS = ("data", "components", "variables", "observations")
_MEGABITS = 20


def finished_link(browser: Browser, server: Server) -> str:
    """With every result in the server's cache."""
    data = load_breast_cancer(as_frame=True)
    visitor = Visitor(browser, server.url)
    visitor.upload(data.data.assign(diagnosis=data.target_names[data.target]))
    link: str = visitor.page.url
    for tab in _TABS:
        visitor.tab(tab.capitalize())
    visitor.page.context.close()
    return link


def visits(browser: Browser, link: str, *, changes: bool) -> Iterator[tuple[str, Cost]]:
    slow, watched = Watched(browser, _MEGABITS), Watched(browser)
    yield f"First visit at {_MEGABITS} Mbit/s", slow.visit(link)
    slow.close()
    yield "First visit", watched.visit(link)
    yield "Second visit", watched.visit(link)
    if changes:
        yield "Colour", watched.change(colour="mean radius")
        yield "Axis", watched.change(y=3)
        for again in ("", ", again"):
            for tab in (*_TABS, "overview"):
                yield f"To {tab.capitalize()}{again}", watched.change(tab=tab)
    watched.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="another checkout with its own .venv, to time as well")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    costs: dict[str, dict[str, list[Cost]]] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        browser, folder = stack.enter_context(chromium()), stack.enter_context(tempfile.TemporaryDirectory())
        servers = {"PCAscope": Server(Path(folder, "this"))}
        if arguments.against:
            servers["other checkout"] = Server(Path(folder, "other"), checkout=arguments.against)
        links = {name: finished_link(browser, stack.enter_context(one)) for name, one in servers.items()}
        links["bare Dash"] = stack.enter_context(
            Server(folder, application="benchmarks.visits.bare:server")
        ).url
        for _ in range(arguments.repeats):
            for name, link in links.items():
                for step, cost in visits(browser, link, changes=name in servers):
                    costs[step][name].append(cost)

    print(f"Medians of {arguments.repeats}\n")
    print("| | | s | main thread, s | MB | requests |\n|---|---|--:|--:|--:|--:|")
    for step, pages in costs.items():
        for name, found in pages.items():
            seconds, processor, megabytes, requests = np.median([astuple(cost) for cost in found], axis=0)
            print(f"| {step} | {name} | {seconds:.2f} | {processor:.2f} | {megabytes:.3f} | {requests:.0f} |")


if __name__ == "__main__":
    main()
