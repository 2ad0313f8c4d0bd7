"""What preparation costs in truth: python -m benchmarks.preparing

The default filling must leave PC1 and PC2 within 4 points of their variance in the complete table, with a
quarter of the cells missing. No preparation may give noise a component in more than 8% of tables.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine

import pcascope
from benchmarks.planted import as_table
from pcascope.analysis.arrays import Matrix
from pcascope.analysis.options import Options
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.preparing import prepare

MISSING = 0.25
MOST_POINTS_OFF = 4
MOST_FALSE = 0.08


def factors(n: int, p: int, count: int, shared: float) -> Matrix:
    """Each column has this share of its variance from one of the factors."""
    rng = np.random.default_rng(0)
    common = rng.normal(size=(n, count))[:, np.arange(p) % count]
    return np.asarray(np.sqrt(shared) * common + np.sqrt(1 - shared) * rng.normal(size=(n, p)))


COMPLETE: dict[str, Callable[[], Matrix]] = {
    "Iris": lambda: load_iris().data,
    "Wine": lambda: load_wine().data,
    "Breast cancer": lambda: load_breast_cancer().data,
    "Digits": lambda: load_digits().data,
    "One strong factor": lambda: factors(200, 10, 1, 0.72),
    "Five factors": lambda: factors(500, 25, 5, 0.45),
    "Noise": lambda: factors(100, 12, 1, 0),
    "Wide": lambda: factors(30, 2_000, 2, 0.4),
    "Tall": lambda: factors(100_000, 50, 3, 0.6),
}


def leading_variance(values: Matrix, missing: str = "auto") -> tuple[float, float]:
    """The percentage that PC1 and PC2 hold, and the CPU seconds that preparing took."""
    start = time.process_time()
    prepared = prepare(as_table(values), Options().changed(missing=missing)).prepared
    seconds = time.process_time() - start
    return 100 * float(fit_pca(prepared.matrix).explained[:2].sum()), seconds


def filling(repeats: int) -> bool:
    print("| Table | Complete | Means | Default | Default, furthest off | Seconds, means / default |")
    print("|---|---|---|---|---|---|")
    rng, worst = np.random.default_rng(0), 0.0
    for name, load in COMPLETE.items():
        values = load()
        truth, runs = leading_variance(values)[0], []
        for _ in range(repeats if values.size < 1_000_000 else 1):
            gapped = np.where(rng.random(values.shape) < MISSING, np.nan, values)
            runs.append([*leading_variance(gapped, "mean"), *leading_variance(gapped)])
        means, mean_seconds, default, seconds = np.mean(runs, axis=0)
        off = max(abs(run[2] - truth) for run in runs)
        worst = max(worst, off)
        print(
            f"| {name}, {len(values):,} × {values.shape[1]:,} | {truth:.1f}% | {means:.1f}% | {default:.1f}% "
            f"| {off:.1f} | {mean_seconds:.2f} / {seconds:.2f} |",
            flush=True,
        )
    return worst <= MOST_POINTS_OFF


def named(values: Matrix) -> pd.DataFrame:
    return pd.DataFrame(values).add_prefix("x")


def spectra(rng: Generator) -> pd.DataFrame:
    """One shape, and independent noise at each wavelength."""
    axis = np.arange(900, 1060, 2)
    values = 2 + np.sin(axis / 15) + rng.normal(0, 0.02, (40, len(axis)))
    return pd.DataFrame(values, columns=[f"{at} nm" for at in axis])


def percentages(rng: Generator) -> pd.DataFrame:
    amounts = rng.lognormal(np.linspace(0, 2, 8), 0.5, (80, 8))
    return named(100 * amounts / amounts.sum(axis=1, keepdims=True))


def batches(rng: Generator) -> pd.DataFrame:
    batch = rng.permutation(np.repeat(np.arange(4), [3, 5, 7, 9]))
    values = rng.normal(size=(24, 200)) + 2 * rng.normal(size=(4, 200))[batch]
    return named(values).assign(batch=np.array(list("abcd"))[batch])


def triplicates(rng: Generator) -> pd.DataFrame:
    values = np.repeat(rng.normal(size=(25, 10)), 3, axis=0) + rng.normal(0, 0.3, (75, 10))
    return named(values).assign(name=[f"S{sample}_{k}" for sample in range(25) for k in (1, 2, 3)])


def gapped(rng: Generator) -> pd.DataFrame:
    return named(np.where(rng.random((80, 10)) < MISSING, np.nan, rng.normal(size=(80, 10))))


def correlations(rng: Generator) -> pd.DataFrame:
    return named(rng.normal(size=(150, 10))).corr().round(2)


NOISE: dict[str, tuple[Callable[[Generator], pd.DataFrame], dict[str, object]]] = {
    "Smoothed": (spectra, {"smooth": 11}),
    "SNV, unscaled": (spectra, {"transform": "snv", "scale": "none"}),
    "SNV, first derivative": (spectra, {"transform": "snv", "derivative": 1, "scale": "none"}),
    "MSC, second derivative": (spectra, {"msc": True, "smooth": 7, "derivative": 2}),
    "Percentages": (percentages, {}),
    "Their log-ratios, unscaled": (percentages, {"transform": "clr", "scale": "none"}),
    "Unequal batches, removed": (batches, {"remove": ["batch"]}),
    "Triplicates, averaged": (triplicates, {"average_by": "name"}),
    "Changes of random walks": (lambda rng: named(rng.normal(size=(80, 10)).cumsum(0)), {"changes": True}),
    "Spearman": (lambda rng: named(rng.lognormal(size=(80, 10))), {"correlation": "spearman"}),
    "A quarter missing": (gapped, {}),
    "A correlation matrix": (correlations, {"sample_size": 150}),
}


def false_components(tables: int) -> bool:
    print(f"\n| Noise | Tables with a component, of {tables} |\n|---|---|")
    worst = 0.0
    for name, (make, options) in NOISE.items():
        frames = (make(np.random.default_rng(seed)) for seed in range(tables))
        counts = (pcascope.analyze(frame, permutations=99, **options).counts for frame in frames)
        share = sum(bool(found["clear"] or found["weaker"]) for found in counts) / tables
        worst = max(worst, share)
        print(f"| {name} | {share:.1%} |", flush=True)
    return worst <= MOST_FALSE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10, help="patterns of gaps in each table")
    parser.add_argument("--tables", type=int, default=200, help="of each kind of noise")
    arguments = parser.parse_args()
    raise SystemExit(not all([filling(arguments.repeats), false_components(arguments.tables)]))


if __name__ == "__main__":
    main()
