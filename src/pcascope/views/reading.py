"""The Data tab's card on how the file was read."""

from collections.abc import Iterator, Sequence

from pcascope.analysis.notices import InputError, counted, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.reading import preview_file
from pcascope.analysis.reading.sample_sheets import JOINING
from pcascope.analysis.table import Table
from pcascope.components.slots import Control, Shown, choice
from pcascope.components.tabs.data import ENCODINGS, chips, option_chip
from pcascope.components.widgets import table
from pcascope.views.tracking import Slots, TrackedAnalysis, panel

_PLAIN_CONTROLS = (
    *("observations", "layout", "annotation_rows", "annotation_columns", "skip_rows", "header_rows"),
    *("footer_rows", "hidden_rows", "separator", "short_rows", "decimal", "dashes"),
    *("replicates", "sample_size"),
)
_PIVOT_CONTROLS = ("pivot_rows", "pivot_columns", "pivot_values")
_CORNER_ROWS = 7
_SEPARATED = {"comma": "commas", "semicolon": "semicolons", "tab": "tabs", "pipe": "bars", "space": "spaces"}


@panel
def reading(analysis: TrackedAnalysis) -> Slots:
    options = analysis.options
    yield {"reading-chosen": _chosen(analysis), "name-parts": Control(", ".join(options.name_parts))}
    try:
        read = analysis.get(TABLE)
    except InputError:
        yield from _after_failure(analysis)
        raise
    used = read.guesses.reading
    yield {"reading-sentence": _sentence(read), "reading-join": _join_sentence(read)}
    yield _file_slots(used, read.preview, read.sheets)
    yield _pivot_slots(used, read.long_columns)
    yield {
        "encoding": _encodings(used.encoding, read.encodings),
        "samples_sheet": choice(used.samples_sheet, read.sample_sheets),
        "join_on": choice(used.join_on, read.sample_columns),
        "join_by": choice(used.join_by, read.names if read.sample_columns else (), searched=True),
        "average_by": choice(options.average_by, read.names, searched=True),
        "reading-codes": Shown(bool(read.guesses.far_codes or used.far_codes)),
        "reading-joined": Shown(bool(read.sample_columns)),
        "reading-sample-sheets": Shown(len(read.sample_sheets) > 1),
    }


def _after_failure(analysis: TrackedAnalysis) -> Slots:
    """The controls show what was asked for, so that it can be put right."""
    options, whole = analysis.options, analysis.untracked.options
    yield {"reading-sentence": "The file cannot be read with these settings.", "reading-join": ""}
    yield _file_slots(options, *preview_file(analysis.source(), whole, analysis.limits))
    yield {"encoding": _encodings(options.encoding, {})} | _pivot_slots(options, ())
    if options.layout == "long":
        unpivoted = whole.changed(layout="wide", **dict.fromkeys([*_PIVOT_CONTROLS, *JOINING, "average_by"]))
        read = analysis.under(unpivoted).get(TABLE)
        used = read.guesses.reading.model_copy(update={"layout": "long"})
        yield _file_slots(used, read.preview, read.sheets) | _pivot_slots(options, read.names)
        yield {"reading-sentence": "To pivot a long table, choose the columns that hold these three."}


def _chosen(analysis: TrackedAnalysis) -> list[object]:
    options = analysis.options
    found: list[object] = [
        *chips("missing_codes", options.missing_codes, "Missing"),
        *chips("missing_in", options.missing_in, "Missing"),
        *chips("text_columns", options.text_columns, "As text"),
        *chips("number_columns", options.number_columns, "As numbers"),
    ]
    if options.ratings:
        found.append(option_chip(f"Ratings as {options.ratings}", {"ratings": None}))
    if options.skip_lines:
        found.append(option_chip(f"Without {counted(len(options.skip_lines), 'line')}", {"skip_lines": []}))
    if options.average_by:
        found.append(option_chip(f"Averaged by {options.average_by}", {"average_by": None}))
    if options.samples:
        name = analysis.source(options.samples).name
        found.append(option_chip(f"Sample sheet: {name}", dict.fromkeys(JOINING)))
    return found


def _file_slots(
    used: ReadOptions, corner: Sequence[Sequence[str]], sheets: Sequence[str]
) -> dict[str, object]:
    heads = ["Top of the file", *[""] * (max(map(len, corner), default=0) - 1)]
    return {
        **{name: Control(getattr(used, name)) for name in _PLAIN_CONTROLS},
        "far_codes": Control(used.far_codes or "missing"),
        "sheet": choice(used.sheet, sheets),
        "reading-workbook": Shown(bool(sheets)),
        "reading-hiding": Shown(used.hidden_rows is not None),
        "reading-text": Shown(not sheets),
        "reading-transposed": Shown(used.observations == "columns"),
        "reading-matrix": Shown(used.layout == "matrix"),
        **dict.fromkeys(["reading-rows", "reading-named"], Shown(used.layout != "matrix")),
        "reading-corner": table(heads, corner[:_CORNER_ROWS], "raw") if corner else None,
    }


def _pivot_slots(used: ReadOptions, columns: Sequence[str]) -> dict[str, object]:
    choices = {name: choice(getattr(used, name), columns) for name in _PIVOT_CONTROLS}
    return {**choices, "reading-long": Shown(used.layout == "long")}


def _encodings(used: str | None, previews: dict[str, str]) -> Control:
    """With a name as each would read it, where the file leaves doubt."""
    offered = dict.fromkeys(filter(None, [*(previews or ENCODINGS), used]))
    labels = {name: ENCODINGS.get(name, name) for name in offered}
    return Control(used, labels | {name: f"{text} – {labels[name]}" for name, text in previews.items()})


def _sentence(read: Table) -> str:
    used, (rows, columns) = read.guesses.reading, read.cells.shape
    source = f" from the sheet “{used.sheet}”" if used.sheet else ""
    if read.matrix:
        return f"Read a {read.matrix} matrix of {counted(rows, 'variable')}{source}."
    manner = listed(list(_manners(used)), most=10)
    return (
        f"Read {counted(rows, 'row')} and {counted(columns, 'column')}{source}{f', {manner}' * bool(manner)}."
    )


def _manners(used: ReadOptions) -> Iterator[str]:
    if used.separator and not used.sheet:
        yield f"separated by {_SEPARATED[used.separator]}"
    if used.decimal == "comma":
        yield "with decimal commas"
    if used.skip_rows:
        yield f"after skipping {counted(used.skip_rows, 'line')}"
    if used.header_rows is not None:
        yield f"with {counted(used.header_rows, 'header row') if used.header_rows else 'no header'}"
    if used.footer_rows:
        yield f"without the last {counted(used.footer_rows, 'row')}"
    if used.observations == "columns":
        yield "turned so that the file's columns are the observations"
    if used.layout == "long":
        yield f"pivoted to one column of “{used.pivot_values}” for each “{used.pivot_columns}”"
    if used.average_by:
        yield f"averaged by “{used.average_by}”"


def _join_sentence(read: Table) -> str:
    used = read.guesses.reading
    if not read.sample_columns:
        return ""
    sheet = f" (sheet “{used.samples_sheet}”)" if len(read.sample_sheets) > 1 else ""
    return f"The sample sheet's “{used.join_on}”{sheet} was matched with the table's “{used.join_by}”."
