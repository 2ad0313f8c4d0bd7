"""The optional password: a form and a cookie for browsers, HTTP Basic for scripts."""

import fcntl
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

from pcascope.service.files import digest, opened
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
    signer = TimestampSigner(_secret(settings.data_dir / "secret"), salt=password, digest_method=sha256)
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
    return response


def _may_try(folder: Path, *, counts: bool) -> bool:
    """Count wrong attempts from an address, across processes, as the length of a file."""
    folder.mkdir(parents=True, exist_ok=True)
    with opened(folder / digest(request.remote_addr)) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        status = os.fstat(descriptor)
        wrong = status.st_size if time.time() - status.st_mtime < 60 else 0
        if counts and wrong < ATTEMPTS_A_MINUTE:
            os.ftruncate(descriptor, wrong + 1)
            os.utime(descriptor)
        return wrong < ATTEMPTS_A_MINUTE


def _secret(path: Path) -> bytes:
    with opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        if not os.fstat(descriptor).st_size:
            os.fchmod(descriptor, 0o600)
            os.write(descriptor, secrets.token_bytes(32))
        return os.pread(descriptor, 32, 0)
