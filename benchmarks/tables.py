"""Tables for benchmarks and tests, and the plain loop that the permutation test is compared with."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

from pcascope.analysis.arrays import Mask, Matrix
from pcascope.analysis.prepared import Prepared

Shape = tuple[int, int]

SHAPES: tuple[Shape, ...] = (
    (569, 30),
    (8_523, 44),
    (100_000, 50),
    (1_000_000, 20),
    (100, 20_000),
    (2_000, 784),
)
LEVELS = 4  # of each categorical column

NOISE: dict[str, Callable[[np.random.Generator, Shape], Matrix]] = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "log-normal": lambda rng, shape: rng.lognormal(size=shape),
    "tied": lambda rng, shape: rng.integers(3, size=shape).astype(float),
    "sparse": lambda rng, shape: (rng.random(shape) < 0.03).astype(float),
}


def fresh_shapes(rng: np.random.Generator, cells: int = 1_000_000) -> list[Shape]:
    """A tall, a wide and a squarish shape of about this many cells."""
    tall, wide, square = (int(rng.integers(*sides)) for sides in ((8, 120), (12, 150), (150, 450)))
    return [(cells // tall, tall), (wide, cells // wide), (int(square * rng.uniform(1, 3)), square)]


def noise(rng: np.random.Generator, shape: Shape, kind: str = "normal") -> Matrix:
    """Independent columns, none of them constant."""
    values = NOISE[kind](rng, shape[::-1]).T
    flat = np.flatnonzero(np.ptp(values, axis=0) == 0)
    values[rng.integers(shape[0], size=len(flat)), flat] += 1
    return values


def structured(rng: np.random.Generator, shape: Shape, components: int = 3) -> Matrix:
    """Normal noise plus a few components."""
    values = noise(rng, shape)
    values += (rng.normal(0, 0.6, (shape[1], components)) @ rng.standard_normal((components, shape[0]))).T
    return values


def scattered(rng: np.random.Generator, shape: Shape, share: float = 0.05) -> Mask:
    """Cells that are missing at random."""
    return (rng.random(shape[::-1]) < share).T


def block(rng: np.random.Generator, shape: Shape, rows: float = 0.4, columns: float = 0.5) -> Mask:
    """Some rows that all lack the same columns, as when two studies are joined."""
    return np.outer(
        rng.permutation(shape[1]) < columns * shape[1], rng.permutation(shape[0]) < rows * shape[0]
    ).T


def categories(rng: np.random.Generator, rows: int, columns: int) -> Matrix:
    """Level numbers of independent categorical columns, in which every level occurs."""
    codes = rng.choice(LEVELS, (columns, rows), p=[0.4, 0.3, 0.2, 0.1]).astype(float)
    codes[:, :LEVELS] = np.arange(LEVELS)
    return rng.permuted(codes, axis=1).T


def frame(values: Matrix, codes: Matrix | None = None) -> pd.DataFrame:
    """The table as a user would have it, with words for levels."""
    numeric = pd.DataFrame(values).add_prefix("x")
    if codes is None:
        return numeric
    return numeric.join(pd.DataFrame(codes).map("level {:.0f}".format, na_action="ignore").add_prefix("c"))


def prepared(
    values: Matrix,
    codes: Matrix | None = None,
    *,
    scale: Literal["unit", "none", "pareto"] = "unit",
    row_centred: bool = False,
) -> Prepared:
    """Numbers and level numbers, NaN where missing, mean-filled and scaled without reading a file."""
    n, numeric = values.shape
    if row_centred:
        values = values - np.nanmean(values, axis=0)
        values = values - np.nanmean(values, axis=1, keepdims=True)
    source_of = np.arange(numeric)
    if codes is not None:
        dummies = np.where(np.isnan(codes)[..., None], np.nan, codes[..., None] == np.arange(LEVELS))
        values = np.hstack([values, dummies.reshape(n, -1)])
        source_of = np.concatenate([source_of, numeric + np.arange(codes.shape[1]).repeat(LEVELS)])
    missing = np.asfortranarray(np.isnan(values))
    means = np.nanmean(values, axis=0)
    matrix = np.asfortranarray(values - means)
    matrix[missing] = 0
    divisors = matrix.std(axis=0, ddof=1) ** {"unit": 1, "pareto": 0.5, "none": 0}[scale]
    divisors[numeric:] = np.sqrt(means[numeric:])
    divisors[divisors == 0] = 1
    matrix /= divisors
    return Prepared(
        matrix=matrix,
        variables=tuple(f"v{index}" for index in range(len(source_of))),
        sources=tuple(f"s{index}" for index in range(source_of[-1] + 1)),
        source_of=source_of,
        dummies=source_of >= numeric,
        rows=np.arange(n),
        scale=scale,
        divisors=divisors,
        missing=missing if missing.any() else None,
        row_centred=row_centred,
    )


def variant(rng: np.random.Generator, shape: Shape, kind: str, values: Matrix) -> Prepared:
    """A table of this shape: clean, missing (5%), block-missing, categorical (a fifth) or log-ratio."""
    if kind == "categorical":
        columns = max(1, shape[1] // (5 * LEVELS))
        return prepared(values[:, : shape[1] - LEVELS * columns], categories(rng, shape[0], columns))
    if kind in ("missing", "block-missing"):
        values = np.where((scattered if kind == "missing" else block)(rng, shape), np.nan, values)
    return prepared(values, row_centred=kind == "log-ratio")


def numpy_loop(matrix: Matrix, draws: int, rng: np.random.Generator) -> Matrix:
    """Null eigenvalues of a complete numeric table, the obvious way."""
    n, p = matrix.shape
    values = np.empty((draws, min(n, p)))
    for draw in range(draws):
        table = rng.permuted(matrix, axis=0)
        values[draw] = np.linalg.eigvalsh(table.T @ table if p <= n else table @ table.T)[::-1]
    values /= n - 1
    return values
