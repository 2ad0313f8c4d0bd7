"""999 permutations, against the direct NumPy loop and other tools: python -m benchmarks.permutations

PCAscope runs all of them, with its set-up and summary. The others are scaled up from a short run on the
clean table, with their default threads. A ratio in brackets is that other's time over PCAscope's.
"""

import argparse
import secrets
import shutil
import subprocess
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks import tables
from pcascope.analysis.arrays import Matrix
from pcascope.analysis.nulls import permutation_test
from pcascope.analysis.parallel import usable_cores
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.prepared import Prepared

PERMUTATIONS = 999
SHORT_RUN = 1.0  # seconds

# Two runs, whose difference leaves out the analysis of the table itself.
PSYCH = """
sizes <- as.integer(commandArgs(TRUE))
x <- matrix(rnorm(sizes[1] * sizes[2]), sizes[1])
run <- function(k) system.time(capture.output(
  psych::fa.parallel(x, fa = "pc", n.iter = k, sim = FALSE, plot = FALSE)))[["elapsed"]]
invisible(loadNamespace("psych"))
cat((run(sizes[3] + 2) - run(2)) / sizes[3])
"""


def ours(prepared: Prepared) -> float:
    """The median of the runs that fit in a second."""
    fit, times = fit_pca(prepared.matrix), list[float]()
    while sum(times) < SHORT_RUN:
        start = time.perf_counter()
        permutation_test(prepared, fit, permutations=PERMUTATIONS, seed=len(times))
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def scaled_up(draw: Callable[[], object]) -> float:
    times: list[float] = []
    with threadpool_limits(usable_cores(), "blas"):
        while sum(times) < SHORT_RUN or len(times) < 2:
            start = time.perf_counter()
            draw()
            times.append(time.perf_counter() - start)
    return float(np.median(times)) * PERMUTATIONS


def loop(matrix: Matrix, rng: np.random.Generator) -> float:
    batch = max(1, 200_000 // matrix.size)
    return scaled_up(lambda: tables.numpy_loop(matrix, batch, rng)) / batch


def recipe(matrix: Matrix, rng: np.random.Generator) -> float:
    """The usual recipe: permute each column of a data frame, and fit scikit-learn's PCA again."""
    frame = pd.DataFrame(StandardScaler().fit_transform(matrix))
    return scaled_up(lambda: PCA().fit(frame.apply(lambda column: rng.permutation(column.to_numpy()))))


def psych(shape: tables.Shape, loop_seconds: float) -> float | None:
    """None where R or psych is absent, or a short run takes over ten seconds."""
    if not shutil.which("Rscript") or shape[1] > 1_000 or shape[0] > 200_000:
        return None
    draws = 2 * int(np.clip(100 / loop_seconds, 2, 100))
    command = ["Rscript", "-e", PSYCH.strip(), *map(str, (*shape, draws))]
    try:
        return (
            float(subprocess.run(command, capture_output=True, check=True, timeout=10).stdout) * PERMUTATIONS
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
        return None


def tapering(rng: np.random.Generator, shape: tables.Shape) -> Matrix:
    """Components that fade gradually into the noise, which leaves no gap for screening."""
    count = min(min(shape) // 4, 60)
    weights = rng.standard_normal((count, shape[1])) * 0.6 / np.arange(1, count + 1)[:, None] ** 0.7
    return tables.noise(rng, shape) + rng.standard_normal((shape[0], count)) @ weights


def seconds(value: float) -> str:
    return f"{value:,.0f} s" if value >= 100 else f"{value:.3g} s"


def row(shape: tables.Shape, kinds: list[str], rng: np.random.Generator) -> list[str]:
    values = tables.structured(rng, shape)
    prepared = tables.prepared(values)
    clean, direct = ours(prepared), loop(prepared.matrix, rng)
    others = [direct, recipe(prepared.matrix, rng), psych(shape, direct)]
    costs = [ours(tables.variant(rng, shape, kind, values)) / clean for kind in kinds]
    return [
        f"{shape[0]:,} × {shape[1]:,}",
        seconds(clean),
        *(f"{seconds(other)} ({other / clean:,.1f}×)" if other else "–" for other in others),
        f"{direct / ours(tables.prepared(tapering(rng, shape))):,.1f}×",
        *(f"{cost:.2f}×" for cost in costs),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seed", type=int, default=secrets.randbits(16), help="of the tables and fresh shapes"
    )
    parser.add_argument("--all-kinds", action="store_true", help="also block-missing cells and the log-ratio")
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    kinds = ["missing", "categorical", *["block-missing", "log-ratio"] * arguments.all_kinds]
    heads = ["Shape", "PCAscope", "NumPy loop", "pandas and scikit-learn", "psych", "Loop / tapering"]
    heads += [f"{kind.capitalize()} / clean" for kind in kinds]
    print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for shape in (*tables.SHAPES, *tables.fresh_shapes(rng)):
        print(f"| {' | '.join(row(shape, kinds, rng))} |", flush=True)
    print(f"\n{usable_cores()} cores, seed {arguments.seed}. All but PCAscope are scaled up from short runs.")


if __name__ == "__main__":
    main()
