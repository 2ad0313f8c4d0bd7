from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from benchmarks.planted import groups, noise, questionnaire, spiked
from pcascope.analysis.retention import bootstrap, find_tiers
from pcascope.analysis.retention.residual_test import _SignFlips
from pcascope.analysis.retention.sequence import run_sequence
from tests.retention.pipeline import permuted, with_categories


def tiers_of(cells, seed=0, **options):
    return find_tiers(*permuted(cells, **options), seed=seed)


def two_factors(seed):
    rng = np.random.default_rng(seed)
    return rng, spiked(rng, 150, 20, [40, 12]).cells


@pytest.mark.parametrize(
    ("load", "expected"), [(load_breast_cancer, (5, 2)), (load_iris, (1, 1)), (load_wine, (3, 0))]
)
def test_known_tables_whatever_the_seed(load, expected):
    stages = permuted(load().data)
    found = [find_tiers(*stages, seed=seed) for seed in range(4)]
    assert {tiers.counts(0.05) for tiers in found} == {expected}


def test_a_dominant_component_does_not_hide_weaker_ones():
    stages = permuted(spiked(np.random.default_rng(0), 150, 20, [100, 6, 6]).cells)
    assert stages[2].count(0.05) == 1
    assert find_tiers(*stages, seed=0).counts(0.05) == (1, 2)


@pytest.mark.parametrize(("n", "p", "categorical"), [(100, 15, 0), (1500, 30, 0), (20, 400, 0), (100, 15, 2)])
def test_unequal_row_noise_fools_shuffling_but_not_the_tiers(n, p, categorical):
    fooled = found = 0
    for seed in range(20):
        cells = noise(np.random.default_rng(seed), n, p, "rows")
        cells = with_categories(cells, categorical) if categorical else cells
        stages = permuted(cells, categorical, permutations=19)
        fooled += stages[2].count(0.05) > 0
        found += sum(find_tiers(*stages, seed=seed).counts(0.05)) > 0
    assert found <= 3
    assert fooled >= 10


def test_a_small_distant_group_is_a_component():
    for seed in range(3):
        cells = groups(np.random.default_rng(seed), 150, 20, [0.6, 0.37, 0.03], 15).cells
        assert sum(tiers_of(cells).counts(0.02)) == 2


@pytest.mark.parametrize(
    ("n", "p", "strengths", "kind"),
    [
        (400, 100, np.geomspace(100, 8, 20), "normal"),
        (80, 1500, np.geomspace(300, 8, 20), "rows"),
        (80, 30, [5000, 400, 40], "normal"),
        (50_000, 10, [600, 200, 150], "skewed"),
    ],
)
def test_planted_components_are_found(n, p, strengths, kind):
    sample = spiked(np.random.default_rng(1), n, p, strengths, kind, 2)
    assert sum(tiers_of(sample.cells).counts(0.02)) == sample.rank


def test_a_faint_component_of_a_long_table_is_clear():
    assert tiers_of(spiked(np.random.default_rng(0), 200_000, 6, [4]).cells).counts(0.05) == (1, 0)


def test_a_table_without_noise_has_its_rank():
    rng = np.random.default_rng(0)
    assert sum(tiers_of(rng.normal(size=(50, 3)) @ rng.normal(size=(3, 12))).counts(0.05)) == 3


def test_counts_grow_with_alpha_and_one_seed_gives_one_result():
    stages = permuted(spiked(np.random.default_rng(3), 60, 12, [30, 4, 2.5, 2]).cells, permutations=999)
    tiers = find_tiers(*stages, seed=5)
    totals = [sum(tiers.counts(alpha)) for alpha in np.geomspace(1e-4, 0.25, 50)]
    assert totals == sorted(totals)
    assert totals[0] == 0
    assert totals[-1] >= 2
    np.testing.assert_array_equal(tiers.sequential_p_values, find_tiers(*stages, seed=5).sequential_p_values)


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda rng, cells: np.column_stack([cells, cells[:, 0] + 0.1 * rng.normal(size=150)]), "x21"),
        (lambda rng, cells: np.column_stack([cells, cells[:, :5].sum(axis=1)]), "x21"),
        (lambda rng, cells: np.vstack([cells, 10 * rng.normal(size=20)]), "151"),
        (lambda rng, cells: np.where(np.outer(np.arange(150) < 50, np.arange(20) < 8), np.nan, cells), "x1"),
    ],
    ids=["duplicate", "total", "wild row", "missing block"],
)
def test_artefacts_are_named_and_add_no_component(spoil, named):
    for seed in range(4):
        stages = permuted(spoil(*two_factors(seed)))
        tiers = find_tiers(*stages, seed=0)
        assert tiers.counts(0.01) == (2, 0)
        assert len(tiers.notices) == 1
        assert any(named in notice.text for notice in (*stages[0].notices, *tiers.notices))


def test_a_total_adds_no_component_when_cells_are_missing():
    for seed in range(4):
        rng, cells = two_factors(seed)
        cells = np.column_stack([cells, cells[:, :5].sum(axis=1)])
        assert tiers_of(np.where(rng.random(cells.shape) < 0.1, np.nan, cells)).counts(0.01) == (2, 0)


def four_factors(seed):
    rng = np.random.default_rng(seed)
    return rng, spiked(rng, 150, 20, [8, 8, 8, 8]).cells


def test_a_row_that_is_wild_in_a_few_cells_adds_no_component():
    named = 0
    for seed in range(5):
        cells = four_factors(seed)[1]
        stages = permuted(np.vstack([cells, 18 * cells.std(axis=0) * (np.arange(20) < 3)]))
        tiers = find_tiers(*stages, seed=0)
        assert sum(tiers.counts(0.05)) == 4
        named += any("151" in notice.text for notice in (*stages[0].notices, *tiers.notices))
    assert named >= 3


def test_a_loose_duplicate_that_adds_a_component_is_named():
    rng, cells = two_factors(0)
    tiers = tiers_of(np.column_stack([cells, rng.normal(size=(150, 1)) + 0.35 * rng.normal(size=(150, 2))]))
    assert sum(tiers.counts(0.05)) == 3
    assert "“x21” with “x22”" in tiers.notices[0].text


def test_copies_of_rows_are_not_evidence_but_coarse_values_may_coincide():
    rng = np.random.default_rng(0)
    stages = permuted(rng.permutation(np.tile(noise(rng, 50, 12), (3, 1))))
    tiers = find_tiers(*stages, seed=0)
    assert stages[2].count(0.05) > 0
    assert tiers.counts(0.05) == (0, 0)
    assert "100 exact copies" in tiers.notices[0].text
    assert not tiers_of(questionnaire(rng, 2000, 1, 6, 0, likert=True).cells).notices


@pytest.mark.parametrize(
    ("n", "levels", "agreement", "copies"), [(2000, 8, 0.6, 1), (400, 4, 1, 1), (40, 4, 1, 1), (400, 4, 1, 2)]
)
def test_categories_that_agree_share_one_component_fewer_than_their_levels(n, levels, agreement, copies):
    counts = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        kind, other = rng.integers(levels, size=(2, n))
        alike = np.where(rng.random(n) < agreement, kind, other)
        cells = np.column_stack([noise(rng, n, 3), kind, *[alike] * copies])
        counts.append(sum(tiers_of(cells, categorical=1 + copies).counts(0.05)))
    assert counts.count(levels - 1) >= 4


@pytest.mark.parametrize(("sizes", "expected"), [([3, 100, 100, 100], 2), ([1, 2, 50, 50], 1), ([2, 100], 0)])
def test_a_rare_level_of_two_columns_hides_no_other_component(sizes, expected):
    kind = np.repeat(np.arange(len(sizes)), sizes)
    assert tiers_of(np.column_stack([kind, kind]), categorical=2).counts(0.05) == (expected, 0)


def test_counts_that_reach_the_end_of_a_truncated_fit_say_so():
    preparation, fit, test = permuted(four_factors(0)[1])
    for computed, cut_short in ((2, True), (15, False)):
        part = replace(
            fit, eigenvalues=fit.eigenvalues[:computed], weights=fit.weights[:, :computed], truncated=True
        )
        tiers = find_tiers(preparation, part, test, seed=0)
        assert any("may be more" in notice.text for notice in tiers.notices) == cut_short
        assert bool(bootstrap(preparation.prepared, part, seed=0).caution) == cut_short


def test_the_quick_null_agrees_with_flipping_every_sign():
    rng = np.random.default_rng(0)
    lines = noise(rng, 1500, 12, "rows").astype(np.float32)
    lines /= np.linalg.norm(lines, axis=0)
    flipped = lines * rng.choice(np.float32([-1, 1]), size=(600, *lines.shape))
    direct = np.linalg.eigvalsh(flipped.mT @ flipped)[:, -1]
    quick = np.concatenate(list(_SignFlips(lines, np.arange(12)).largest_eigenvalues(2000, rng)))
    assert np.mean(direct > np.median(quick)) == pytest.approx(0.5, abs=0.07)
    assert np.mean(direct > np.quantile(quick, 0.95)) == pytest.approx(0.05, abs=0.03)


@pytest.mark.parametrize(
    ("shape", "largest_exact"), [((900, 210), 2000), ((300, 210), 2000), ((300, 210), 100)]
)
def test_the_null_of_a_large_table_agrees_with_flipping_every_sign(shape, largest_exact, monkeypatch):
    monkeypatch.setattr("pcascope.analysis.retention.residual_test.LARGEST_EXACT", largest_exact)
    rng = np.random.default_rng(0)
    lines = noise(rng, *shape, "rows").astype(np.float32)
    lines /= np.linalg.norm(lines, axis=0)
    flipped = lines * rng.choice(np.float32([-1, 1]), size=(80, *shape))
    direct = np.linalg.eigvalsh(flipped.mT @ flipped)[:, -1]
    quick = np.concatenate(list(_SignFlips(lines, np.arange(shape[1])).largest_eigenvalues(80, rng)))
    assert quick.mean() == pytest.approx(direct.mean(), abs=0.5 * float(direct.std()))
    assert quick.std() == pytest.approx(direct.std(), rel=0.35)


def test_the_leading_eigenvalues_of_the_residuals_give_the_same_p_values_as_all(monkeypatch):
    def p_values():
        values = np.asfortranarray(spiked(np.random.default_rng(0), 200, 120, [30, 1.6]).cells, np.float32)
        return run_sequence(
            values,
            np.arange(120),
            row_centred=False,
            at_least=1,
            at_most=50,
            rng=np.random.default_rng(0),
            progress=seen.append,
        ).p_values

    seen = []
    expected = p_values()
    assert len(seen) > 10
    assert seen == sorted(seen)
    assert 0.4 < seen[-1] < 1
    monkeypatch.setattr("pcascope.analysis.retention.residual_test.LARGEST_EXACT", 100)
    assert ((expected > 1e-9) & (expected < 1 - 1e-9)).any()
    np.testing.assert_allclose(p_values(), expected, rtol=0.01, atol=1e-12)
