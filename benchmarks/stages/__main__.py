"""Prints each table as Markdown. The whole run takes about an hour on two cores."""

import argparse
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from benchmarks import tables
from benchmarks.stages import command_line, features, page
from benchmarks.stages.cases import KINDS, Case, write_case
from tests.page.driver import Server, chromium

PARTS = ("command", "page", "drop", "verdict", "growth", "sliders", "features")
_GROWTH = (((100_000, 20), (1_000_000, 20)), ((100, 2_000), (100, 20_000)))
_DROPPED = (
    (569, 30),
    (26_000, 50),
    (1_600, 784),
    (66, 20_000),
    (1_320_000, 20),
    (1_340, 20_000),
)  # to 10 and 200 MB
_LARGE_BOTH_WAYS = ((2_000, 784), (2_900, 930), (20_000, 2_000), (5_000, 5_000))
_WARM_UP = (300, 10)


def show(title: str, rows: Iterator[tuple[str, Mapping[str, object]]]) -> None:
    print(f"\n{title}\n")
    heads: list[str] = []
    for name, row in rows:
        if not heads:
            heads = list(row)
            print("| | " + " | ".join(heads) + " |\n|---" + "|--:" * len(heads) + "|")
        print(f"| {name} | " + " | ".join(_cell(row.get(head, "")) for head in heads) + " |", flush=True)


def _cell(value: object) -> str:
    return (
        f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
        if isinstance(value, float)
        else str(value)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append")
    parser.add_argument("--shape", action="append", metavar="ROWSxCOLUMNS")
    parser.add_argument("--kind", choices=KINDS, action="append")
    parser.add_argument("--feature", choices=features.FEATURES, action="append")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    arguments = parser.parse_args()
    rng, parts = np.random.default_rng(arguments.seed), arguments.part or PARTS
    chosen = [tuple(map(int, text.split("x"))) for text in arguments.shape or []]
    shapes = chosen or [*tables.SHAPES, *tables.fresh_shapes(rng)]
    print(f"Seed {arguments.seed}")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def cases() -> Iterator[Case]:
            for shape in shapes:
                kinds = arguments.kind or (KINDS if chosen or shape in tables.SHAPES else KINDS[:1])
                yield from (write_case(folder, rng, shape, kind) for kind in kinds)

        tiny = write_case(folder, rng, _WARM_UP, "clean")
        command_line.everything(tiny)  # compiles whatever is not cached yet
        idle, idle_plain = command_line.everything(tiny), command_line.analyze(tiny)

        def through_command(case: Case) -> dict[str, object]:
            whole, plain = command_line.everything(case), command_line.analyze(case)
            return {
                **whole.stages,
                "whole": whole.seconds,
                "matrix MB": case.matrix_mb,
                "added MB": (added := plain.peak_mb - idle_plain.peak_mb),
                "× matrix": added / case.matrix_mb,
                "with exports and prediction": (whole.peak_mb - idle.peak_mb) / case.matrix_mb,
            }

        def growth(small: tables.Shape, large: tables.Shape) -> tuple[str, dict[str, object]]:
            first, second = (
                command_line.analyze(write_case(folder, rng, s, "clean")) for s in (small, large)
            )
            ratios = {
                "time": sum(second.stages.values()) / sum(first.stages.values()),
                "memory": second.peak_mb / first.peak_mb,
                "added memory": (second.peak_mb - idle_plain.peak_mb) / (first.peak_mb - idle_plain.peak_mb),
            }
            return f"{small[0]:,} × {small[1]:,} to {large[0]:,} × {large[1]:,}", ratios

        if "command" in parts:
            title = f"Command line, seconds. The process takes {idle.peak_mb:.0f} MB with a tiny table."
            show(title, ((case.title, through_command(case)) for case in cases()))
            print(f"\nA tiny table: {idle_plain.seconds:.2f} s.", end=" ")
            print(f"--help: {command_line.run(command_line.PCASCOPE, '--help').seconds:.2f} s.")
        if "growth" in parts:
            show("Ten times the size costs this many times as much", (growth(*pair) for pair in _GROWTH))
        if not set(parts) - {"command", "growth"}:
            return
        with chromium() as browser, Server(folder / "data") as server:
            page.journey(browser, server, write_case(folder, rng, _WARM_UP, "clean"))

            def dropped(case: Case) -> dict[str, object]:
                turns = [
                    (
                        page.until("biplot", browser, server, case)["biplot"],
                        command_line.bare_script(case).seconds,
                    )
                    for _ in range(3)
                ]
                ours, bare = np.median(turns, axis=0)
                size = case.file.stat().st_size / 1e6
                return {"file MB": size, "biplot": ours, "bare script": bare, "ratio": ours / bare}

            if "page" in parts:
                show("Page, seconds", ((case.title, page.journey(browser, server, case)) for case in cases()))
            if "drop" in parts:
                files = (write_case(folder, rng, shape, "clean") for shape in chosen or _DROPPED)
                show("From the drop to the biplot, seconds", ((case.title, dropped(case)) for case in files))
            if "verdict" in parts:
                files = (write_case(folder, rng, shape, "clean") for shape in chosen or _LARGE_BOTH_WAYS)
                waits = ((case.title, page.until("settled", browser, server, case)) for case in files)
                show("From the drop to a settled count, seconds", waits)
            if "features" in parts:
                names = arguments.feature or [*features.FEATURES]
                title = "Seconds in the page / on the command line / in Python"
                show(title, features.timed(names, folder, rng, browser, server))
            if "sliders" in parts:
                found = page.responsiveness(browser, server, write_case(folder, rng, (100_000, 50), "clean"))
                show(
                    "Beside a biplot of 100,000 points", ((key, {"": value}) for key, value in found.items())
                )


main()
