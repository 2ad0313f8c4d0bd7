"""The colours of both themes, and the one Plotly template."""

from typing import get_args

from pcascope.analysis.options.figure_style import Font, Symbol
from pcascope.components.live import Ink

THEMES = {
    "light": {
        "paper": "#ffffff",
        "text": "#1c2433",
        "muted": "#5c6678",
        "grid": "#edf0f4",
        "axis": "#c3cad6",
        "accent": "#2459d6",
        "weaker": "#93b4f5",
        "noise": "#c9cfda",
        "threshold": "#c2410c",
        "band": "rgba(92, 102, 120, 0.2)",
        "arrow": "#3b4557",
        "faint": "rgba(59, 69, 87, 0.25)",
        "halo": "rgba(255, 255, 255, 0.72)",
        "glow": "0 0 2px #ffffff, 0 0 2px #ffffff, 0 0 3px #ffffff",
    },
    "dark": {
        "paper": "#1a202c",
        "text": "#e6eaf2",
        "muted": "#a0aabd",
        "grid": "#262e3d",
        "axis": "#485369",
        "accent": "#7aa5ff",
        "weaker": "#41619f",
        "noise": "#4a5468",
        "threshold": "#fb9a5b",
        "band": "rgba(160, 170, 189, 0.25)",
        "arrow": "#d3d9e6",
        "faint": "rgba(211, 217, 230, 0.28)",
        "halo": "rgba(26, 32, 44, 0.72)",
        "glow": "0 0 2px #1a202c, 0 0 2px #1a202c, 0 0 3px #1a202c",
    },
}

PAPER, TEXT, MUTED = Ink("paper"), Ink("text"), Ink("muted")
ACCENT, WEAKER, NOISE = Ink("accent"), Ink("weaker"), Ink("noise")
THRESHOLD, BAND, AXIS = Ink("threshold"), Ink("band"), Ink("axis")

# Okabe and Ito's colours, then Paul Tol's: told apart with every common colour blindness.
GROUP_COLOURS = (
    *("#1f83c4", "#e0662a", "#009e73", "#cc79a7", "#e6a800", "#56b4e9"),
    *("#8a6bd1", "#999933", "#aa4466", "#44aa99", "#a8763e", "#7f8b9c"),
)
SYMBOLS: tuple[Symbol, ...] = get_args(Symbol)

# Arimo has Arial's measures, and stands in for it where it is not installed.
FONT_FAMILIES: dict[Font, str] = {
    "arial": "Arial, Arimo, sans-serif",
    "noto-sans": "'Noto Sans', sans-serif",
    "noto-serif": "'Noto Serif', serif",
}


def shade(value: float, signed: bool) -> str:
    """Blue, or orange for the positive side of a signed scale. It fades into the paper of either theme."""
    rgb = "224,102,42" if signed and value >= 0 else "59,125,216"
    return f"rgba({rgb},{0.03 + 0.97 * min(abs(value), 1):.2f})"


_AXIS = {
    "gridcolor": Ink("grid"),
    "linecolor": AXIS,
    "zerolinecolor": AXIS,
    "zerolinewidth": 1,
    "automargin": True,
    "exponentformat": "power",  # Plotly's own "150µ" reads as a unit
    "ticklabelstandoff": 4,
    "title": {"standoff": 8, "font": {"size": 12}},
    "tickfont": {"color": MUTED, "size": 11},
}
_SCENE_AXIS = {
    "gridcolor": AXIS,
    "zerolinecolor": MUTED,
    "showbackground": False,
    "nticks": 5,
    "tickfont": {"size": 10},
}

TEMPLATE = {
    "layout": {
        "font": {"family": FONT_FAMILIES["arial"], "size": 12, "color": TEXT},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        # Room for usual axes from the start: each time a margin has to grow, Plotly draws again.
        "margin": {"l": 62, "r": 12, "t": 12, "b": 50},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "scene": {"xaxis": _SCENE_AXIS, "yaxis": _SCENE_AXIS, "zaxis": _SCENE_AXIS},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "font": {"size": 11},
            "itemsizing": "constant",
            "tracegroupgap": 0,
            "traceorder": "normal",
            "itemdoubleclick": False,
            "maxheight": 10_000,  # a legend that scrolls loses entries in a file
            "bgcolor": "rgba(0,0,0,0)",
        },
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": AXIS, "font": {"color": TEXT}},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": MUTED, "activecolor": ACCENT, "orientation": "v"},
    }
}
