"""How much sharing a shuffle between draws costs in precision: python -m benchmarks.design_effect

The design effect is the variance of an estimated p-value, divided by that of independent draws. Rounds are
independent, so it is measured over many full rounds of one table, for the first component at its null's
median and 95% quantile. It must be at most 1.5.
"""

import argparse

import numpy as np

from benchmarks import tables
from pcascope.analysis.nulls import Rounds
from pcascope.analysis.nulls.routes import choose_route
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.prepared import Prepared

LIMIT = 1.5
# Each route at the shapes where it shares the most, and at its limits.
SHAPES = ((569, 30), (60, 4), (1_500, 3), (3_200, 20), (8_523, 44), (50_000, 6), (20, 1_600), (24, 20_000))
SLOW_SHAPES = (
    (100, 20_000),
    (1_500, 260),
    (1_000, 260),
    (200, 1_300),
    (100_000, 50),
    (1_000_000, 20),
    (2_000, 784),
)


def design_effects(prepared: Prepared, rounds: int, seed: int) -> tuple[float, float]:
    """At p = 0.5 and at p = 0.05."""
    fit = fit_pca(prepared.matrix)
    size = max(Rounds(prepared, fit.eigenvalues, 9_999, seed).sizes)
    drawn = Rounds(prepared, fit.eigenvalues, size * (rounds + 2), seed).draw(range(2, rounds + 2))
    first = np.array([draws[:, 0] for draws in drawn])

    def effect(p_value: float) -> float:
        beyond = first > np.quantile(first, 1 - p_value)
        return float(beyond.mean(axis=1).var(ddof=1) * size / beyond.var())

    return effect(0.5), effect(0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--slow", action="store_true", help="the large shapes, which take longer")
    arguments = parser.parse_args()
    rng, worst = np.random.default_rng(0), 0.0
    print("| Shape | Route | Draws a round | Normal, p = 0.5 / 0.05 | Log-normal, p = 0.5 / 0.05 |")
    print("|---|---|---|---|---|")
    for shape in SLOW_SHAPES if arguments.slow else SHAPES:
        pair = [tables.prepared(tables.noise(rng, shape, kind)) for kind in ("normal", "log-normal")]
        effects = [design_effects(prepared, arguments.rounds, seed=1) for prepared in pair]
        worst = max(worst, *map(max, effects))
        route = choose_route(pair[0])
        cells = " | ".join(f"{middle:.2f} / {tail:.2f}" for middle, tail in effects)
        name = type(route).__name__.lower()
        print(f"| {shape[0]:,} × {shape[1]:,} | {name} | {route.round_draws} | {cells} |", flush=True)
    error = np.sqrt(2 / arguments.rounds)
    print(f"\nEach figure has a standard error of about {error:.0%}. Largest: {worst:.2f} (limit {LIMIT}).")
    raise SystemExit(worst > LIMIT)


if __name__ == "__main__":
    main()
