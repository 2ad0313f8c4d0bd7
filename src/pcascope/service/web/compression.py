"""Pages, scripts, styles and JSON travel as gzip to the clients that take it."""

import gzip
from functools import lru_cache

from flask import Flask, Response, request

from pcascope.service.files import MEGABYTE

_TEXTS = ("text/html", "text/css", "text/javascript", "application/javascript", "application/json")
_SMALLEST = 1000  # bytes
# A larger answer is mostly packed numbers, which take longer to compress than they save on a local network.
_LARGEST_ANSWER = MEGABYTE


def install(server: Flask) -> None:
    @server.after_request
    def compress(response: Response) -> Response:
        is_file = bool(response.cache_control.max_age)  # scripts and styles
        is_download = "attachment" in response.headers.get("Content-Disposition", "")
        if response.status_code != 200 or response.mimetype not in _TEXTS or is_download:
            return response
        response.vary.add("Accept-Encoding")
        size = response.content_length or 0
        if request.accept_encodings["gzip"] and size >= _SMALLEST and (is_file or size <= _LARGEST_ANSWER):
            response.direct_passthrough = False
            content = response.get_data()
            response.set_data(_packed_once(content) if is_file else gzip.compress(content, compresslevel=1))
            response.content_encoding = "gzip"
            del response.headers["Accept-Ranges"]
            if tag := response.get_etag()[0]:
                response.set_etag(tag, weak=True)
        return response


@lru_cache(maxsize=64)
def _packed_once(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=6, mtime=0)
