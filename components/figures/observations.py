"""Metadata against components, outliers and clusters."""

from collections.abc import Sequence

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.observations.associations import Associations
from pcascope.analysis.observations.clusters import Clusters, Dendrogram
from pcascope.analysis.observations.outliers import Contributions, Outliers
from pcascope.analysis.observations.projection import Projection
from pcascope.analysis.observations.sampling import sample_points
from pcascope.analysis.options.inference import MAX_ALPHA
from pcascope.components.figures.marks import (
    equal_units,
    line_trace,
    name_axis,
    threshold_line,
    with_gaps,
    written_map,
)
from pcascope.components.figures.palette import group_colour
from pcascope.components.figures.points import (
    MOST_VECTOR_POINTS,
    PointSet,
    group_outlines,
    legend_of,
    outline_traces,
    point_labels,
    point_traces,
    rings,
)
from pcascope.components.figures.text import literal, literals
from pcascope.components.figures.theme import ACCENT, MUTED, NOISE, TEXT, THRESHOLD
from pcascope.components.figures.variables import named_bars
from pcascope.components.live import Live, Lookup, Rows
from pcascope.components.numbers import starred
from pcascope.components.slots import Figure, Spec

_MOST_COLUMNS, _MOST_COMPONENTS = 20, 10
_MOST_RINGED, _MOST_NAMED = 200, 8


def association_map(found: Associations, titles: Sequence[str], live: Live) -> Figure:
    strongest = np.argsort(-found.explained.max(axis=1), kind="stable")[:_MOST_COLUMNS]
    shares = found.explained[strongest, :_MOST_COMPONENTS]
    p_values = found.p_values[strongest, :_MOST_COMPONENTS]
    hover, texts, links = [], [], []
    for (row, component), share in np.ndenumerate(shares):
        column, p = found.columns[strongest[row]], float(p_values[row, component])
        measure = "η²" if found.categorical[strongest[row]] else "r²"
        hover.append(
            f"{literal(column)} on {literal(titles[component])}<br>"
            f"{measure} = {share:.3f}, adjusted p = {p:.2g}"
        )
        texts.append(starred(f"{100 * share:.0f}", p, live))
        links.append({"tab": "overview", "colour": column, "x": 1, "y": max(component + 1, 2)})
    data = written_map(shares, hover, texts, customdata=np.arange(shares.size))
    numbers = [str(at + 1) for at in range(shares.shape[1])]
    layout = {
        "xaxis": name_axis(numbers, side="top", tickangle=0, title={"text": "Share of each component (%)"}),
        "yaxis": name_axis([found.columns[at] for at in strongest], downwards=True, most=22),
        "margin": {"t": 46, "r": 20, "b": 8},
        "font": {"size": 11},
        "showlegend": False,
    }
    return Figure("Components against metadata", data, layout, on_click=links, height=64 + 30 * len(shares))


def outlier_points(found: Outliers) -> Matrix:
    """T² against Q, or against the row's position where there is no Q."""
    t2 = found.t2.values
    return np.column_stack([t2, found.q.values if found.q else np.arange(1, len(t2) + 1)])


def outlier_map(found: Outliers, rows: PointSet, selected: Indices, live: Live) -> Figure:
    points, q_values = outlier_points(found), found.q_values[rows.drawn]
    order = np.argsort(-found.excesses()[rows.drawn].max(axis=1), kind="stable")
    suspects = order[q_values[order] <= MAX_ALPHA]
    ringed, named = suspects[:_MOST_RINGED], suspects[:_MOST_NAMED]
    outlying = live.by(
        "alpha",
        lambda alpha: ringed[q_values[ringed] <= alpha].tolist(),
        lambda chosen: rings(rows, points, np.array(chosen, np.intp), "outliers", THRESHOLD),
    )
    data: list[Spec | Lookup] = [*point_traces(rows, points), outlying]
    data.append(rings(rows, points, selected, "selected", TEXT))
    layout = _distance_plane(found, points, 1, live) | {"legend": legend_of(rows)}
    labels = Rows(point_labels(rows, points, named, "muted", key=q_values[named]), "alpha")
    return Figure("Outliers", data, layout, labels=[labels], on_click="selected")


def projection_map(new: Projection, training: Outliers, live: Live) -> Figure:
    """The limits are the new rows' own. Each takes its part of α, so a row fits exactly when it is inside."""

    def trace(name: str, points: Matrix, marker: Spec, labels: Sequence[str] | None) -> Spec:
        drawn = sample_points(points[:, 0], points[:, 1], MOST_VECTOR_POINTS // 2).rows
        hover = {"hovertext": literals(labels[at] for at in drawn)} if labels else {}
        look = {"mode": "markers", "name": name, "marker": marker, "hoverinfo": "text" if labels else "skip"}
        return {"type": "scatter", "x": points[drawn, 0], "y": points[drawn, 1], **look, **hover}

    known, unknown = outlier_points(training), outlier_points(new.outliers)
    marker = {"color": ACCENT, "symbol": "diamond", "size": 8 if len(unknown) <= 200 else 4, "opacity": 0.8}
    data = [
        trace("This table", known, {"color": NOISE, "size": 5}, None),
        trace("New rows", unknown, marker, new.labels),
    ]
    plane = _distance_plane(new.outliers, np.vstack([known, unknown]), len(new.outliers.distances), live)
    return Figure("New rows", data, plane)


def _distance_plane(found: Outliers, points: Matrix, sharing: int, live: Live) -> Spec:
    """Axes and limits, of which `sharing` divide α between them."""

    def limit(which: int) -> Lookup:
        return live.by("alpha", lambda alpha: found.limits(alpha / sharing)[which])

    shapes = [threshold_line("x", limit(0), "T² limit")]
    if found.q:
        shapes.append(threshold_line("y", limit(1), "Q limit"))
    # Wide enough for the limits at the smallest α, so that a drag never moves the points.
    ends = 1.08 * np.maximum(points.max(axis=0), [each or 0 for each in found.limits(0.001 / sharing)])
    return {
        "xaxis": {"title": {"text": "Hotelling's T² (within the components)"}, "range": [0, ends[0]]},
        "yaxis": {"title": {"text": "Q (left unexplained)" if found.q else "Row"}, "range": [0, ends[1]]},
        "shapes": shapes,
        "uirevision": str(ends),
    }


def blame_bars(names: Sequence[str], parts: Contributions) -> Figure:
    sizes = [part / (np.abs(part).sum() or 1) for part in (parts.t2, parts.q) if part is not None]
    top = np.argsort(-np.abs(sizes).max(axis=0), kind="stable")[:12]
    shown = [names[at] for at in top]
    data = [named_bars(shown, parts.t2[top])]
    narrow = {"nticks": 3, "tickangle": 0, "fixedrange": True}
    layout: Spec = {
        "xaxis": {"title": {"text": "Part of T²"}, **narrow},
        "yaxis": name_axis(shown, downwards=True, most=24),
    }
    if parts.q is not None:
        data.append(named_bars(shown, parts.q[top], MUTED, xaxis="x2"))
        layout["xaxis"]["domain"] = [0, 0.45]
        layout["xaxis2"] = {"title": {"text": "Part of Q"}, "domain": [0.55, 1], **narrow}
    return Figure("Why a row stands out", data, layout)


def cluster_map(rows: PointSet, points: Matrix, titles: Sequence[str]) -> Figure:
    layout = {
        **equal_units({"title": {"text": titles[0]}}, {"title": {"text": titles[1]}}),
        "legend": legend_of(rows),
    }
    hulls = outline_traces(rows, group_outlines(rows, points, "hull"))
    return Figure("Clusters", [*hulls, *point_traces(rows, points)], layout)


def silhouettes(clusters: Clusters) -> Figure:
    colours = [ACCENT if count == clusters.count else NOISE for count in clusters.tried]
    bars = {
        "type": "bar",
        "x": clusters.tried,
        "y": clusters.silhouettes,
        "customdata": clusters.tried,
        "marker": {"color": colours, "line": {"width": 0}},
        "hovertemplate": "%{x} clusters: %{y:.2f}<br>Click to use it.<extra></extra>",
    }
    layout = {
        "xaxis": {"title": {"text": "Number of clusters"}, "type": "category", "fixedrange": True},
        "yaxis": {"title": {"text": "Mean silhouette"}, "fixedrange": True},
    }
    return Figure("Silhouettes", [bars], layout, on_click="clusters")


def dendrogram(tree: Dendrogram, leaves: Sequence[str]) -> Figure:
    def links(cluster: int) -> Spec:
        chosen = tree.link_clusters == cluster
        colour = group_colour(cluster) if cluster >= 0 else MUTED
        return line_trace(with_gaps(tree.x[chosen]), with_gaps(tree.heights[chosen]), colour, 1.3)

    tips = {
        "type": "scatter",
        "mode": "markers",
        "y": [0] * len(leaves),
        "marker": {"size": 4, "color": MUTED},
        "hovertext": [literal(leaf) for leaf in leaves],
        "hoverinfo": "text",
    }
    layout = {
        "xaxis": name_axis(leaves, most=12, tickangle=-90, showticklabels=len(leaves) <= 30),
        "yaxis": {"title": {"text": "Ward's distance"}, "zeroline": False},
        "shapes": [threshold_line("y", tree.cut, "cut")] if tree.cut else [],
        "showlegend": False,
    }
    return Figure("Dendrogram", [*map(links, np.unique(tree.link_clusters).tolist()), tips], layout)
