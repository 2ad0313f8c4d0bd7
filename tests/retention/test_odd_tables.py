"""Every stage gives finite results, or says why not, on tables of every awkward kind."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.planted import spiked, with_gaps
from pcascope.analysis.design import Design
from pcascope.analysis.retention import adequacy, apply_rules, bootstrap, find_tiers
from pcascope.analysis.variables import measures, variable_tests
from pcascope.analysis.variables.components import Components
from tests.retention.pipeline import permuted, with_categories

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def one_factor(n, p, gaps=0.0):
    rng = np.random.default_rng(0)
    return with_gaps(rng, spiked(rng, n, p, [100]), gaps).cells


DESIGN = np.array(list(np.ndindex(2, 2, 2, 2)), dtype=float)

# The cells, the options, and the number of clear components.
TABLES = {
    "8 × 25,258": (lambda: one_factor(8, 25_258), {}, 1),
    "two variables": (lambda: one_factor(80, 2), {}, 1),
    "two equal variables": (lambda: one_factor(80, 1) * [1, 2], {}, 1),
    "three rows": (lambda: one_factor(3, 2), {}, 0),
    "no correlation at all": (lambda: DESIGN, {}, 0),
    "mixed": (lambda: with_categories(one_factor(200, 8), 1), {"categorical": 1}, 1),
    "all categorical": (lambda: with_categories(one_factor(200, 3), 3), {"categorical": 3}, None),
    "more levels than rows": (lambda: np.arange(36).reshape(12, 3) % [7, 11, 5], {"categorical": 3}, 0),
    "missing": (lambda: one_factor(100, 8, 0.1), {}, 1),
    "imputed": (lambda: one_factor(100, 8, 0.1), {"missing": "iterative"}, 1),
    "wildly unscaled": (lambda: one_factor(100, 8) * np.geomspace(1e25, 1e-25, 8), {"scale": "none"}, None),
    "log-ratios": (lambda: np.exp(one_factor(100, 8)), {"transform": "clr"}, 1),
    "Pareto": (lambda: one_factor(100, 8) * np.geomspace(1e8, 1e-8, 8), {"scale": "pareto"}, None),
    "two levels and a number": (
        lambda: DESIGN[:, :2] * [0.3, 1],
        {"categorical": 1},
        0,
    ),
    "two equal categories": (lambda: np.arange(120).reshape(60, 2) // 2 % 4, {"categorical": 2}, 3),
    "four rows, ten times each": (lambda: np.tile(one_factor(4, 6), (10, 1)), {}, None),
    "mostly missing": (lambda: one_factor(8, 300, 0.6), {"max_missing": 1}, None),
    "truncated": (lambda: one_factor(100, 20), {}, 1),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_stage(name):
    make, options, clear = TABLES[name]
    preparation, fit, test = permuted(make(), **options)
    prepared = preparation.prepared
    if name == "truncated":
        fit = replace(fit, eigenvalues=fit.eigenvalues[:4], weights=fit.weights[:, :4], truncated=True)

    tiers = find_tiers(preparation, fit, test, seed=0)
    assert np.isfinite(tiers.sequential_p_values).all()
    assert clear is None or tiers.counts(0.05)[0] == clear
    for index in adequacy(prepared, fit, test, seed=0).indices:
        assert "None" not in index.reading
        assert index.reading.startswith("Undefined: ") if index.value is None else index.value >= 0
    rules = apply_rules(prepared, fit, seed=0)
    for rule, count in rules.counts.items():
        assert rules.undefined[rule] if count is None else 0 <= count <= len(fit.eigenvalues)
    intervals = bootstrap(prepared, fit, seed=0)
    assert np.all(intervals.loadings_low <= intervals.loadings_high)
    assert np.all(intervals.explained_low <= intervals.explained_high)
    for kept in (0, 1, len(fit.eigenvalues)):
        found = measures(prepared, Components(fit), kept, by_source=True)
        assert np.all(found.communalities <= 1 + 1e-6)
        tests = variable_tests(prepared, fit, kept, Design.of_independent(len(prepared.rows)))
        assert tests.note
        assert (tests.version == "undefined") == np.isnan(tests.q_values).all()
        assert ("Too few cells" in tests.note) == (0 < np.isnan(tests.q_values).mean() < 1)
