"""How often each rule finds the planted number of components, in tables of independent rows."""

from collections.abc import Iterable
from concurrent.futures import Executor

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks.measuring import analysed, print_table
from benchmarks.planted import FURTHER, NOISE, SIGNAL, random_design
from pcascope.analysis.options.inference import Rule
from pcascope.analysis.pipeline.counting import count_by
from pcascope.analysis.retention import RULE_NAMES

GROUPS = {"signal": SIGNAL, "further": FURTHER, "random": {"designs": random_design}, "noise": NOISE}
REAL = {"iris": datasets.load_iris, "wine": datasets.load_wine, "breast cancer": datasets.load_breast_cancer}
SLOW_EVERY = 5  # tables, for the bootstrap

# For each rule, its count less the planted one, in every table; NaN where the rule is undefined.
Errors = dict[str, list[float]]


def counts(frame: pd.DataFrame, rules: Iterable[Rule], seed: int = 0) -> dict[Rule, int | None]:
    analysis = analysed(frame, seed=seed)
    return {rule: count_by(analysis, rule).now(analysis.options) for rule in rules}


def measure(group: str, name: str, tables: int, seed: int) -> Errors:
    errors: Errors = {}
    for index in range(tables):
        rng = np.random.default_rng([seed, index, *name.encode()])
        sample = GROUPS[group][name](rng)
        rules = [rule for rule in RULE_NAMES if rule != "bootstrap_kaiser" or index % SLOW_EVERY == 0]
        frame = pd.DataFrame(sample.cells).add_prefix("x")
        for rule, count in counts(frame, rules, int(rng.integers(2**32))).items():
            errors.setdefault(rule, []).append(np.nan if count is None else count - sample.rank)
    return errors


def rates(rule: str, results: Iterable[Errors]) -> list[str]:
    """Right, too many and too few. An undefined count is none of them."""
    errors = np.concatenate([result[rule] for result in results])
    return [f"{np.mean(outcome):.1%}" for outcome in (errors == 0, errors > 0, errors < 0)]


def report(pool: Executor, tables: int, seed: int) -> None:
    """The scenarios with signal get half of the tables each, and the others five times as many as they."""
    half = -(-tables // 2)
    sizes = {"signal": half, "further": half, "random": 5 * half, "noise": 5 * half}
    jobs = [
        {name: pool.submit(measure, group, name, size, seed) for name in GROUPS[group]}
        for group, size in sizes.items()
    ]
    signal, further, random, noise = ({name: job.result() for name, job in each.items()} for each in jobs)
    rules = list(RULE_NAMES)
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
    real = {name: counts(load(as_frame=True).data, ("clear", "weaker")) for name, load in REAL.items()}
    print_table(
        ["Real table", "Clear", "Clear + weaker"],
        ([name, *map(str, found.values())] for name, found in real.items()),
    )
