"""Serves the page's scripts and styles, each under an address that names its version.

Bootstrap and plotly.js come from their Python packages, so that the page asks no other host.
"""

from hashlib import sha256
from importlib.metadata import distribution, version
from pathlib import Path

from flask import Flask, Response, send_from_directory

_YEAR = 365 * 24 * 3600
_ASSETS = Path(__file__).parent.with_name("assets")


def package_folder(name: str, folder: str) -> Path:
    """Found without importing the package."""
    return Path(str(distribution(name).locate_file(folder)))


def _own(suffix: str) -> bytes:
    """All of the page's scripts or styles as one file, the top folder's first."""
    paths = sorted(_ASSETS.rglob(f"*.{suffix}"), key=lambda path: (path.parent.parts, path.name))
    return b"\n".join(path.read_bytes() for path in paths)


def _own_address(prefix: str, suffix: str) -> str:
    return f"{prefix}vendor/pcascope-{sha256(_own(suffix)).hexdigest()[:12]}.{suffix}"


def stylesheets(prefix: str) -> list[str]:
    base = f"{prefix}vendor/bootstrap-{version('Bootstrap-Flask')}"
    return [f"{base}/bootstrap.min.css", f"{base}/font/bootstrap-icons.min.css", _own_address(prefix, "css")]


def scripts(prefix: str) -> list[str | dict[str, str]]:
    plotly = {"src": f"{prefix}vendor/plotly-{version('plotly')}.js", "id": "plotly-script", "async": "async"}
    return [plotly, _own_address(prefix, "js")]


def install(server: Flask, prefix: str) -> None:
    @server.get(f"{prefix}vendor/pcascope-<release>.<any(js, css):suffix>")
    def own(release: str, suffix: str) -> Response:
        response = Response(_own(suffix), mimetype="text/css" if suffix == "css" else "text/javascript")
        response.cache_control.max_age = _YEAR
        return response

    @server.get(f"{prefix}vendor/bootstrap-<release>/<path:name>")
    def bootstrap(release: str, name: str) -> Response:
        folder = package_folder("Bootstrap-Flask", "flask_bootstrap/static/bootstrap5/css")
        return send_from_directory(folder, name, max_age=_YEAR)

    @server.get(f"{prefix}vendor/plotly-<release>.js")
    def plotly(release: str) -> Response:
        return send_from_directory(
            package_folder("plotly", "plotly/package_data"), "plotly.min.js", max_age=_YEAR
        )
