"""The Dash application."""

from pathlib import Path
from urllib.parse import quote

import sklearn.decomposition  # noqa: F401  (slow to import, and the first upload should not wait for it)
from flask import Flask

from pcascope.callbacks import controls, downloads, edits, pages, panels, start, versions
from pcascope.callbacks.application import Application
from pcascope.exports import figure_routes
from pcascope.service import vendor, web
from pcascope.service.core import Service
from pcascope.service.settings import Settings

_ASSETS = Path(__file__).with_name("assets")
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="LOGO">{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""


def create_app(settings: Settings | None = None) -> Flask:
    """By default with the settings of the environment."""
    settings = settings or Settings()
    service, prefix = Service(settings), settings.url_prefix
    # Inline, because browsers fetch a linked icon again whenever the address changes.
    logo = f"data:image/svg+xml,{quote((_ASSETS / 'logo.svg').read_text())}"
    server = Flask("pcascope", root_path=str(_ASSETS.parent), static_folder=None)
    app = Application(
        server=server,  # type: ignore[arg-type]
        title="PCAscope",
        update_title=None,
        url_base_pathname=prefix,
        assets_folder=str(_ASSETS),
        include_assets_files=False,  # vendor.py bundles them
        index_string=_PAGE.replace("LOGO", logo),
        external_stylesheets=[*vendor.stylesheets(prefix)],
        external_scripts=[*vendor.scripts(prefix)],
        suppress_callback_exceptions=True,  # only the open tab is mounted
    )
    downloads.install(server, service)
    app.layout = pages.layout(service)
    pages.register(app, service)
    panels.register(app, service)
    edits.register(app, service)
    controls.register(app)
    start.register(app, service)
    versions.register(app, service)
    vendor.install(server, prefix)
    figure_routes.install(server, prefix)
    web.install(server, service, script_hashes=app.csp_hashes())
    return server
