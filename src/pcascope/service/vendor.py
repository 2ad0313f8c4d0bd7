"""Serves Bootstrap and plotly.js from their Python packages, so that the page asks no other host."""

from importlib.metadata import distribution, version
from pathlib import Path

from flask import Flask, Response, send_from_directory

_YEAR = 365 * 24 * 3600


def package_folder(name: str, folder: str) -> Path:
    """Found without importing the package."""
    return Path(str(distribution(name).locate_file(folder)))


def stylesheets(prefix: str) -> list[str]:
    base = f"{prefix}vendor/bootstrap-{version('Bootstrap-Flask')}"
    return [f"{base}/bootstrap.min.css", f"{base}/font/bootstrap-icons.min.css"]


def scripts(prefix: str) -> list[str]:
    return [f"{prefix}vendor/plotly-{version('plotly')}.js"]


def install(server: Flask, prefix: str) -> None:
    @server.get(f"{prefix}vendor/bootstrap-<release>/<path:name>")
    def bootstrap(release: str, name: str) -> Response:
        folder = package_folder("Bootstrap-Flask", "flask_bootstrap/static/bootstrap5/css")
        return send_from_directory(folder, name, max_age=_YEAR)

    @server.get(f"{prefix}vendor/plotly-<release>.js")
    def plotly(release: str) -> Response:
        return send_from_directory(
            package_folder("plotly", "plotly/package_data"), "plotly.min.js", max_age=_YEAR
        )
