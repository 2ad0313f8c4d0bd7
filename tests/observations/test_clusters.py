import numpy as np
import pytest
from scipy.cluster import hierarchy
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score, silhouette_score

from pcascope.analysis.design import Design
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations.clusters import cross_table, find_clusters
from pcascope.analysis.observations.grouping import Categorical
from tests.preparing.tables import factor_data, fitted, notice_about, table_of

both_methods = pytest.mark.parametrize("method", ["kmeans", "ward"])


def clustered(values, kept, **settings):
    preparation, fit = fitted(table_of(values))
    found = find_clusters(preparation.prepared, fit, kept, Design.of_independent(len(values)), **settings)
    return found, fit.scores(preparation.prepared.matrix, kept)


@both_methods
def test_three_digits_are_recovered(method):
    values, digits = load_digits(n_class=3, return_X_y=True)
    clusters, scores = clustered(values, 11, method=method)  # the clear components
    crossed = cross_table(clusters, Categorical("digit", digits, ("0", "1", "2", "absent")))
    assert crossed.counts.shape == (3, 3)
    assert crossed.counts.max(axis=1).sum() > 0.9 * len(digits)
    assert crossed.agreement == pytest.approx(adjusted_rand_score(digits, clusters.labels))
    assert clusters.silhouettes[1] == pytest.approx(silhouette_score(scores, clusters.labels))


@both_methods
def test_a_large_table_is_clustered_through_a_declared_sample(method):
    rng = np.random.default_rng(0)
    truth = rng.choice(4, 12_000, p=[0.4, 0.3, 0.2, 0.1])
    clusters, _ = clustered(12 * np.eye(4)[truth] + rng.normal(size=(12_000, 4)), 3, method=method)
    assert (clusters.labels == truth).all()
    assert [each.variables[0] for each in clusters.defining] == [0, 1, 2, 3]
    assert notice_about(clusters, "random rows")


@pytest.mark.parametrize("n", [20, 200])
def test_ward_and_its_dendrogram_match_scipy(n):
    clusters, scores = clustered(factor_data(n), 3, method="ward", count=12)
    tree, drawn = hierarchy.ward(scores), clusters.dendrogram
    expected = hierarchy.dendrogram(tree, p=60, truncate_mode="lastp", no_plot=True)
    assert adjusted_rand_score(hierarchy.fcluster(tree, drawn.cut, "distance"), clusters.labels) == 1
    assert drawn.x * 10 + 5 == pytest.approx(np.array(expected["icoord"]))
    assert drawn.heights == pytest.approx(np.array(expected["dcoord"]))
    assert np.bincount(clusters.labels[drawn.leaf_rows], drawn.leaf_sizes).tolist() == clusters.sizes.tolist()
    assert np.count_nonzero(drawn.link_clusters < 0) == 11


@pytest.mark.filterwarnings("error")
@both_methods
def test_few_distinct_rows(method):
    assert clustered(factor_data(3), 1, method=method)[0].sizes.tolist() == [3]
    repeated = np.tile(factor_data(3), (10, 1))
    assert clustered(repeated, 2, method=method)[0].sizes.tolist() == [10, 10, 10]
    with pytest.raises(InputError, match="to form 4 clusters"):
        clustered(repeated, 2, method=method, count=4)


def test_wine_has_three():
    values, cultivars = load_wine(return_X_y=True)
    clusters, _ = clustered(values, 3)
    assert (clusters.count, clusters.separate) == (3, True)
    assert adjusted_rand_score(cultivars, clusters.labels) > 0.85


@pytest.mark.parametrize("draw", ["normal", "lognormal", "random"])
def test_one_cloud_has_none_unless_a_number_is_asked_for(draw):
    values = getattr(np.random.default_rng(0), draw)(size=(300, 4))
    assert clustered(values, 2)[0].sizes.tolist() == [300]
    forced, _ = clustered(values, 2, count=3)
    assert (forced.count, forced.separate) == (3, False)


def test_yes_or_no_answers_form_clusters_only_if_they_go_together():
    rng = np.random.default_rng(0)
    assert [clustered(rng.integers(2, size=(200, 3)) * 1.0, 1)[0].count for _ in range(4)] == [1] * 4
    kinds = rng.integers(2, size=(200, 1))
    assert clustered((rng.random((200, 12)) < 0.1 + 0.8 * kinds) * 1.0, 1)[0].count == 2


def test_a_subjects_rows_are_no_cluster():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(6), 20)
    preparation, fit = fitted(table_of(rng.normal(size=(6, 4))[who] + 0.05 * rng.normal(size=(120, 4))))
    designs = Design.of_independent(120), Design.of("repeated", preparation.prepared.matrix, who)
    assert [find_clusters(preparation.prepared, fit, 3, each).count for each in designs] == [6, 1]
