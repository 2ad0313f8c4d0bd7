"""Whose tables are whose: a browser is known by a random cookie, of which only a digest is stored."""

import secrets
from datetime import timedelta

from flask import Response, after_this_request, has_request_context, request

from pcascope.service import clients
from pcascope.service.files import digest
from pcascope.service.settings import Settings

_COOKIE = "pcascope_owner"
_LONGEST_THAT_BROWSERS_KEEP = timedelta(days=400)


def current() -> str | None:
    token = request.cookies.get(_COOKIE) if has_request_context() else None
    return digest(token) if token else None


def enrol(settings: Settings) -> str | None:
    """The current owner, who gets a cookie or has it renewed. Outside a request there is none."""
    if not has_request_context():
        return None
    token = request.cookies.get(_COOKIE) or secrets.token_urlsafe(32)
    after_this_request(
        lambda reply: with_cookie(reply, settings, _COOKIE, token, _LONGEST_THAT_BROWSERS_KEEP)
    )
    return digest(token)


def with_cookie(response: Response, settings: Settings, name: str, value: str, life: timedelta) -> Response:
    secure = request.is_secure or (settings.public_url or "").startswith(f"https://{clients.host()}/")
    response.set_cookie(
        name, value, life, path=settings.url_prefix, secure=secure, httponly=True, samesite="Lax"
    )
    return response
