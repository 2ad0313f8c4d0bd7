"""A Dash application whose page loads only the scripts that it needs."""

import re
from typing import Any

from dash import Dash

# Dash adds these to every page. The polyfill slows Plotly, for browsers that cannot run the page anyway.
_UNUSED = re.compile(r'<script src="[^"]*/dash/(deps/polyfill@|dash_table/)[^"]*"></script>')
_GRID = re.compile(r'<script src="([^"]*/dash_ag_grid/[^"]*)"></script>')


class Application(Dash):
    def interpolate_index(self, **parts: Any) -> str:  # type: ignore[override]
        # assets/page/deferred.js loads the grid's script when a grid comes into sight.
        scripts = _GRID.sub(r'<template id="grid-script" data-src="\1"></template>', parts["scripts"])
        parts["scripts"] = _UNUSED.sub("", scripts)
        return str(super().interpolate_index(**parts))  # type: ignore[no-untyped-call]
