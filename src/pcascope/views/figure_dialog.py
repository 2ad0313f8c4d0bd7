"""The figure dialog's settings, and the figures that it combines as panels A, B and C."""

from string import ascii_uppercase
from urllib.parse import parse_qsl

from dash.development.base_component import Component
from pydantic import ValidationError

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.components.slots import Figure, Shown
from pcascope.components.widgets import item_chip
from pcascope.views.tracking import PANELS, Slots, TrackedAnalysis, panel

# A panel keeps these as they were when it was added, so that one figure can appear in two ways.
_OWN_TO_A_PANEL = ("plot", "x", "y", "z", "colour", "component")


@panel
def figure_settings(analysis: TrackedAnalysis) -> Slots:
    yield analysis.controls("figure_width", "figure_height", "font", "font_size", "point_size")


@panel
def figure_panels(analysis: TrackedAnalysis) -> Slots:
    chosen = analysis.options.figure_panels
    yield {**analysis.controls("figure_columns"), "figure-panel-tools": Shown(bool(chosen))}
    figures = {item: _figure(analysis, item) for item in chosen}
    found = {item: figure for item, figure in figures.items() if figure}
    chips = [
        _chip(f"{letter}: {figure.title}", item)
        for letter, (item, figure) in zip(ascii_uppercase, found.items(), strict=False)
    ]
    chips += [_chip("Not drawn under these settings", item) for item in chosen if item not in found]
    yield {"figure-panel-list": chips} | {f"figure-panel-{at}": one for at, one in enumerate(found.values())}


def _chip(title: str, item: str) -> Component:
    return item_chip(title, "figure_panels", item, aria_label=f"Remove {title}")


def _figure(analysis: TrackedAnalysis, item: str) -> Figure | None:
    """An item is PANEL/SLOT?QUERY."""
    path, _, query = item.partition("?")
    name, _, slot = path.partition("/")
    given = dict(parse_qsl(query))
    own = {option: given.get(option, Options.model_fields[option].default) for option in _OWN_TO_A_PANEL}
    if name not in PANELS or name == figure_panels.__name__:
        return None
    figure = None
    try:
        for slots in PANELS[name](analysis.under(analysis.untracked.options.changed(**own))):
            figure = slots.get(slot, figure)
    except (InputError, ValidationError):
        return None
    return figure if isinstance(figure, Figure) else None
