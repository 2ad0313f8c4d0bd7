"""What the figure dialog asks of the server: fonts, and a PDF."""

from flask import Flask, Response, abort, request, send_file

from pcascope.exports.fonts import FAMILIES, font_file

_DAY = 24 * 3600
_LARGEST_SVG = 60_000_000  # bytes


def install(server: Flask, prefix: str) -> None:
    @server.get(f"{prefix}vendor/fonts/<family>/<any(normal, italic):style>.ttf")
    def font(family: str, style: str) -> Response:
        if family not in FAMILIES.values():
            abort(404, "There is no such font.")
        return send_file(font_file(family, style), max_age=_DAY)

    @server.post(f"{prefix}figure.pdf")
    def figure_pdf() -> Response:
        from pcascope.exports.pdf import svg_to_pdf  # a large library, which few requests need

        request.max_content_length = _LARGEST_SVG
        return Response(svg_to_pdf(request.get_data()), mimetype="application/pdf")
