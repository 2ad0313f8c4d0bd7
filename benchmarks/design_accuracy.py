"""How often a component is claimed in noise, and a planted one is found, under each design of study."""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import product

import numpy as np

from benchmarks.designs import DESIGNS, ORDINARY
from benchmarks.further_designs import FURTHER_DESIGNS, PREPARATIONS
from benchmarks.measuring import analysed, generator, print_table
from pcascope.analysis.arrays import Indices
from pcascope.analysis.options.inference import USUAL_ALPHA
from pcascope.analysis.pipeline.testing import TIERS

ALL_DESIGNS = DESIGNS | FURTHER_DESIGNS | PREPARATIONS
KINDS = list(product((False, True), repeat=2))  # wide, and shuffled
MOST_FALSE, LEAST_FOUND = 0.08, 0.9


def verdicts(name: str, strength: float, tables: int, seed: int) -> Indices:
    """Kinds × tables × 2: the clear components, and those that the verdict finds in a series' changes."""
    design = ALL_DESIGNS[name]
    options = design.options and {**design.options, "permutations": 99}  # some of these draws are dear
    found = np.empty((len(KINDS), -(-tables // len(KINDS)), 2), np.intp)
    for kind, index in np.ndindex(found.shape[:2]):
        (wide, shuffled), rng = KINDS[kind], generator(seed, name, strength, kind, index)
        tiers = analysed(design(rng, wide, strength, shuffled=shuffled), **options).get(TIERS)
        found[kind, index] = tiers.counts(USUAL_ALPHA)[0], tiers.in_changes(USUAL_ALPHA)
    return found


def row(name: str, noise: Indices, planted: Indices) -> list[str]:
    false, found = noise.any(axis=2), planted.any(axis=2)
    wide, shuffled = np.array(KINDS).T
    clear = planted[..., 0]
    return [
        name,
        f"{false.mean():.1%}" + ", missed" * int(false.mean() > MOST_FALSE),
        *(f"{false[some].mean():.0%}" for some in (~wide, wide, shuffled)),
        f"{found.mean():.1%}"
        + f" ({(clear > 0).mean():.0%} in the levels)" * int((found != (clear > 0)).any())
        + ", missed" * int(found.mean() < LEAST_FOUND),
        f"{(clear > 1).mean():.0%}",
    ]


def report(pool: Executor, tables: int, seed: int) -> None:
    """Each design gets so many tables of noise, and half as many with one factor."""
    jobs = {
        name: (
            pool.submit(verdicts, name, 0, tables, seed),
            pool.submit(verdicts, name, ORDINARY, -(-tables // 2), seed),
        )
        for name in ALL_DESIGNS
    }

    def rows(names: list[str]) -> Iterator[list[str]]:
        return (row(name, *(job.result() for job in jobs[name])) for name in names)

    heads = ["False component", "Tall", "Wide", "Shuffled", "Factor found", "More than one"]
    print_table(["Design", *heads], rows([*DESIGNS, *FURTHER_DESIGNS]))
    print_table(["Preparation", *heads], rows([*PREPARATIONS]))
