"""Tables with a known number of components: that many latent factors, plus uncorrelated noise.

Strengths are multiples of √(p/n), the limit below which no rule can detect a factor in unit noise.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.table import Guesses, Table


@dataclass(frozen=True)
class Sample:
    cells: Matrix
    rank: int


Scenario = Callable[[Generator], Sample]


def as_table(cells: Matrix, categorical: int = 0) -> Table:
    """Columns x1, x2, ...; the last `categorical` hold level numbers, and are encoded."""
    names = tuple(f"x{number}" for number in range(1, cells.shape[1] + 1))
    levels = {
        names[at]: tuple(f"level {level}" for level in range(int(np.nanmax(cells[:, at])) + 1))
        for at in range(len(names) - categorical, len(names))
    }
    guesses = Guesses(reading=ReadOptions(), roles=dict.fromkeys(levels, "category"), reasons={}, group=None)
    return Table(names, np.asfortranarray(cells, dtype=float), levels, guesses)


def noise(rng: Generator, n: int, p: int, kind: str = "normal") -> Matrix:
    """Of mean 0 and variance 1. With "rows" each row has its own level: uncorrelated, but not independent."""
    if kind == "skewed":
        return np.asarray((rng.lognormal(size=(n, p)) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1)))
    if kind == "heavy":
        return np.asarray(rng.standard_t(3, size=(n, p)) / np.sqrt(3))
    return rng.normal(size=(n, p)) * (rng.lognormal(-0.25, 0.5, size=(n, 1)) if kind == "rows" else 1)


def sparse_counts(rng: Generator, n: int, p: int) -> Sample:
    """Independent negative-binomial counts, about two thirds of them zero."""
    mean = rng.uniform(0.2, 1.5, size=p)
    return Sample(rng.negative_binomial(0.5, 0.5 / (0.5 + mean), size=(n, p)).astype(float), 0)


def spiked(
    rng: Generator, n: int, p: int, strengths: Sequence[float], kind: str = "normal", spread: float = 1
) -> Sample:
    """Factors along random orthogonal directions. The columns' noise differs up to `spread`-fold."""
    directions = np.linalg.qr(rng.normal(size=(p, len(strengths))))[0]
    factors = rng.normal(size=(n, len(strengths)))
    levels = spread ** rng.uniform(size=p)
    levels /= np.sqrt(np.mean(levels**2))
    loadings = directions * np.sqrt(np.asarray(strengths) * np.sqrt(p / n))
    return Sample(factors @ loadings.T + noise(rng, n, p, kind) * levels, len(strengths))


def questionnaire(
    rng: Generator,
    n: int,
    k: int,
    items: int,
    correlation: float,
    *,
    junk: int = 0,
    loading: tuple[float, float] = (0.5, 0.8),
    likert: bool = False,
    minor: float = 0,
) -> Sample:
    """k correlated factors with so many items each, then `junk` columns of pure noise.

    `likert` cuts the answers to five skewed grades. `minor` is the share of the unique variance that
    comes from 50 small factors, which the rank does not count.
    """
    p = k * items + junk
    general = np.sqrt(correlation) * rng.normal(size=(n, 1))
    factors = general + np.sqrt(1 - correlation) * rng.normal(size=(n, k))
    loadings = np.zeros((p, k))
    loadings[np.arange(k * items), np.repeat(np.arange(k), items)] = rng.uniform(*loading, k * items)
    unique = rng.normal(size=(n, p))
    if minor:
        small = rng.normal(size=(50, p)) * 0.9 ** np.arange(50)[:, None]
        small /= np.linalg.norm(small, axis=0)
        unique = np.sqrt(1 - minor) * unique + np.sqrt(minor) * rng.normal(size=(n, 50)) @ small
    cells = factors @ loadings.T + unique * np.sqrt(1 - (loadings**2).sum(axis=1))
    return Sample(np.digitize(cells, [-1.6, -0.9, -0.2, 0.6]).astype(float) if likert else cells, k)


def log_counts(rng: Generator, n: int, p: int, k: int) -> Sample:
    """log(1 + Poisson counts) whose log-mean has rank k: mildly non-linear."""
    factors = rng.normal(size=(n, k))
    log_mean = rng.uniform(0, 2, size=p) + factors @ rng.normal(scale=0.35, size=(k, p))
    return Sample(np.log1p(rng.poisson(np.exp(log_mean))), k)


def groups(rng: Generator, n: int, p: int, shares: Sequence[float], distance: float) -> Sample:
    """Sorted groups whose centres are about this many noise standard deviations apart."""
    centres = np.linalg.qr(rng.normal(size=(p, len(shares))))[0].T * distance / np.sqrt(2)
    members = np.searchsorted(np.cumsum(shares), (np.arange(n) + 0.5) / n)
    return Sample(centres[members] + noise(rng, n, p), len(shares) - 1)


def with_gaps(rng: Generator, sample: Sample, share: float) -> Sample:
    return Sample(np.where(rng.random(sample.cells.shape) < share, np.nan, sample.cells), sample.rank)


def random_design(rng: Generator) -> Sample:
    """Shape, rank, strengths and noise are all drawn at random."""
    n = int(np.exp(rng.uniform(np.log(30), np.log(400))))
    p = int(np.exp(rng.uniform(np.log(6), np.log(60))))
    k = int(rng.integers(1, min(6, p // 3) + 1))
    if rng.random() < 0.3:
        return questionnaire(rng, max(n, 100), k, p // k, rng.uniform(0, 0.6), junk=p % k)
    strengths = np.exp(rng.uniform(np.log(3), np.log(100), size=k))
    kind = str(rng.choice(["normal", "normal", "skewed", "heavy", "rows"]))
    return spiked(rng, n, p, list(strengths), kind, float(rng.choice([1, 2, 4])))


NOISE: dict[str, Scenario] = {
    "normal": lambda rng: Sample(noise(rng, 100, 15), 0),
    "skewed": lambda rng: Sample(noise(rng, 100, 15, "skewed"), 0),
    "heavy tails": lambda rng: Sample(noise(rng, 100, 15, "heavy"), 0),
    "sparse counts": lambda rng: sparse_counts(rng, 100, 15),
    "unequal rows": lambda rng: Sample(noise(rng, 100, 15, "rows"), 0),
}

SIGNAL: dict[str, Scenario] = {
    "equal factors": lambda rng: spiked(rng, 150, 20, [6, 6, 6, 6]),
    "one dominant factor": lambda rng: spiked(rng, 150, 20, [100, 5, 4]),
    "unequal column noise": lambda rng: spiked(rng, 150, 20, [40, 8, 4], spread=4),
    "Likert items": lambda rng: questionnaire(rng, 250, 4, 4, 0.5, likert=True),
    "junk columns": lambda rng: questionnaire(rng, 150, 2, 6, 0.3, junk=6, loading=(0.7, 0.95)),
    "40 × 120": lambda rng: spiked(rng, 40, 120, [40, 10, 4, 3], spread=2),
    "30 rows": lambda rng: spiked(rng, 30, 10, [20, 6]),
    "5 columns": lambda rng: spiked(rng, 150, 5, [60, 12]),
    "unequal row noise": lambda rng: spiked(rng, 150, 20, [40, 8, 6], "rows"),
    "heavy tails": lambda rng: spiked(rng, 150, 20, [40, 8, 5], "heavy"),
    "log counts": lambda rng: log_counts(rng, 150, 20, 3),
    "minor factors": lambda rng: questionnaire(rng, 300, 3, 5, 0.3, minor=0.2),
}

FURTHER: dict[str, Scenario] = {
    "groups of unequal size": lambda rng: groups(rng, 150, 20, [0.6, 0.25, 0.1, 0.05], 7),
    "12 × 2,000, unequal rows": lambda rng: spiked(rng, 12, 2000, [60, 25], "rows", 2),
    "12 factors": lambda rng: spiked(rng, 300, 60, list(np.geomspace(60, 5, 12))),
    "little noise": lambda rng: spiked(rng, 80, 30, [5000, 400, 40]),
    "10% missing": lambda rng: with_gaps(rng, spiked(rng, 200, 20, [40, 12, 8]), 0.1),
    "3,000 rows, skewed": lambda rng: spiked(rng, 3000, 12, [100, 40, 20], "skewed", 2),
}
