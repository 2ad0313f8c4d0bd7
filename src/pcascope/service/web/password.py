"""The optional password: a form and a cookie for browsers, HTTP Basic for scripts."""

import hmac
import os
import secrets
import time
from datetime import timedelta
from hashlib import sha256
from pathlib import Path

from flask import Flask, Response, request
from itsdangerous import TimestampSigner
from markupsafe import Markup

from pcascope.service.files import digest, lock
from pcascope.service.owners import with_cookie
from pcascope.service.settings import Settings
from pcascope.service.web.errors import is_navigation, refusal

ATTEMPTS_A_MINUTE = 10

_COOKIE = "pcascope_session"
_SESSION = timedelta(days=30)
# With no action, the form returns to the link that was asked for.
_FORM = Markup(
    '<form method="post"><input type="password" name="pcascope_password" aria-label="Password" '
    'autocomplete="current-password" autofocus required> <button>Sign in</button></form>'
)


def install(server: Flask, settings: Settings, password: str) -> None:
    # Changing the password ends every session.
    signer = TimestampSigner(_secret(settings.data_dir), salt=password, digest_method=sha256)
    attempts = settings.data_dir / "cache" / "attempts"

    @server.before_request
    def require_password() -> Response | None:
        session = request.cookies.get(_COOKIE, "")
        if request.endpoint == "healthz" or signer.validate(session, int(_SESSION.total_seconds())):
            return None
        basic = request.authorization.password if request.authorization else None
        typed = _typed_password()
        if (offered := typed or basic) is None:
            return _ask(401, "This server needs a password.")
        right = hmac.compare_digest(offered.encode(), password.encode())
        if not _may_try(attempts, counts=not right):
            response = _ask(429, "Too many wrong passwords. Try again in a minute.")
            response.headers["Retry-After"] = "60"
            return response
        if not right:
            return _ask(401, "That is not the password.")
        if not typed:
            return None
        back = Response(status=303, headers={"Location": "/" + request.full_path.lstrip("/\\").rstrip("?")})
        return with_cookie(back, settings, _COOKIE, signer.sign("session").decode(), _SESSION)


def _typed_password() -> str | None:
    # curl sends uploads as forms too, and theirs is a body that must stay unread.
    is_form = request.method == "POST" and is_navigation()
    is_short = 0 < (request.content_length or 0) < 4096
    return request.form.get("pcascope_password") if is_form and is_short else None


def _ask(status: int, sentence: str) -> Response:
    response = refusal(status, sentence, _FORM)
    # Under "no-referrer" a form's Origin header is null. This policy sends no path either.
    response.headers["Referrer-Policy"] = "strict-origin"
    # Some scripts send their password only when challenged. A browser, known by the languages that it
    # asks for, would answer with a dialog of its own.
    if status == 401 and "Accept-Language" not in request.headers:
        response.headers["WWW-Authenticate"] = 'Basic realm="PCAscope", charset="UTF-8"'
    return response


def _may_try(folder: Path, *, counts: bool) -> bool:
    """Count wrong attempts from an address, across processes, as the length of a file."""
    folder.mkdir(parents=True, exist_ok=True)
    tally = folder / digest(request.remote_addr)
    with lock(tally.with_suffix(".lock"), wait=True):
        recent = tally.exists() and time.time() - tally.stat().st_mtime < 60
        wrong = tally.stat().st_size if recent else 0
        if counts and wrong < ATTEMPTS_A_MINUTE:
            tally.touch()
            os.truncate(tally, wrong + 1)  # which needs no room on the disk
        return wrong < ATTEMPTS_A_MINUTE


def _secret(data_dir: Path) -> bytes:
    path = data_dir / "secret"
    with lock(data_dir / "cache" / "secret.lock", wait=True):
        path.touch(0o600)
        if not path.stat().st_size:
            path.write_bytes(secrets.token_bytes(32))
        return path.read_bytes()
