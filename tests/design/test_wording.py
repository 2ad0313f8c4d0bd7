"""The verdict and the methods say which null was used."""

import pytest

from benchmarks.designs import ORDINARY
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.testing import TEST, TIERS
from pcascope.components.sentences import allowance, sentences
from pcascope.exports.methods import testing
from tests.design.test_nulls import analysis_of


def verdict(analysis):
    allowed = allowance(analysis.get(PREPARATION).prepared, analysis.get(DESIGN))
    return sentences(analysis.get(FIT), analysis.get(TEST), analysis.get(TIERS), 0.05, 0.8, allowed)


@pytest.mark.parametrize(
    ("name", "allowed", "method"),
    [
        ("repeated visits", "4 rows per patient", "contrasts between and within subjects"),
        ("several series", "a series per place in order of date", "(after Ebisuzaki 1997"),
        ("percentages", "the fixed total", "log-ratios (Aitchison 1982)"),
        ("smoothing", "the spectra's treatment", "underwent the treatment of the spectra"),
    ],
)
def test_the_null_is_named(name, allowed, method):
    analysis = analysis_of(name, strength=ORDINARY)
    assert f"from shuffled data (p ≤ 0.05), allowing for {allowed}." in verdict(analysis)
    assert method in " ".join(testing.sentences(analysis))


def test_a_drifting_factor_is_reported_in_the_changes():
    analysis = analysis_of("drifting levels", strength=ORDINARY)
    assert verdict(analysis).startswith("No component stands out")
    assert "But the changes from row to row do share one." in verdict(analysis)
