"""The Observations tab's clusters."""

from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.observations.clusters import Clusters, cross_table
from pcascope.analysis.observations.grouping import Categorical, row_labels
from pcascope.analysis.options.view import BY_CLUSTER
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.observations import CLUSTERS
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.components.figures import observations as figures
from pcascope.components.figures.points import MOST_VECTOR_POINTS
from pcascope.components.widgets import notice_list, table
from pcascope.views.points import axis_titles, chosen_axes, cloud_of, colour_name, column_groups
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_MOST_LEVELS = 30


@panel
def clusters(analysis: TrackedAnalysis) -> Slots:
    yield analysis.controls("clustering", "clusters")
    found, fit, prepared = (
        analysis.with_number_kept().get(CLUSTERS),
        analysis.get(FIT),
        analysis.get(PREPARATION).prepared,
    )
    axes = chosen_axes(len(fit.eigenvalues), 1, 2)
    points = prepared.matrix @ fit.weights[:, axes]
    cloud = cloud_of(analysis, points, column_groups(analysis, BY_CLUSTER), most=MOST_VECTOR_POINTS)
    answer = f"{counted(found.count, 'cluster')} on {counted(analysis.number_kept(), 'component')}"
    if found.count in found.tried:
        answer += f", with a mean silhouette of {found.silhouettes[found.tried == found.count][0]:.2f}"
    if len(cloud.drawn) < len(points):
        answer += f". The plot shows a sample of {len(cloud.drawn):,} rows"
    yield {
        "cluster-answer": f"{answer}.",
        "cluster-map": figures.cluster_map(cloud, points, axis_titles(fit, axes)),
        "silhouettes": figures.silhouettes(found),
        "cluster-tables": [_profiles(found, prepared.variables), *_against_groups(analysis, found)],
    }
    if tree := found.dendrogram:
        labels = row_labels(analysis.get(TABLE), analysis.options, prepared.rows[tree.leaf_rows])
        leaves = [
            name if size == 1 else f"{size:,} rows"
            for name, size in zip(labels, tree.leaf_sizes, strict=True)
        ]
        yield {"dendrogram": figures.dendrogram(tree, leaves)}


def _profiles(found: Clusters, variables: tuple[str, ...]) -> Component:
    rows = []
    for number, (size, apart) in enumerate(zip(found.sizes, found.defining, strict=True), 1):
        sides = (apart.variables[apart.effects > 0], apart.variables[apart.effects < 0])
        rows.append((number, f"{size:,}", *(listed([variables[at] for at in side[:3]]) for side in sides)))
    profiles = table(["Cluster", "Rows", "Higher in", "Lower in"], rows)
    return html.Div([html.H3("What defines each cluster"), profiles, *notice_list(found.notices)])


def _against_groups(analysis: TrackedAnalysis, found: Clusters) -> list[Component]:
    name = colour_name(analysis)
    groups = column_groups(analysis, analysis.get(TABLE).guesses.group if name == BY_CLUSTER else name)
    if not isinstance(groups, Categorical) or len(groups.levels) > _MOST_LEVELS:
        return []
    crossed = cross_table(found, groups)
    rows = [(number, *(f"{count:,}" for count in counts)) for number, counts in enumerate(crossed.counts, 1)]
    agreement = (
        f"Agreement (adjusted Rand index): {crossed.agreement:.2f}, where 0 is chance and 1 is perfect."
    )
    parts = [
        html.H3(f"Clusters against {groups.name}"),
        table(["Cluster", *crossed.levels], rows, "numbers"),
        html.P(agreement, className="note"),
    ]
    return [html.Div(parts)]
