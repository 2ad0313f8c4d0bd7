"""What the parts of the accuracy benchmark share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.table import Source


def analysed(frame: pd.DataFrame, **options: object) -> LocalAnalysis:
    """The product's own pipeline, from the reading on. It guesses whatever the options do not say."""
    return LocalAnalysis(Source(frame, "simulated"), Options.model_validate(options), Limits())


def generator(seed: int, *names: object) -> np.random.Generator:
    """One stream for each table, so that no result depends on what else is measured."""
    return np.random.default_rng([seed, *repr(names).encode()])


def print_table(header: list[str], rows: Iterable[list[str]]) -> None:
    print("|", " | ".join(header), "|\n| --- |" + " --: |" * (len(header) - 1))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()
