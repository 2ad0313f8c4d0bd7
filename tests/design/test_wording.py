"""The verdict and the methods say which null was used."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.designs import ORDINARY
from benchmarks.measuring import analysed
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


def paired(effect):
    """Six donors that differ greatly, from two sites, each with and without a treatment."""
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(0, 3, (6, 600)), 2, axis=0) + rng.normal(size=(12, 600))
    values += np.outer([0, 1] * 6, rng.normal(0, effect, 600))
    described = {"donor": np.repeat(list("ABCDEF"), 2), "site": np.repeat(["north", "south"], 6)}
    return pd.DataFrame(values).add_prefix("gene").assign(**described)


@pytest.mark.parametrize(("remove", "component"), [((), "PC6"), (("site",), "PC5")])
def test_a_treatment_behind_the_subjects_is_not_called_nothing(remove, component):
    options = {"subject": "donor", "scale": "none", "top": 300, "permutations": 199, "remove": remove}
    said = verdict(analysed(paired(1.5), **options))
    assert said.startswith("The first component does not stand out")
    assert f"But {component} does: the differences between subjects may hide a pattern" in said
    assert "nothing for PCA to find" not in said
    assert "There is nothing for PCA to find here." in verdict(analysed(paired(0), **options))


@pytest.mark.parametrize(("effect", "found"), [(1.5, "1 component stands out"), (0, "No component")])
def test_the_treatment_of_a_few_pairs_is_found_once_the_subjects_are_removed(effect, found):
    analysis = analysed(
        paired(effect)[:8].drop(columns="site"), subject="donor", remove=("donor",), permutations=199
    )
    assert verdict(analysis).startswith(found)


def test_a_drifting_factor_is_reported_in_the_changes():
    analysis = analysis_of("drifting levels", strength=ORDINARY)
    assert verdict(analysis).startswith("No component stands out")
    assert "But the changes from row to row do share one." in verdict(analysis)
