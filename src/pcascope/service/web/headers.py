"""The content security policy and the other headers that every answer carries."""

import re
import secrets
from base64 import b64encode
from collections.abc import Collection
from hashlib import sha256

from flask import Flask, Response

_POLICY = "; ".join(
    [
        "default-src 'self'",
        "script-src 'self' 'unsafe-eval' 'nonce-{nonce}'",  # Plotly compiles its WebGL code at run time
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data: blob:",
        "font-src 'self' data:",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
    ]
)
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex, nofollow",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), microphone=(), geolocation=()",
    "Cache-Control": "no-store",  # scripts and styles bring their own
}


def install(server: Flask, script_hashes: Collection[str]) -> None:
    @server.after_request
    def add_headers(response: Response) -> Response:
        nonce = secrets.token_urlsafe(16)
        if response.mimetype == "text/html" and not (
            response.is_streamed or "Content-Disposition" in response.headers
        ):
            response.set_data(_with_nonce(response.get_data(), nonce, script_hashes))
        for name, value in {**_HEADERS, "Content-Security-Policy": _POLICY.format(nonce=nonce)}.items():
            response.headers.setdefault(name, value)
        return response


def _with_nonce(page: bytes, nonce: str, script_hashes: Collection[str]) -> bytes:
    """Mark the page's own scripts. Their hashes would make a header longer than nginx accepts."""

    def mark(script: re.Match[bytes]) -> bytes:
        is_own = f"'sha256-{b64encode(sha256(script[1]).digest()).decode()}'" in script_hashes
        return script[0].replace(b"<script", f'<script nonce="{nonce}"'.encode(), 1) if is_own else script[0]

    return re.sub(rb"<script[^>]*>(.*?)</script>", mark, page, flags=re.DOTALL)
