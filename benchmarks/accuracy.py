"""How often each rule finds the planted number of components: python -m benchmarks.accuracy"""

import argparse
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks.planted import FURTHER, NOISE, SIGNAL, Sample, as_table, random_design
from pcascope.analysis.nulls import permutation_test
from pcascope.analysis.options.inference import Sampling, Thresholds
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.preparing import prepare
from pcascope.analysis.retention import RULE_NAMES, apply_rules, bootstrap, find_tiers

GROUPS = {"signal": SIGNAL, "further": FURTHER, "random": {"designs": random_design}, "noise": NOISE}

# For each rule, its count less the planted one, in every table; NaN where the rule is undefined.
Errors = dict[str, list[float]]


def counts(sample: Sample, seed: int, *, resample: bool) -> dict[str, int | None]:
    """What the product answers under its default settings. The slow bootstrap runs only if asked."""
    thresholds = Thresholds()
    preparation = prepare(as_table(sample.cells), Recipe())
    prepared = preparation.prepared
    fit = fit_pca(prepared.matrix)
    test = permutation_test(prepared, fit, permutations=Sampling().permutations, seed=seed)
    clear, weaker = find_tiers(preparation, fit, test, seed=seed).counts(thresholds.alpha)
    found: dict[str, int | None] = {
        "weaker": clear + weaker,
        "clear": clear,
        "permutation": test.count(thresholds.alpha),
        "variance": fit.count_for_variance(thresholds.variance),
        **apply_rules(prepared, fit, seed=seed).counts,
    }
    if resample:
        found["bootstrap_kaiser"] = bootstrap(prepared, fit, seed=seed).kaiser
    return found


def measure(group: str, name: str, tables: int, seed: int) -> Errors:
    errors: Errors = {}
    for index in range(tables):
        rng = np.random.default_rng([seed, index, *name.encode()])
        sample = GROUPS[group][name](rng)
        for rule, count in counts(sample, int(rng.integers(2**32)), resample=index % 5 == 0).items():
            errors.setdefault(rule, []).append(np.nan if count is None else count - sample.rank)
    return errors


def rates(rule: str, results: Iterable[Errors]) -> list[str]:
    """Right, too many and too few. An undefined count is none of them."""
    errors = np.concatenate([result[rule] for result in results])
    return [f"{np.mean(outcome):.1%}" for outcome in (errors == 0, errors > 0, errors < 0)]


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in (header, ["---"] + ["--:"] * (len(header) - 1), *rows):
        print("|", " | ".join(row), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tables", type=int, default=100, help="per signal scenario; 5 times as many for random and noise"
    )
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int, help="processes; by default one per core")
    options = parser.parse_args()

    tables = {"signal": 1, "further": 1, "random": 5, "noise": 5}
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        jobs = [
            {
                name: pool.submit(measure, group, name, times * options.tables, options.seed)
                for name in GROUPS[group]
            }
            for group, times in tables.items()
        ]
        signal, further, random, noise = ({name: job.result() for name, job in each.items()} for each in jobs)
    rules = [rule for rule in RULE_NAMES if rule in random["designs"]]
    print_table(
        ["Rule", "Right", "Too many", "Too few", "Random: right", "Random: too many", "Further: right"],
        (
            [
                RULE_NAMES[rule].name,
                *rates(rule, signal.values()),
                *rates(rule, random.values())[:2],
                rates(rule, further.values())[0],
            ]
            for rule in rules
        ),
    )
    print_table(
        ["False positives on noise", *noise],
        ([RULE_NAMES[rule].name, *(rates(rule, [kind])[1] for kind in noise.values())] for rule in rules),
    )
    print_table(
        ["Clear + weaker, by scenario", "Right", "Too many", "Too few"],
        ([name, *rates("weaker", [errors])] for name, errors in (signal | further).items()),
    )


if __name__ == "__main__":
    main()
