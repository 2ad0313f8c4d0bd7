"""The Data tab: how the file is read, what each column is for, and how it is prepared."""

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.recipe import Role
from pcascope.components.widgets import (
    button,
    card,
    field,
    file_button,
    grid,
    number,
    panel,
    picker,
    select,
    text_input,
    toolbar,
)

ROLE_NAMES: dict[Role, str] = {
    "variable": "Variable",
    "category": "Categorical variable",
    "label": "Label",
    "metadata": "Metadata",
    "target": "Target",
    "ignored": "Ignored",
}
SEPARATORS = {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "pipe": "Bar |", "space": "Spaces"}
MISSING = {
    "mean": "Fill with the mean",
    "median": "Fill with the median",
    "iterative": "Fill by iterative PCA",
    "drop": "Drop incomplete rows",
}
TRANSFORMS = {
    "none": "None",
    "log": "Log",
    "logcpm": "Log of counts per million",
    "sqrt": "Square root",
    "clr": "Centred log-ratio",
    "normal": "Normal scores",
    "snv": "SNV (spectra)",
}


def _reading() -> Component:
    def group(name: str, *controls: Component) -> Component:
        """Controls that only some files need."""
        return html.Div(list(controls), id=f"reading-{name}", className="contents", hidden=True)

    controls = [
        group("workbook", field("Sheet", select("sheet"))),
        field("Observations are in", select("observations", {"rows": "Rows", "columns": "Columns"})),
        field("Layout", select("layout", {"wide": "Wide", "long": "Long (pivot it)"})),
        group(
            "transposed",
            field("Annotation rows", number("annotation_rows", 0, 1000)),
            field("Name, annotation columns", number("annotation_columns", 0, 1000)),
        ),
        group(
            "long",
            field("Observation names", select("pivot_rows")),
            field("Variable names", select("pivot_columns")),
            field("Values", select("pivot_values")),
            field("Replicates", select("replicates", {"average": "Average them", "keep": "Keep as rows"})),
        ),
        field("Lines to skip", number("skip_rows", 0, 10_000)),
        field("Header rows", number("header_rows", 0, 100)),
        field("Last rows to leave out", number("footer_rows", 0, 10_000)),
        group(
            "text",
            field("Separator", select("separator", SEPARATORS)),
            field("Short rows", select("short_rows", {"refuse": "Are an error", "fill": "End in gaps"})),
            field("Encoding", text_input("encoding", "utf-8")),
        ),
        field("Decimal mark", select("decimal", {"point": "Point", "comma": "Comma"})),
        field("Add a code for missing", text_input("add-missing_codes", "e.g. -999")),
        group("joined", field("Sample sheet's names", select("join_on"))),
    ]
    return card(
        "reading",
        "Reading the file",
        html.Div(controls, className="form"),
        html.Div(id="reading-chosen", className="chips"),
        html.Div(id="reading-corner"),
        tools=[file_button("Add a sample sheet", "samples")],
    )


def _preparing() -> Component:
    controls = [
        field("Transform", select("transform", TRANSFORMS), "transform"),
        field("Missing cells", select("missing", MISSING), "missing"),
        field("Missing limit, column", number("max_missing", 0, 1, step=0.01), "max_missing"),
        field("Missing limit, row", number("max_row_missing", 0, 1, step=0.01)),
        field("Keep the most variable", number("top", 2, placeholder="All variables")),
        field("Pool levels under (rows)", number("pool_below", 0)),
        field("Keep rows of a level", picker("add-level", "Choose")),
        field("Keep rows in a range", text_input("add-where", "e.g. age>=18")),
        field("Merge a level", picker("merge-level", "Choose")),
        field("Merge it into", picker("add-merge", "Choose")),
    ]
    chosen = html.Div(id="preparing-chosen", className="chips")
    notices = panel("notices", html.Div(id="notices"), className="all")
    return card("preparing", "Preparing", html.Div(controls, className="form"), chosen, notices)


def _columns() -> Component:
    search = field("Search", dbc.Input(id="column-search", type="search", size="sm"))
    bulk = [
        button(name, "assignRole", role)
        for role, name in ROLE_NAMES.items()
        if role not in ("label", "target")
    ]
    listing = grid(
        "column-list",
        rowSelection={"mode": "multiRow", "selectAll": "filtered"},
        selectionColumnDef={"width": 38},
    )
    listing.getRowId = "params.data.name"
    tools = [search, html.Span("Make the ticked columns", className="caption"), toolbar(*bulk)]
    return card("columns", "Columns", listing, term="roles", tools=tools, size="full")


def layout() -> list[Component]:
    preview = [grid("preview-grid"), html.P(id="preview-note", className="note")]
    return [_reading(), _preparing(), _columns(), card("preview", "The table as read", *preview, size="full")]
