"""The Observations tab: metadata, outliers, clusters and new rows."""

from dash import html
from dash.development.base_component import Component

from pcascope.components.widgets import button, card, field, figure, file_button, number, select


def layout() -> list[Component]:
    cluster_tools = [
        field("Method", select("clustering", {"kmeans": "k-means", "ward": "Ward"})),
        field("Clusters", number("clusters", 2, 30, "Auto")),
        button("Colour the biplot", "change", {"colour": "(cluster)", "tab": "overview"}),
    ]
    cluster_figures = [figure("cluster-map"), figure("silhouettes"), figure("dendrogram")]
    return [
        card(
            "associations",
            "Components against metadata",
            html.P(id="association-answer", className="answer"),
            figure("association-map"),
            html.P(id="association-note", className="note"),
            term="associations",
        ),
        card(
            "projection",
            "New rows",
            html.Div(id="projection-body"),
            term="project",
            tools=[file_button("Project a second table", "project")],
        ),
        card(
            "outliers",
            "Outliers",
            html.P(id="outlier-answer", className="answer"),
            figure("outlier-map"),
            term="outliers",
        ),
        card(
            "blame",
            "Why a row stands out",
            html.P(id="blame-answer", className="answer"),
            figure("blame-bars"),
        ),
        card(
            "clusters",
            "Clusters",
            html.P(id="cluster-answer", className="answer"),
            html.Div(cluster_figures, className="columns"),
            html.Div(id="cluster-tables", className="columns"),
            term="clustering",
            tools=cluster_tools,
            size="full",
        ),
    ]
