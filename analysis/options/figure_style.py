"""How every figure looks. Most of these are lists of KEY=TEXT, which Python may give as a dict."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, get_args
from urllib.parse import unquote

from pydantic import BeforeValidator, Field, PositiveInt, StringConstraints

from pcascope.analysis.options.base import OptionGroup

Font = Literal["arial", "noto-sans", "noto-serif"]
# The only ones that Plotly also draws in three dimensions.
Symbol = Literal["circle", "square", "diamond", "cross", "x", "circle-open", "square-open", "diamond-open"]

MOST_PANELS = 8
USUAL_FONT_SIZE = 7  # points, in a downloaded figure


def entries(items: Iterable[str]) -> dict[str, str]:
    """A key holds its own = and % as %3D and %25."""
    return {unquote(key): text for key, _, text in (item.partition("=") for item in items)}


def _from_dict(value: object) -> object:
    if not isinstance(value, Mapping):
        return value
    return [f"{str(key).replace('%', '%25').replace('=', '%3D')}={text}" for key, text in value.items()]


def _ending(pattern: str) -> StringConstraints:
    return StringConstraints(pattern=f"^[^=]+=({pattern})$")


_OR_DICT = BeforeValidator(_from_dict)
_Text = Annotated[str, _ending(".{1,200}")]
_Colour = Annotated[str, _ending("#[0-9a-fA-F]{6}")]
_Symbol = Annotated[str, _ending("|".join(get_args(Symbol)))]
_Place = Annotated[str, _ending("[0-9]{1,4}")]
_Choice = Annotated[str, _ending("show|hide")]
_Shift = Annotated[str, _ending("-?[0-9]{1,4},-?[0-9]{1,4}")]


class FigureStyle(OptionGroup):
    font: Font = "arial"
    font_size: float = Field(USUAL_FONT_SIZE, ge=4, le=24)
    point_size: float = Field(1, ge=0.2, le=4)  # times the size that suits their number

    # A group's key is COLUMN:LEVEL.
    group_name: Annotated[tuple[_Text, ...], _OR_DICT] = ()
    group_colour: Annotated[tuple[_Colour, ...], _OR_DICT] = ()
    group_symbol: Annotated[tuple[_Symbol, ...], _OR_DICT] = ()
    group_place: Annotated[tuple[_Place, ...], _OR_DICT] = ()
    hidden_groups: tuple[str, ...] = ()

    rename: Annotated[tuple[_Text, ...], _OR_DICT] = ()  # by a variable's or column's name
    arrow_label: Annotated[tuple[_Choice, ...], _OR_DICT] = ()  # by a variable's name
    named_rows: tuple[PositiveInt, ...] = ()  # row numbers in the table, from 1
    # FIGURE:LABEL=RIGHT,DOWN: where a dragged label stands, in pixels from its point.
    label_shift: Annotated[tuple[_Shift, ...], _OR_DICT] = ()

    figure_width: float = Field(183, ge=50, le=500)  # millimetres
    figure_height: float | None = Field(None, ge=30, le=500)  # None suits it to the figure
    figure_panels: tuple[str, ...] = Field((), max_length=MOST_PANELS)  # see views/figure_dialog.py
    figure_columns: int = Field(2, ge=1, le=4)
