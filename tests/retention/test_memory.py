"""No stage holds whole copies of the matrix. Only arrays are counted, so the figures do not vary."""

import tracemalloc

import numpy as np
import pytest

from benchmarks.planted import spiked
from pcascope.analysis.design import Design
from pcascope.analysis.retention import adequacy, apply_rules, find_tiers
from pcascope.analysis.variables import variable_tests
from tests.retention.pipeline import permuted

STAGES = {
    "tiers": (1.7, lambda preparation, fit, test: find_tiers(preparation, fit, test, seed=0)),
    "indices": (0.9, lambda preparation, fit, test: adequacy(preparation.prepared, fit, test, seed=0)),
    "rules": (0.9, lambda preparation, fit, _: apply_rules(preparation.prepared, fit, seed=0)),
    "variables": (
        0.6,
        lambda preparation, fit, _: variable_tests(
            preparation.prepared, fit, 2, Design.of_independent(len(preparation.prepared.rows))
        ),
    ),
}


@pytest.mark.parametrize("shape", [(30_000, 40), (100, 12_000)])
def test_working_memory_is_a_share_of_the_matrix(shape):
    rng = np.random.default_rng(0)
    small, large = (permuted(spiked(rng, *size, [60, 40]).cells) for size in ((50, 8), shape))
    for name, (most, run) in STAGES.items():
        run(*small)  # imports whatever it needs
        tracemalloc.start()
        run(*large)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < most * large[0].prepared.matrix.nbytes, name
