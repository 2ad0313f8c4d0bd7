"""k-means and Ward's clustering of the kept scores."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

import numpy as np
from threadpoolctl import threadpool_limits

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.design import Design
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.observations.grouping import Categorical
from pcascope.analysis.observations.selection import Contrast, group_contrasts
from pcascope.analysis.observations.separation import are_separate, blurred, kmeans
from pcascope.analysis.pca import Fit
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.blocks import sample_rows
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.removed import level_means

Method = Literal["kmeans", "ward"]

FITTED_ROWS = {"kmeans": 10_000, "ward": 3_000}
SILHOUETTE_ROWS = 2_000
MOST_TRIED = 10
LEAVES = 60
MOST_TESTED = 3  # of the numbers tried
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
    cut: float | None  # a height that gives the clusters, if there are any


@dataclass(frozen=True)
class Clusters:
    """Where there are none, all rows form one."""

    method: Method
    labels: Indices  # of every row, from 0 for the largest cluster
    separate: bool  # whether they passed the test, which a number chosen by hand need not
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
    design: Design,
    *,
    method: Method = "kmeans",
    count: int | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Clusters:
    """Cluster into `count` groups, or as many as the silhouette favours, if these are separate."""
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
    tested = blurred(scores, prepared.matrix, fit.weights[:, : scores.shape[1]], seed)
    # OpenMP's threads spin while they wait for each other: on a busy machine, that takes minutes.
    with _one_openmp_thread():
        partitions = (
            _kmeans(sample, tried, seed, progress) if tree is None else [_cut(tree, each) for each in tried]
        )
        silhouettes = _silhouettes(sample, partitions, seed)
        for at in [tried.index(count)] if count else _candidates(silhouettes):
            labels = _of_all_rows(scores, rows, partitions[at])
            if separate := are_separate(tested, labels, design, seed):
                break
    if not (separate or count):
        labels = np.zeros(len(scores), np.intp)

    labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    sizes, notices = np.bincount(labels), []
    if len(rows) < len(scores) and len(sizes) > 1:
        notices.append(
            Notice(f"Clusters were found in {len(rows):,} random rows; the others joined the nearest.")
        )
    return Clusters(
        method,
        labels,
        separate,
        sizes,
        np.array(tried),
        silhouettes,
        group_contrasts(prepared.matrix, labels, len(sizes), 10),
        None if tree is None else _dendrogram(tree, rows, labels, len(sizes)),
        tuple(notices),
    )


def cross_table(clusters: Clusters, groups: Categorical) -> CrossTable:
    """Clusters against known groups, over the rows that have a group."""
    from sklearn.metrics import adjusted_rand_score

    known = groups.codes >= 0
    used, codes = np.unique(groups.codes[known], return_inverse=True)
    counts = np.bincount(clusters.labels[known] * len(used) + codes, minlength=clusters.count * len(used))
    agreement = float(adjusted_rand_score(codes, clusters.labels[known])) if len(used) else 0.0
    return CrossTable(tuple(groups.levels[at] for at in used), counts.reshape(clusters.count, -1), agreement)


def _one_openmp_thread() -> AbstractContextManager[object]:
    import sklearn.cluster  # noqa: F401  (the limit reaches only what is loaded)

    limit: AbstractContextManager[object] = threadpool_limits(1, "openmp")
    return limit


def _kmeans(points: Matrix, counts: list[int], seed: int, progress: Progress) -> list[Indices]:
    starts, partitions = (10 if points.size < 20_000 else 3), []
    for done, count in enumerate(counts):
        progress(done / len(counts))
        partitions.append(kmeans(points, count, starts, seed)[0])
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


def _candidates(silhouettes: Vector) -> list[int]:
    """The favoured number, and in case its clusters are not separate, the best of the others.

    Two is always tried: where many rows have equal scores, the silhouette rises with the number.
    """
    best = [*dict.fromkeys([_favoured(silhouettes), *np.argsort(-silhouettes).tolist()])][:MOST_TESTED]
    return [*dict.fromkeys([*best, 0])]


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


def _of_all_rows(scores: Matrix, rows: Indices, labels: Indices) -> Indices:
    """From the labels of some rows. The others join the nearest centre."""
    from scipy.cluster.vq import vq

    nearest = vq(scores, level_means(scores[rows], labels))[0].astype(np.intp)
    nearest[rows] = labels
    return np.asarray(nearest)


def _dendrogram(tree: Matrix, rows: Indices, labels: Indices, count: int) -> Dendrogram:
    from scipy.cluster.hierarchy import dendrogram, to_tree

    n, nodes = len(rows), to_tree(tree, rd=True)[1]
    # Each link's "colour" is the number of its node.
    drawn = dendrogram(tree, LEAVES, "lastp", no_plot=True, link_color_func=str)
    links = [nodes[int(at)] for at in drawn["color_list"]]
    leaves = [nodes[at] for at in np.array(drawn["leaves"])]
    return Dendrogram(
        x=(np.array(drawn["icoord"]) - 5) / 10,  # SciPy puts leaf i at 5 + 10 i
        heights=np.array(drawn["dcoord"]),
        link_clusters=np.array(
            [labels[rows[link.pre_order()[0]]] if link.id < 2 * n - count else -1 for link in links]
        ),
        leaf_sizes=np.array([leaf.count for leaf in leaves]),
        leaf_rows=rows[[leaf.pre_order()[0] for leaf in leaves]],
        cut=float(tree[n - count - 1 : n - count + 1, 2].mean()) if count > 1 else None,
    )
