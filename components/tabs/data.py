"""The Data tab: how the file is read, what each column is for, and how it is prepared."""

from collections.abc import Iterable
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.options.recipe import Role
from pcascope.components.slots import GridColumn
from pcascope.components.widgets import (
    acting,
    button,
    card,
    chip,
    field,
    figure,
    file_button,
    fold,
    grid,
    item_chip,
    number,
    optional,
    panel,
    picker,
    select,
    switch,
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
    "auto": "Estimate them",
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
CORRELATIONS = {"pearson": "Pearson", "spearman": "Spearman (ranks)", "polychoric": "Polychoric (ratings)"}
FAR_CODES = {"missing": "Are missing", "numbers": "Are numbers"}
HIDDEN_ROWS = {"keep": "Are read", "skip": "Are left out"}
LAYOUTS = {"wide": "Wide", "long": "Long (pivot it)", "matrix": "Correlation matrix"}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "windows-1252": "Western",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "gbk": "Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Old Macintosh",
}
_ROLE_CHOOSER = {"cellRenderer": "RoleSelect", "cellRendererParams": {"names": ROLE_NAMES}, "minWidth": 164}
COLUMN_LIST = (
    GridColumn("name", "Column", extra={"flex": 2, "minWidth": 130, "tooltipField": "name"}),
    GridColumn("role", "Role", extra=_ROLE_CHOOSER),
    GridColumn("kind", "Type", extra={"minWidth": 112, "tooltipField": "kind"}),
    GridColumn("missing", "Missing", ",", {"minWidth": 76}),
    GridColumn("code", "Missing code", extra={"cellRenderer": "MissingCode", "minWidth": 108}),
    GridColumn("distinct", "Distinct", ",", {"minWidth": 76}),
    GridColumn("spark", "Distribution", extra={"cellClass": "spark", "minWidth": 116, "sortable": False}),
    *(GridColumn(name, name.capitalize(), ".5~g") for name in ("minimum", "median", "maximum")),
)
DESCRIPTION = GridColumn("about", "Description", extra={"flex": 3, "minWidth": 180, "tooltipField": "about"})


def layout() -> list[Component]:
    preview = [grid("preview-grid"), html.P(id="preview-note", className="note")]
    table = card("preview", "The table as read", *preview, size="full")
    return [_reading(), _preparing(), _spectra(), _columns(), table]


def option_chip(text: str, without: dict[str, object]) -> Component:
    """A click gives the options these values."""
    return chip(text, {"options": without})


def chips(option: str, items: Iterable[str], kind: str) -> list[Component]:
    return [item_chip(f"{kind}: {item}", option, item) for item in items]


def _form(*controls: Component) -> Component:
    return html.Div(list(controls), className="form")


def _only_for(name: str, *controls: Component, look: str = "contents") -> Component:
    """Controls that only some files need."""
    return html.Div(list(controls), id=f"reading-{name}", className=look, hidden=True)


def _reading() -> Component:
    return card(
        "reading",
        "Reading the file",
        html.P(id="reading-sentence", className="answer"),
        html.P(id="reading-join", className="answer"),
        _only_for("matrix", field("Sample size", number("sample_size", 3), "sample_size"), look="form"),
        _only_for("long", *_pivot(), look="form"),
        html.Div(id="reading-chosen", className="chips"),
        fold("Change", _form(*_shape(), *_cells(), *_metadata()), html.Div(id="reading-corner")),
        tools=[_only_for("rows", file_button("Add a sample sheet", "samples"))],
    )


def _shape() -> list[Component]:
    return [
        _only_for("workbook", field("Sheet", select("sheet"))),
        _only_for("hiding", field("Hidden rows", select("hidden_rows", HIDDEN_ROWS))),
        field("Observations are in", select("observations", {"rows": "Rows", "columns": "Columns"})),
        field("Layout", select("layout", LAYOUTS)),
        _only_for(
            "transposed",
            field("Annotation rows", number("annotation_rows", 0, 1000)),
            field("Name, annotation columns", number("annotation_columns", 0, 1000)),
        ),
        field("Lines to skip", number("skip_rows", 0, 10_000)),
        field("Header rows", number("header_rows", 0, 100)),
        field("Last rows to leave out", number("footer_rows", 0)),
    ]


def _pivot() -> list[Component]:
    return [
        field("Observation names", select("pivot_rows")),
        field("Variable names", select("pivot_columns")),
        field("Values", select("pivot_values")),
        field("Replicates", select("replicates", {"average": "Average them", "keep": "Keep as rows"})),
    ]


def _cells() -> list[Component]:
    return [
        _only_for(
            "text",
            field("Separator", select("separator", SEPARATORS)),
            field("Short rows", select("short_rows", {"refuse": "Are an error", "fill": "End in gaps"})),
            field("Encoding", select("encoding")),
        ),
        field("Decimal mark", select("decimal", {"point": "Point", "comma": "Comma"})),
        field("A dash means", select("dashes", {"missing": "Missing", "zero": "Zero"})),
        _only_for("codes", field("Far codes, like -999", select("far_codes", FAR_CODES))),
        field("Add a code for missing", text_input("add-missing_codes", "e.g. 99"), "missing_codes"),
    ]


def _metadata() -> list[Component]:
    parts = text_input("name-parts", "e.g. strain, day")
    return [
        _only_for(
            "named",
            acting("Groups in the row names", parts, "setNameParts"),
            field("Average replicates by", picker("average_by", "Nothing"), "average_by"),
        ),
        _only_for("sample-sheets", field("Sample sheet's sheet", select("samples_sheet"))),
        _only_for(
            "joined",
            field("Sample sheet's names", select("join_on")),
            field("Matched with", picker("join_by", clearable=False)),
        ),
    ]


def _preparing() -> Component:
    usual = _form(
        field("Transform", select("transform", TRANSFORMS), "transform"),
        field("Missing cells", select("missing", MISSING), "missing"),
    )
    further = _form(
        field("Remove the effect of", picker("remove", "Nothing", multi=True), "remove"),
        field("Correlations", select("correlation", CORRELATIONS), "correlation"),
        field("Keep rows of a level", picker("add-level", "Choose")),
        field("Keep rows where", text_input("add-where", "e.g. age>18"), "where"),
        field("Missing limit, column", number("max_missing", 0, 1, step=0.01), "max_missing"),
        field("Missing limit, row", number("max_row_missing", 0, 1, step=0.01)),
        field("Keep the most variable", number("top", 2, placeholder="All variables")),
        field("Pool levels under (rows)", number("pool_below", 0)),
        field("Merge a level", picker("merge-level", "Choose")),
        field("Merge it into", picker("add-merge", "Choose")),
    )
    series = toolbar(
        switch("changes", "Analyse the changes from row to row"),
        button("Smooth the rows as spectra", "change", {"smooth": 5}, look="link"),
    )
    return card(
        "preparing",
        "Preparing",
        html.Div([usual, fold("Filters, batches and more", further, series)], id="preparing-controls"),
        html.Div(id="preparing-chosen", className="chips"),
        panel("notices", html.Div(id="notices"), className="all"),
    )


def _spectra() -> Component:
    def wavelength(option: str) -> Any:
        return dbc.Input(id=option, type="number", step="any", debounce=500, size="sm")

    controls = _form(
        field("From wavelength", wavelength("wavelength_from")),
        field("To wavelength", wavelength("wavelength_to")),
        field("Smooth over (points)", number("smooth", 3, 1_001, "No smoothing"), "smooth"),
        field("Derivative", select("derivative", {"0": "None", "1": "First", "2": "Second"})),
        switch("msc", "Correct scatter (MSC)"),
    )
    figures = html.Div([figure("spectra-before"), figure("spectra-after")], className="spectra-figures")
    note = html.P(id="spectra-note", className="note")
    return optional(card("spectra", "Spectra", controls, figures, note, size="full"))


def _columns() -> Component:
    search = field("Search", dbc.Input(id="column-search", type="search", size="sm"))
    for_many = [role for role in ROLE_NAMES if role not in ("label", "target")]
    bulk = [button(ROLE_NAMES[role], "assignRole", role) for role in for_many]
    tools = [search, html.Span("Make the ticked columns", className="caption"), *bulk]
    listing = grid(
        "column-list",
        rowSelection={"mode": "multiRow", "selectAll": "filtered"},
        selectionColumnDef={"width": 38},
    )
    listing.getRowId = "params.data.name"
    return card(
        "roles",
        "Columns",
        html.P(id="roles-sentence", className="answer"),
        fold(
            "See each column, and set its role",
            panel("columns", html.Div(tools, className="toolbar column-tools"), listing),
        ),
        term="roles",
        size="full",
    )
