"""The processor time of 999 draws under each null, over that of plain shuffling of the same shape.

python -m benchmarks.design_nulls
"""

import time

import numpy as np
import pandas as pd

from benchmarks.measuring import analysed, print_table
from pcascope.analysis.arrays import Matrix
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.testing import TEST

SHAPES = ((569, 30), (4_000, 20), (40, 2_000))
Case = tuple[pd.DataFrame, dict[str, object]]


def cases(rng: np.random.Generator, n: int, p: int) -> dict[str, Case]:
    def frame(values: Matrix) -> pd.DataFrame:
        return pd.DataFrame(values).add_prefix("x")

    noise = frame(rng.normal(size=(n, p)))
    gappy, amounts = noise.mask(rng.random((n, p)) < 0.1), np.exp(noise.to_numpy() / 2)
    patients, batches = [f"P{row // 4}" for row in range(n)], [f"B{row % 5}" for row in range(n)]
    return {
        "Plain": (noise, {}),
        "Series": (noise, {"rows": "series"}),
        "Subjects": (noise.assign(patient=patients), {}),
        "Series, 10% missing": (gappy, {"rows": "series"}),
        "Fixed total": (frame(amounts / amounts.sum(axis=1, keepdims=True)), {}),
        "Batch removed": (noise.assign(lot=batches), {"remove": ("lot",)}),
        "Smoothing": (noise, {"smooth": 7}),
    }


def seconds(frame: pd.DataFrame, options: dict[str, object]) -> float:
    analysis = analysed(frame, **options)
    analysis.get(FIT)
    analysis.get(DESIGN)
    start = time.process_time()
    analysis.get(TEST)
    return time.process_time() - start


def main() -> None:
    rng = np.random.default_rng(0)

    def row(n: int, p: int) -> list[str]:
        plain, *others = (seconds(*case) for case in cases(rng, n, p).values())
        return [f"{n:,} × {p:,}", f"{plain:.2f} s", *(f"{other / plain:.1f}×" for other in others)]

    print_table(["Shape", *cases(rng, 2, 2)], (row(*shape) for shape in SHAPES))


if __name__ == "__main__":
    main()
