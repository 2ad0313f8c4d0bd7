"""Reading clean files, beside a bare pandas.read_csv: python -m benchmarks.reading [MEGABYTES]."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from pcascope.analysis.allocator import return_freed_memory
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.reading import read_table
from pcascope.analysis.table import Source

_TURNS = 7
# Columns, the format of a number, and what precedes the numbers in row i.
SHAPES: dict[str, tuple[int, str, Callable[[int], str]]] = {
    "Tall": (50, "%.6f", lambda i: ""),
    "Tall, all digits": (50, "%.17g", lambda i: ""),
    "Tall, as R writes it": (20, "%.15g", lambda i: f'"{i + 1}",'),
    "Wide": (20_000, "%.6f", lambda i: ""),
    "Wide, with labels": (3_000, "%.4f", lambda i: f"S{i},"),
    "Square, all digits": (2_000, "%.17g", lambda i: f"S{i},"),
    "Narrow, with labels and groups": (8, "%.6f", lambda i: f'S{i},"Site {i % 7}, north",'),
    "Counts": (200, "%d", lambda i: f"{7 * i + 100},"),
}


def write(path: Path, megabytes: float, columns: int, number: str, lead: Callable[[int], str]) -> None:
    values = np.random.default_rng(0).normal(50, 15, (max(20, 200_000 // columns), columns))
    lines = [",".join(number % value for value in row) for row in values]
    names = {0: [], 1: ["id"]}.get(lead(0).count(","), ["id", "site"])
    with path.open("w") as file:
        size = file.write(",".join([*names, *(f"v{column}" for column in range(columns))]) + "\n")
        row = 0
        while size < megabytes * 1e6:
            size += file.write(f"{lead(row)}{lines[row % len(lines)]}\n")
            row += 1


def pcascope(path: Path) -> tuple[int, ...]:
    return_freed_memory()  # as the server and the command line do
    return read_table(Source(path, path.name), ReadOptions()).cells.shape


def pandas(path: Path) -> tuple[int, ...]:
    return pd.read_csv(path).shape


def seconds(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """Elapsed time and processor time."""
    wall, processor = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - wall, time.process_time() - processor


def main(megabytes: float) -> None:
    print(f"| File of {megabytes:g} MB | Shape | PCAscope | pandas.read_csv | Ratio | Of processor time |")
    print("|---|---|---|---|---|---|")
    # The two take turns, each in a process of its own, so that neither inherits the other's allocator.
    process = partial(ProcessPoolExecutor, 1, get_context("spawn"))
    with TemporaryDirectory() as folder, process() as first, process() as second:
        path = Path(folder, "table.csv")
        for name, shape in SHAPES.items():
            write(path, megabytes, *shape)
            rows, columns = first.submit(pcascope, path).result()
            turns = [
                (
                    first.submit(seconds, pcascope, path).result(),
                    second.submit(seconds, pandas, path).result(),
                )
                for _ in range(_TURNS)
            ]
            ours, theirs = np.median(turns, axis=0)
            elapsed, processor = ours / theirs
            times = f"{ours[0]:.2f} s | {theirs[0]:.2f} s | {elapsed:.2f} | {processor:.2f}"
            print(f"| {name} | {rows:,} × {columns:,} | {times} |", flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 100)
