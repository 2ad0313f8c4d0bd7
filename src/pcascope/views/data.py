"""The Data tab's cards on the preparation, the columns and the table."""

import json
from collections.abc import Iterator

import numpy as np

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.observations.grouping import Categorical, grouping
from pcascope.analysis.options.recipe import Recipe, Role
from pcascope.analysis.pipeline.preparing import COLUMNS
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.preparing import ColumnSummaries, resolve_roles
from pcascope.analysis.preparing.roles import quoted, with_role
from pcascope.analysis.table import Table
from pcascope.components.live import Column, Rows
from pcascope.components.slots import Control, Grid, GridColumn, Shown, choice, width_for
from pcascope.components.tabs.data import COLUMN_LIST, CORRELATIONS, DESCRIPTION, chips, option_chip
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 60
_NARROWEST_COLUMN = 56  # pixels
_MOST_DESCRIBING = 100  # columns whose levels are offered
_MOST_LEVELS = 100  # of one of them
_BARS = np.array(list(" ▁▂▃▄▅▆▇█"))
_ROLE_PHRASES: dict[Role, str] = {
    "category": "Encoded",
    "label": "Label",
    "metadata": "Metadata",
    "target": "Target",
    "ignored": "Ignored",
}


@panel
def preparing(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    yield analysis.controls("transform", "missing", "correlation", "changes")
    yield analysis.controls("max_missing", "max_row_missing", "top", "pool_below")
    chosen = [*chips("where", options.where, "Keep"), *chips("merge", options.merge, "Merge")]
    if options.correlation != "pearson":
        text = f"Correlations: {CORRELATIONS[options.correlation]}"
        chosen.append(option_chip(text, {"correlation": "pearson"}))
    yield {"preparing-chosen": chosen}

    read = analysis.get(TABLE)
    roles = resolve_roles(read, options)
    describing = [name for name, role in roles.items() if role != "variable"]
    levels = list(_levels(read, describing, options))
    yield {
        "preparing-controls": Shown(not read.matrix),
        "add-level": Control(None, {f"{name}={level}": f"{name}: {level}" for name, level in levels}),
        "merge-level": Control(None, {json.dumps(pair): ": ".join(pair) for pair in levels}),
        "remove": choice(list(options.remove), [*describing, *roles], searched=True),
    }


def _levels(read: Table, columns: list[str], recipe: Recipe) -> Iterator[tuple[str, str]]:
    """Each column with each of its levels, where it has a manageable number of them."""
    every_row = np.arange(len(read.cells))
    for name in columns[:_MOST_DESCRIBING]:
        if len(read.levels.get(name, ())) > _MOST_LEVELS:
            continue
        groups = grouping(read, name, every_row, recipe)
        if isinstance(groups, Categorical):
            yield from ((name, level) for level in groups.levels)


@panel
def roles(analysis: TrackedAnalysis) -> Slots:
    by_column = resolve_roles(analysis.get(TABLE), analysis.options)
    sentences = [f"{counted(len(with_role(by_column, 'variable')), 'numeric variable')}."]
    for role, phrase in _ROLE_PHRASES.items():
        if names := with_role(by_column, role):
            sentences.append(f"{phrase}: {quoted(names)}.")
    yield {"roles-sentence": " ".join(sentences)}


@panel
def columns(analysis: TrackedAnalysis) -> Slots:
    read, summary = analysis.get(TABLE), analysis.get(COLUMNS)
    kinds = dict(zip(read.names, summary.kinds, strict=True)) | read.guesses.reasons
    codes = {
        column: code for column, _, code in (item.rpartition("=") for item in analysis.options.missing_in)
    }
    cells: dict[str, Column] = {
        "name": read.names,
        "role": list(resolve_roles(read, analysis.options).values()),
        "kind": [kinds[name] for name in read.names],
        "missing": summary.missing,
        "code": [codes.get(name, "") for name in read.names],
        "distinct": summary.distinct,
        "spark": _sparklines(summary),
        "minimum": summary.minimum,
        "median": summary.median,
        "maximum": summary.maximum,
    }
    heads = list(COLUMN_LIST)
    if read.descriptions:
        heads.insert(1, DESCRIPTION)
        cells["about"] = [read.descriptions.get(name, "") for name in read.names]
    yield {"column-list": Grid(heads, Rows(cells))}


def _sparklines(summary: ColumnSummaries) -> list[str]:
    """Each histogram as a string of bars."""
    tallest = summary.histograms.max(axis=1, keepdims=True).clip(1)
    heights = np.ceil((len(_BARS) - 1) * summary.histograms / tallest).astype(int)
    return ["".join(bars) for bars in _BARS[heights].tolist()]


@panel
def preview(analysis: TrackedAnalysis) -> Slots:
    read = analysis.get(TABLE)
    rows, names = np.arange(min(len(read.cells), _PREVIEW_ROWS)), read.names[:_PREVIEW_COLUMNS]
    heads, cells = [], {}
    for at, name in enumerate(names):
        cells[f"c{at}"] = texts = read.texts(name, rows)
        look = {"minWidth": width_for([name, *texts], _NARROWEST_COLUMN), "sortable": False}
        heads.append(GridColumn(f"c{at}", name, extra=look))
    cut = []
    if len(rows) < len(read.cells):
        cut.append(f"{len(rows)} rows")
    if len(names) < len(read.names):
        cut.append(f"{len(names)} columns")
    note = f"The first {listed(cut)} are shown." if cut else ""
    yield {"preview-grid": Grid(heads, Rows(cells)), "preview-note": note}
