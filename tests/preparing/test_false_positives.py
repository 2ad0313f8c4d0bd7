"""A preparation must not turn noise into a component."""

import numpy as np
import pytest

from pcascope.analysis.nulls import permutation_test
from tests.preparing.tables import fitted, table_of


def categories(rng):
    levels = {"a": rng.choice(list("abcd"), 60).tolist(), "b": rng.choice(["a", "b", "c", None], 60).tolist()}
    return table_of(rng.normal(size=(60, 3)), **levels), {"encode": ("a", "b")}


def scattered_gaps(rng):
    values = np.where(rng.random((60, 8)) < 0.2, np.nan, rng.lognormal(size=(60, 8)))
    return table_of(values), {"missing": "median"}


def block_of_gaps(rng):
    values = rng.normal(size=(60, 8))
    values[:25, :4] = np.nan
    return table_of(values), {}


def log_ratios(rng):
    return table_of(rng.lognormal(size=(60, 8))), {"transform": "clr", "top": 6}


def chosen_bands(rng):
    return table_of(rng.normal(size=(60, 6))), {"transform": "snv", "top": 4}


def smoothed(rng):
    return table_of(rng.normal(size=(20, 12))), {"smooth": 7}


@pytest.mark.parametrize(
    "make", [categories, scattered_gaps, block_of_gaps, log_ratios, chosen_bands, smoothed]
)
def test_noise_is_seldom_significant(make):
    hits = 0
    for seed in range(100):
        table, options = make(np.random.default_rng(seed))
        preparation, fit = fitted(table, **options)
        hits += permutation_test(preparation.prepared, fit, permutations=39, seed=seed).p_values[0] <= 0.05
    assert hits <= 11  # passed with probability 0.996 at a true rate of 5%
