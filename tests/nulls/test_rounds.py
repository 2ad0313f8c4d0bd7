import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import datasets

from benchmarks import tables
from pcascope.analysis import parallel
from pcascope.analysis.nulls import Rounds, permutation_test, rounds, standardised
from pcascope.analysis.nulls.summary import summarise
from pcascope.analysis.pca import fit_pca


def run(prepared, permutations=999, **options):
    return permutation_test(prepared, fit_pca(prepared.matrix), permutations=permutations, seed=0, **options)


@pytest.mark.parametrize(("name", "count"), [("iris", 1), ("wine", 3), ("breast_cancer", 5)])
def test_known_counts(name, count):
    test = run(tables.prepared(getattr(datasets, f"load_{name}")().data))
    assert test.count(0.05) == count
    assert test.p_values[0] == 1 / 1000


@pytest.mark.parametrize("shape", [(50, 6), (1_600, 5), (8, 1_700)])
@pytest.mark.parametrize("kind", ["clean", "missing", "categorical", "log-ratio"])
def test_one_seed_gives_one_result_for_any_threads_and_any_split(shape, kind, monkeypatch):
    rng = np.random.default_rng(0)
    prepared = tables.variant(rng, shape, kind, tables.noise(rng, shape))
    prepared.matrix.flags.writeable = False
    fit = fit_pca(prepared.matrix)
    plan = Rounds(prepared, fit.eigenvalues, 230, 7).sizes
    assert sum(plan) == 230
    assert plan[0] <= 100

    def drawn(indices, cores, seed=7):
        monkeypatch.setattr(parallel, "usable_cores", lambda: cores)
        return list(Rounds(prepared, fit.eigenvalues, 230, seed).draw(indices))

    together = drawn(range(len(plan)), 5)
    assert [draws.shape for draws in together] == [(size, len(fit.eigenvalues)) for size in plan]
    for index in reversed(range(len(plan))):
        np.testing.assert_array_equal(drawn([index], 1)[0], together[index])
    assert not np.array_equal(drawn([0], 1, seed=8)[0], together[0])
    assert not np.array_equal(together[0], together[1])


@pytest.mark.parametrize("scale", ["unit", "none"])
@pytest.mark.parametrize("n", [40, 3_000])
def test_draws_that_tie_with_the_table_count_against_it(n, scale):
    values = np.zeros((n, 2))
    values[0, 0] = values[1, 1] = 0.7  # every shuffle gives this table again, or a stronger one
    assert run(tables.prepared(values, scale=scale), 199).p_values[0] == 1


def test_ties_count_when_most_draws_are_empty():
    prepared = tables.prepared(np.array([[0.3, 1.0], [2.0, 0.1]]), row_centred=True)
    fit = fit_pca(prepared.matrix)
    draws = np.array([[0], [0], [1.9999998]], np.float32)
    assert summarise(fit.eigenvalues, draws).p_values[0] == 0.5


def summary_of(reached, total=999):
    """The test in which this many draws reach each eigenvalue."""
    eigenvalues = np.arange(len(reached), 0, -1.0)
    draws = eigenvalues + np.where(np.arange(total)[:, None] < reached, 0.1, -0.1)
    return summarise(eigenvalues, draws)


def test_p_values_and_their_intervals():
    test = summary_of([0, 49, 999])
    np.testing.assert_allclose(test.p_values, [0.001, 0.05, 1])
    intervals = [binomtest(reached, 999).proportion_ci() for reached in (0, 49, 999)]
    np.testing.assert_allclose(np.column_stack([test.p_low, test.p_high]), intervals, atol=1e-9)
    np.testing.assert_allclose(np.array(list(vars(test.band).values()))[:, 1], [1.9, 1.9, 1.9, 2.1])


@pytest.mark.parametrize(
    ("reached", "count", "borderline"),
    [
        ([500, 0], 0, []),
        ([0, 0], 2, []),
        ([0, 49, 500], 2, [1]),
        ([0, 50, 0, 45, 500], 1, [1, 3]),
        ([0, 500, 50], 1, []),
    ],
)
def test_count_stops_at_the_first_failure_and_borderline_could_change_it(reached, count, borderline):
    test = summary_of(reached)
    assert test.count(0.05) == count
    assert test.borderline(0.05).tolist() == borderline


def test_kept_draws_are_bounded_without_cutting_the_count_short(monkeypatch):
    prepared = tables.prepared(tables.structured(np.random.default_rng(0), (300, 60), components=6))
    full = run(prepared, 99)
    monkeypatch.setattr(rounds, "KEPT_EIGENVALUES", 300)
    bounded = run(prepared, 99)
    assert bounded.draws.shape == (99, 22)
    assert bounded.count(0.05) == full.count(0.05) == 6
    np.testing.assert_array_equal(bounded.p_values, [*full.p_values[:22], *[1] * 38])


def test_progress_rises_to_one_and_can_cancel():
    prepared, seen = tables.prepared(datasets.load_iris().data), []
    run(prepared, progress=seen.append)
    assert seen == sorted(seen)
    assert seen[-1] == 1

    def cancel(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(prepared, 999_999, progress=cancel)


def test_a_large_noisy_variable_blinds_the_test_but_not_the_standardised_one():
    values = datasets.load_wine().data
    noisy = np.column_stack([values, np.random.default_rng(0).normal(0, 1e9, len(values))])
    unscaled, unit = tables.prepared(noisy, scale="none"), tables.prepared(noisy)
    assert run(unscaled).count(0.05) == 0
    np.testing.assert_allclose(standardised(unscaled).matrix, unit.matrix, atol=1e-12)
    np.testing.assert_allclose(standardised(unscaled).divisors, unit.divisors)
    assert run(standardised(unscaled)).count(0.05) == 3
    assert standardised(unit) is None
    assert standardised(tables.prepared(unit.matrix * np.linspace(1, 2, 14), scale="none")) is None
