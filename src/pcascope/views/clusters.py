"""The Groups tab's clusters."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.observations.clusters import Clusters, cross_table
from pcascope.analysis.observations.grouping import Categorical, Numeric, row_labels
from pcascope.analysis.options.view import BY_CLUSTER
from pcascope.analysis.pipeline.groups import compared_column
from pcascope.analysis.pipeline.observations import CLUSTERS, observed
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.figures import observations as figures
from pcascope.components.figures.points import MOST_VECTOR_POINTS
from pcascope.components.figures.text import literals
from pcascope.components.widgets import aligned, notice_list, table
from pcascope.views.axes import chosen_axes
from pcascope.views.caveats import if_nothing_is_real
from pcascope.views.colouring import column_groups
from pcascope.views.groups import column_control, shown_levels
from pcascope.views.points import point_set
from pcascope.views.shown import shown_components, shown_names
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_LEVELS = 30


@panel
def clusters(analysis: TrackedAnalysis) -> Slots:
    against = analysis.options.clusters_against or compared_column(analysis)
    yield {
        **analysis.controls("clustering", "clusters"),
        "clusters_against": column_control(analysis, against),
    }
    found, prepared = analysis.with_number_kept().get(CLUSTERS), observed(analysis)
    components = shown_components(analysis)
    axes = chosen_axes(len(components), 1, 2)
    points = components.scores(prepared.matrix, axes)
    rows = point_set(analysis, points, column_groups(analysis, BY_CLUSTER), most=MOST_VECTOR_POINTS)
    sample = f" The plot shows a sample of {len(rows.drawn):,} rows." if len(rows.drawn) < len(points) else ""
    yield {
        "cluster-answer": [
            if_nothing_is_real(analysis, "there is little to cluster"),
            _answer(found, analysis.number_kept()) + sample,
        ],
        "cluster-map": figures.cluster_map(rows, points, literals(components.axis_titles(axes))),
        "silhouettes": figures.silhouettes(found),
    }
    if found.count > 1:
        variables = shown_names(analysis, prepared.variables)
        yield {"cluster-tables": [_profiles(found, variables), *_crossed(analysis, found, against)]}
    if tree := found.dendrogram:
        labels = row_labels(analysis.get(TABLE), analysis.options, prepared.rows[tree.leaf_rows])
        leaves = [
            name if size == 1 else f"{size:,} rows"
            for name, size in zip(labels, tree.leaf_sizes, strict=True)
        ]
        yield {"dendrogram": figures.dendrogram(tree, leaves)}


def _answer(found: Clusters, kept: int) -> str:
    where = f"on {counted(kept, 'component')}"
    if found.count == 1:
        return f"No clusters: {where}, the rows cannot be told from one cloud."
    silhouette = found.silhouettes[found.tried == found.count][0]
    doubt = "" if found.separate else " They are not separate: one cloud could be cut as well."
    return f"{found.count} clusters {where}, with a mean silhouette of {silhouette:.2f}.{doubt}"


def _profiles(found: Clusters, variables: tuple[str, ...]) -> Component:
    rows = []
    for number, (size, apart) in enumerate(zip(found.sizes, found.defining, strict=True), 1):
        sides = (apart.variables[apart.effects > 0], apart.variables[apart.effects < 0])
        rows.append((number, f"{size:,}", *(listed([variables[at] for at in side[:3]]) for side in sides)))
    profiles = table(["Cluster", "Rows", "Higher in", "Lower in"], rows)
    return html.Div([html.H3("What defines each cluster"), profiles, *notice_list(found.notices)])


def _crossed(analysis: TrackedAnalysis, found: Clusters, name: str | None) -> list[Component]:
    groups = column_groups(analysis, name)
    if groups is None:
        return []
    if not isinstance(groups, Categorical) or len(groups.levels) > _MOST_LEVELS:
        return [_ranges(found, groups)] if isinstance(groups, Numeric) else []
    crossed = cross_table(found, groups)
    rows = [(number, *(f"{count:,}" for count in counts)) for number, counts in enumerate(crossed.counts, 1)]
    agreement = (
        f"Agreement (adjusted Rand index): {crossed.agreement:.2f}, where 0 is chance and 1 is perfect."
    )
    parts = [
        html.H3(f"Clusters against {groups.name}"),
        table(["Cluster", *shown_levels(analysis, groups.name, crossed.levels)], rows, "numbers"),
        html.P(agreement, className="note"),
    ]
    return [html.Div(parts)]


def _ranges(found: Clusters, column: Numeric) -> Component:
    rows = []
    for cluster in range(found.count):
        values = column.values[(found.labels == cluster) & ~np.isnan(column.values)]
        if len(values):
            rows.append((cluster + 1, *aligned(np.quantile(values, [0.25, 0.5, 0.75]).tolist(), 3)))
    listing = table(["Cluster", "Lower quartile", "Median", "Upper quartile"], rows, "numbers")
    return html.Div([html.H3(f"{column.name} by cluster"), listing])
