"""The dashboard, opened from Python."""

import tempfile
import webbrowser
from pathlib import Path

from pcascope.library.inputs import Data
from pcascope.library.result import Result, analyze
from pcascope.service.background import link_to


def show(data: Data | Result, /, *, open_browser: bool = True, **settings: object) -> str:
    """Open a table or a result in the dashboard, and return the link.

    The server runs beside this process and only for this computer. It ends, and deletes its copy of the
    table, when this process does.
    """
    result = (
        data.changed(**settings) if isinstance(data, Result) else analyze(data, progress=True, **settings)
    )
    with tempfile.TemporaryDirectory(prefix="pcascope-") as folder:
        result.save(saved := Path(folder, "shown.pcascope"))
        link = link_to(saved)
    if open_browser:
        webbrowser.open(link)
    return link
