"""The Data tab."""

import json
from collections.abc import Iterable, Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from pcascope.analysis.notices import InputError, counted
from pcascope.analysis.observations.grouping import Categorical, grouping
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.pipeline.preparing import COLUMNS
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.preparing import resolve_roles
from pcascope.analysis.reading import preview_file
from pcascope.components.live import Rows
from pcascope.components.slots import Control, Grid, GridColumn, Shown, width_for
from pcascope.components.tabs.data import ROLE_NAMES
from pcascope.components.widgets import button, icon, table
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_PLAIN_CONTROLS = (
    *("observations", "layout", "annotation_rows", "annotation_columns"),
    *("skip_rows", "header_rows", "separator", "encoding", "decimal"),
    *("footer_rows", "short_rows", "replicates"),
)
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 60
_MOST_LEVELS = 100
_BARS = np.array(list(" ▁▂▃▄▅▆▇█"))


def _chips(option: str, values: Iterable[str], kind: str) -> list[Component]:
    return [
        button([f"{kind}: {value}", icon("x-lg")], "edit", {"remove": {option: [value]}}, look="chip")
        for value in values
    ]


def _choice(value: str | None, names: Sequence[str]) -> Control:
    return Control(value, dict(zip(names, names, strict=True)))


def _reading_slots(
    used: ReadOptions, corner: Sequence[Sequence[str]], sheets: Sequence[str]
) -> dict[str, object]:
    width = max(map(len, corner), default=0)
    raw = table(["Top of the file", *[""] * (width - 1)], corner[:7], "raw") if corner else None
    return {
        **{name: Control(getattr(used, name)) for name in _PLAIN_CONTROLS},
        "sheet": _choice(used.sheet, sheets),
        "reading-workbook": Shown(bool(sheets)),
        "reading-text": Shown(not sheets),
        "reading-transposed": Shown(used.observations == "columns"),
        "reading-corner": raw,
    }


@panel
def reading(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    chips = _chips("missing_codes", options.missing_codes, "Missing")
    chips += _chips("text_columns", options.text_columns, "As text")
    if options.samples:
        sheet = [f"Sample sheet: {analysis.source(options.samples).name}", icon("x-lg")]
        chips.append(button(sheet, "change", {"samples": None, "join_on": None}, look="chip"))
    yield {"reading-chosen": chips}
    try:
        read = analysis.get(TABLE)
    except InputError:
        yield _reading_slots(options, (), ())
        yield _reading_slots(
            options, *preview_file(analysis.source(), analysis.untracked.options, analysis.limits)
        )
        raise
    used = read.guesses.reading
    yield _reading_slots(used, read.preview, read.sheets)
    pivots = ("pivot_rows", "pivot_columns", "pivot_values")
    yield {name: _choice(getattr(used, name), read.long_columns) for name in pivots}
    yield {
        "join_on": _choice(used.join_on, read.sample_columns),
        "reading-long": Shown(bool(read.long_columns)),
        "reading-joined": Shown(bool(read.sample_columns)),
    }


@panel
def preparing(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    yield analysis.controls("transform", "missing", "max_missing", "max_row_missing", "top", "pool_below")
    yield {
        "preparing-chosen": _chips("where", options.where, "Keep") + _chips("merge", options.merge, "Merge")
    }
    read = analysis.get(TABLE)
    described = [name for name, role in resolve_roles(read, options).items() if role != "variable"]
    every_row = np.arange(len(read.cells))
    levels = [
        (name, level)
        for name in described[:100]
        if len(read.levels.get(name, ())) <= _MOST_LEVELS
        and isinstance(groups := grouping(read, name, every_row, options), Categorical)
        for level in groups.levels
    ]
    yield {
        "add-level": Control(None, {f"{name}={level}": f"{name}: {level}" for name, level in levels}),
        "merge-level": Control(None, {json.dumps(pair): ": ".join(pair) for pair in levels}),
    }


@panel
def columns(analysis: TrackedAnalysis) -> Slots:
    read, summary = analysis.get(TABLE), analysis.get(COLUMNS)
    roles = resolve_roles(read, analysis.options)
    heights = np.ceil(8 * summary.histograms / summary.histograms.max(axis=1, keepdims=True).clip(1))
    sparks = np.ascontiguousarray(_BARS[heights.astype(int)]).view(f"U{heights.shape[1]}").ravel()
    rows = Rows(
        {
            "name": read.names,
            "role": [roles[name] for name in read.names],
            "kind": [
                read.guesses.reasons.get(n, kind) for n, kind in zip(read.names, summary.kinds, strict=True)
            ],
            "missing": summary.missing,
            "distinct": summary.distinct,
            "spark": sparks.tolist(),
            "minimum": summary.minimum,
            "median": summary.median,
            "maximum": summary.maximum,
        }
    )
    chooser = {"cellRenderer": "RoleSelect", "cellRendererParams": {"names": ROLE_NAMES}, "minWidth": 164}
    heads = [
        GridColumn("name", "Column", extra={"flex": 2, "minWidth": 130, "tooltipField": "name"}),
        GridColumn("role", "Role", extra=chooser),
        GridColumn("kind", "Type", extra={"minWidth": 112, "tooltipField": "kind"}),
        GridColumn("missing", "Missing", ",", {"minWidth": 76}),
        GridColumn("distinct", "Distinct", ",", {"minWidth": 76}),
        GridColumn("spark", "Distribution", extra={"cellClass": "spark", "minWidth": 116, "sortable": False}),
        *(GridColumn(name, name.capitalize(), ".5~g") for name in ("minimum", "median", "maximum")),
    ]
    yield {"column-list": Grid(heads, rows)}


@panel
def preview(analysis: TrackedAnalysis) -> Slots:
    read = analysis.get(TABLE)
    (n, p), names = read.cells.shape, read.names[:_PREVIEW_COLUMNS]
    rows = np.arange(min(n, _PREVIEW_ROWS))
    cells = {f"c{at}": read.texts(name, rows) for at, name in enumerate(names)}
    heads = [
        GridColumn(key, name, extra={"minWidth": width_for([name, *texts], 56), "sortable": False})
        for name, (key, texts) in zip(names, cells.items(), strict=True)
    ]
    cut = [f"{len(rows)} rows"] * (len(rows) < n) + [f"{len(names)} columns"] * (len(names) < p)
    part = f" The first {' and '.join(cut)} are shown." if cut else ""
    note = html.Span(f"{counted(n, 'row')} and {counted(p, 'column')}.{part}")
    yield {"preview-grid": Grid(heads, Rows(cells)), "preview-note": note}
