"""Every failure is answered with a sentence: as JSON, or as a small page for a browser that navigated."""

from flask import Flask, Response, jsonify, request
from markupsafe import Markup
from werkzeug.exceptions import HTTPException, InternalServerError

from pcascope.analysis.notices import InputError
from pcascope.analysis.pipeline.stage import UnavailableError
from pcascope.service.archive import TooLargeError
from pcascope.service.store import DISK_FULL, UnknownTable, is_disk_full

_PAGE = Markup("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>PCAscope</title>
<style>
  :root {{ color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }}
  main {{ max-width: 26rem; margin: 20vh auto; padding: 0 1rem }}
  input, button {{ font: inherit; padding: .4rem .7rem }}
</style>
<main><h1>PCAscope</h1><p>{sentence}</p>{form}</main>
</html>""")


def is_navigation() -> bool:
    """Whether a browser will show the answer as a page. Scripts accept anything, and name no type."""
    return "text/html" in request.accept_mimetypes.values()


def refusal(status: int, sentence: str, form: str = "") -> Response:
    if is_navigation():
        return Response(_PAGE.format(sentence=sentence, form=form), status)
    response = jsonify(error=sentence)
    response.status_code = status
    return response


def install(server: Flask) -> None:
    server.register_error_handler(InputError, lambda error: refusal(422, str(error)))
    server.register_error_handler(TooLargeError, lambda error: refusal(413, str(error)))
    server.register_error_handler(UnavailableError, lambda error: refusal(503, str(error)))
    server.register_error_handler(UnknownTable, lambda error: refusal(error.status, str(error)))
    server.register_error_handler(HTTPException, _explain)


def _explain(error: HTTPException) -> Response:
    cause = error.original_exception if isinstance(error, InternalServerError) else None
    if cause and is_disk_full(cause):
        return refusal(507, DISK_FULL)
    return refusal(error.code or 500, error.description or error.name)
