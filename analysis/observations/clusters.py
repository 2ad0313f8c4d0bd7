"""k-means and Ward's clustering of the kept scores."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.observations.grouping import Categorical
from pcascope.analysis.observations.selection import Contrast, group_contrasts
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import sample_rows
from pcascope.analysis.progress import Progress, unwatched

Method = Literal["kmeans", "ward"]

FITTED_ROWS = {"kmeans": 10_000, "ward": 3_000}
SILHOUETTE_ROWS = 2_000
MOST_TRIED = 10
LEAVES = 60
WEAK_SILHOUETTE = 0.25
# Ratios of 1 − silhouette to its lowest value.
PEAK, PLATEAU = 1.02, 1.12


@dataclass(frozen=True)
class Dendrogram:
    """The top of Ward's tree. Leaf i stands at x = i, and a link is a path through four points."""

    x: Matrix  # links × 4
    heights: Matrix  # links × 4
    link_clusters: Indices  # the cluster that a link lies within; -1 above the cut
    leaf_sizes: Indices
    leaf_rows: Indices  # one row of each leaf: the row, where its size is 1
    cut: float  # a height that gives the chosen clusters


@dataclass(frozen=True)
class Clusters:
    method: Method
    labels: Indices  # of every row, from 0 for the largest cluster
    sizes: Indices
    tried: Indices  # numbers of clusters
    silhouettes: Vector  # the mean silhouette of each
    defining: tuple[Contrast, ...]  # of each cluster
    dendrogram: Dendrogram | None  # for Ward's method
    notices: tuple[Notice, ...]

    @property
    def count(self) -> int:
        return len(self.sizes)


@dataclass(frozen=True)
class CrossTable:
    levels: tuple[str, ...]  # those that the rows have
    counts: Indices  # clusters × levels
    agreement: float  # the adjusted Rand index: 0 by chance, 1 when they are the same


def find_clusters(
    prepared: Prepared,
    fit: Fit,
    kept: int,
    *,
    method: Method = "kmeans",
    count: int | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Clusters:
    """Cluster into `count` groups, or as many as the silhouette favours."""
    scores = fit.scores(prepared.matrix, kept)
    rows = sample_rows(len(scores), FITTED_ROWS[method], seed)
    sample = scores[rows]
    # Equal rows can get scores that differ in the last digit.
    most = min(len(rows) - 1, len(np.unique(np.round(sample / np.sqrt(fit.eigenvalues[0]), 9), axis=0)))
    if most < (count or 2):
        raise InputError(
            f"These rows are too few or too alike to form {count or 2} clusters.",
            *([Remedy("Choose the number automatically", {"clusters": None})] if count else []),
        )
    tried = sorted({*range(2, min(MOST_TRIED, most) + 1), count or 2})
    tree = _ward(sample) if method == "ward" else None
    partitions = (
        _kmeans(sample, tried, seed, progress) if tree is None else [_cut(tree, each) for each in tried]
    )
    silhouettes = _silhouettes(sample, partitions, seed)
    best = tried.index(count) if count else _favoured(silhouettes)

    labels, notices = partitions[best], []
    if len(rows) < len(scores):
        labels = _nearest_centre(scores, sample, labels)
        labels[rows] = partitions[best]
        notices.append(
            Notice(f"Clusters were found in {len(rows):,} random rows; the others joined the nearest.")
        )
    if silhouettes[best] < WEAK_SILHOUETTE:
        notices.append(
            Notice(f"With a silhouette of {silhouettes[best]:.2f}, these clusters are hardly separate.")
        )
    labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    sizes = np.bincount(labels)
    defining = group_contrasts(prepared.matrix, labels, len(sizes), 10)
    dendrogram = None if tree is None else _dendrogram(tree, rows, labels, len(sizes))
    return Clusters(method, labels, sizes, np.array(tried), silhouettes, defining, dendrogram, tuple(notices))


def cross_table(clusters: Clusters, groups: Categorical) -> CrossTable:
    """Clusters against known groups, over the rows that have a group."""
    from sklearn.metrics import adjusted_rand_score

    known = groups.codes >= 0
    used, codes = np.unique(groups.codes[known], return_inverse=True)
    counts = np.bincount(clusters.labels[known] * len(used) + codes, minlength=clusters.count * len(used))
    agreement = float(adjusted_rand_score(codes, clusters.labels[known])) if len(used) else 0.0
    return CrossTable(tuple(groups.levels[at] for at in used), counts.reshape(clusters.count, -1), agreement)


def _kmeans(points: Matrix, counts: list[int], seed: int, progress: Progress) -> list[Indices]:
    from sklearn.cluster import KMeans

    starts, partitions = (10 if points.size < 20_000 else 3), []
    # OpenMP's threads spin while they wait for each other: on a busy machine, that takes minutes.
    with threadpool_limits(1, "openmp"):
        for done, count in enumerate(counts):
            progress(done / len(counts))
            labels = KMeans(count, n_init=starts, random_state=seed).fit_predict(points)
            partitions.append(labels.astype(np.intp))
    return partitions


def _ward(points: Matrix) -> Matrix:
    from scipy.cluster.hierarchy import ward

    return np.asarray(ward(points))


def _cut(tree: Matrix, count: int) -> Indices:
    """By the order of the merges. Cutting by height would give too few clusters where heights are tied."""
    from scipy.cluster.hierarchy import fcluster

    merges = np.arange(len(tree), dtype=float)
    return np.asarray(fcluster(tree, count, "maxclust_monocrit", monocrit=merges) - 1, dtype=np.intp)


def _silhouettes(points: Matrix, partitions: list[Indices], seed: int) -> Vector:
    from sklearn.metrics import pairwise_distances, silhouette_score

    rows = sample_rows(len(points), SILHOUETTE_ROWS, seed)
    distances = pairwise_distances(points[rows])
    means = [
        silhouette_score(distances, labels[rows], metric="precomputed") if np.ptp(labels[rows]) else 0
        for labels in partitions
    ]
    return np.array(means, dtype=float)


def _favoured(silhouettes: Vector) -> int:
    """The best silhouette where it is a peak. On a plateau, the step that climbs onto it.

    Along a plateau, further clusters only split off subtypes or single rows, and the best is down to luck.
    """
    overlap = 1 - silhouettes
    best = int(overlap.argmin())
    beside = [overlap[at] for at in (best - 1, best + 1) if 0 <= at < len(overlap)]
    if best == 0 or min(beside) > PEAK * overlap[best]:
        return best
    record = np.maximum.accumulate(silhouettes)
    gains = np.diff(record, prepend=record[0])
    return int(np.argmax(np.where(overlap <= PLATEAU * overlap[best], gains, -1)))


def _nearest_centre(points: Matrix, sample: Matrix, labels: Indices) -> Indices:
    from scipy.cluster.vq import vq

    centres = np.array([sample[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    return np.asarray(vq(points, centres)[0], dtype=np.intp)


def _dendrogram(tree: Matrix, rows: Indices, labels: Indices, count: int) -> Dendrogram:
    from scipy.cluster.hierarchy import dendrogram, to_tree

    n, nodes = len(rows), to_tree(tree, rd=True)[1]
    # Each link's "colour" is the number of its node.
    drawn = dendrogram(tree, LEAVES, "lastp", no_plot=True, link_color_func=str)
    links, leaves = [nodes[int(at)] for at in drawn["color_list"]], [nodes[at] for at in drawn["leaves"]]
    return Dendrogram(
        x=(np.array(drawn["icoord"]) - 5) / 10,  # SciPy puts leaf i at 5 + 10 i
        heights=np.array(drawn["dcoord"]),
        link_clusters=np.array(
            [labels[rows[link.pre_order()[0]]] if link.id < 2 * n - count else -1 for link in links]
        ),
        leaf_sizes=np.array([leaf.count for leaf in leaves]),
        leaf_rows=rows[[leaf.pre_order()[0] for leaf in leaves]],
        cut=float(tree[n - count - 1 : n - count + 1, 2].mean()),
    )
