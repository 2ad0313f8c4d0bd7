from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from benchmarks.planted import noise, spiked
from pcascope.analysis.options.inference import Rule
from pcascope.analysis.pca import Fit
from pcascope.analysis.retention import RULE_NAMES, apply_rules, disagreement
from tests.retention.pipeline import fitted, with_categories


def test_every_rule_has_a_name():
    assert tuple(RULE_NAMES) == get_args(Rule)


@pytest.mark.parametrize("scale", ["unit", "none"])
def test_map_matches_psych(scale):
    rules = apply_rules(*fitted(load_wine().data, scale=scale), seed=0)
    expected = [0.06585567281, 0.05265493920, 0.05133267582, 0.05618784235, 0.07407039526]  # reference.R
    assert rules.map_curve[1:6] == pytest.approx(expected)
    assert rules.counts["map"] == 3


def test_rules_on_a_spectrum_worked_by_hand():
    prepared, _ = fitted(noise(np.random.default_rng(0), 101, 5), scale="none")
    rules = apply_rules(prepared, Fit(np.array([10, 5.5, 1.5, 1.5, 1.5]), np.eye(5), np.full(5, 4.0)), seed=0)
    # The shares are 0.5, 0.275, 0.075, ...; the stick's are 0.457, 0.257, 0.157, ...; exp(entropy) is 3.6.
    expected = {"kaiser": 2, "elbow": 2, "broken_stick": 2, "bartlett": 2, "information": 4}
    assert {rule: rules.counts[rule] for rule in expected} == expected
    # After one: (99 − 38/24)(4 ln 2.5 − ln 5.5 − 3 ln 1.5) = 72.480 on 9 degrees of freedom.
    assert rules.bartlett_p_values[1] == pytest.approx(4.95e-12, rel=0.02, abs=0)
    assert rules.count("bartlett", 1e-13) == 1


@pytest.mark.parametrize(("p", "categorical"), [(5, 0), (12, 0), (5, 2)])
def test_cross_validation_equals_hiding_each_column(p, categorical):
    cells = spiked(np.random.default_rng(0), 7, p, [20]).cells
    cells[:, p - categorical :] = np.array([[0, 0, 1, 1, 2, 2, 0], [0, 1, 0, 1, 1, 0, 1]]).T[:, :categorical]
    prepared, fit = fitted(cells, categorical)
    errors = np.zeros(3)
    for held in range(7):
        others = np.delete(prepared.matrix, held, axis=0)
        row = prepared.matrix[held] - others.mean(axis=0)
        axes = np.linalg.svd(others - others.mean(axis=0))[2].T
        for count, source in np.ndindex(3, p):
            hidden = prepared.source_of == source
            scores = np.linalg.lstsq(axes[~hidden, :count], row[~hidden])[0]
            errors[count] += np.sum((row[hidden] - axes[hidden, :count] @ scores) ** 2)
    assert apply_rules(prepared, fit, seed=0).cross_validation_curve[:3] == pytest.approx(errors / errors[0])


@pytest.mark.parametrize(("n", "p"), [(2000, 20), (40, 300)])
def test_cross_validation_stops_at_the_planted_number(n, p):
    cells = spiked(np.random.default_rng(0), n, p, [90, 60, 40]).cells
    assert apply_rules(*fitted(cells), seed=0).counts["cross_validation"] == 3


def test_both_curves_go_on_until_they_are_well_past_their_lowest_point():
    rng = np.random.default_rng(0)
    few, many = (apply_rules(*fitted(spiked(rng, 600, 130, [80] * k).cells), seed=0) for k in (3, 45))
    assert [few.counts["cross_validation"], few.counts["map"], len(few.cross_validation_curve)] == [3, 3, 41]
    assert [many.counts["cross_validation"], many.counts["map"]] == [45, 45]


def test_undefined_rules_say_why():
    cells = spiked(np.random.default_rng(0), 200, 12, [60, 40, 30]).cells
    prepared, fit = fitted(cells)
    leading = replace(fit, eigenvalues=fit.eigenvalues[:2], weights=fit.weights[:, :2], truncated=True)
    for stages, expected in [
        ((prepared, fit), set()),
        (fitted(cells[:8]), {"bartlett"}),
        (fitted(cells[:, :2]), {"elbow"}),
        (fitted(with_categories(cells, 2), 2), {"map"}),
        (
            (prepared, leading),
            set(RULE_NAMES) - {"clear", "weaker", "permutation", "variance", "bootstrap_kaiser"},
        ),
    ]:
        rules = apply_rules(*stages, seed=0)
        assert (
            {rule for rule, count in rules.counts.items() if count is None}
            == set(rules.undefined)
            == expected
        )


@pytest.mark.parametrize(
    ("counts", "n", "expected"),
    [
        ({"clear": 2, "kaiser": 2, "map": None}, 150, "Every rule keeps 2 components."),
        ({"clear": 0, "kaiser": 2}, 150, "nothing stands out"),
        ({"clear": 1, "weaker": 2}, 150, "73% of the variance lies in 1 component"),
        ({"clear": 1, "kaiser": 2}, 3, "more variables than observations"),
        ({"clear": 1, "permutation": 3}, 150, "noisy rows"),
        ({"clear": 2, "variance": 3}, 150, "4% of the variance is noise"),
    ],
)
def test_disagreement_names_the_cause(counts, n, expected):
    assert expected in disagreement(counts, fitted(load_iris().data)[1], n)


@pytest.mark.parametrize("scale", ["unit", "none"])
def test_map_of_a_wide_table_follows_its_definition(scale):
    rng = np.random.default_rng(0)
    values = (noise(rng, 30, 200) + rng.normal(size=(30, 2)) @ rng.normal(size=(2, 200))) * rng.uniform(
        1, 9, 200
    )
    r = np.corrcoef(values.T)
    sizes, axes = np.linalg.eigh(r)
    expected = []
    for count in range(5):
        loadings = (axes * np.sqrt(sizes.clip(0)))[:, 200 - count :]
        left = r - loadings @ loadings.T
        partial = left / np.sqrt(np.outer(np.diag(left), np.diag(left)))
        expected.append(np.mean(partial[~np.eye(200, dtype=bool)] ** 2))
    rules = apply_rules(*fitted(values, scale=scale), seed=0)
    assert rules.map_curve[:5] == pytest.approx(expected, rel=1e-5)
    assert rules.counts["map"] == 2
