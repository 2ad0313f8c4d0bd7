"""A figure's SVG as a PDF of the same size, with its fonts embedded."""

from functools import cache
from xml.etree import ElementTree

import vl_convert

from pcascope.analysis.notices import InputError
from pcascope.exports.fonts import FAMILIES, font_file

_SVG = "{http://www.w3.org/2000/svg}"
_POINTS_PER_MM = 72 / 25.4
# What Plotly draws with. Filters and patterns, which can take very long, are not among them.
_TAGS = {
    _SVG + tag
    for tag in (
        *("svg", "g", "defs", "clipPath", "linearGradient", "stop", "image"),
        *("path", "rect", "line", "circle", "text", "tspan"),
    )
}
_NOT_A_FIGURE = "This is not a figure that PCAscope has drawn."


def svg_to_pdf(svg: bytes) -> bytes:
    root = _checked(svg)
    try:
        for side in ("width", "height"):  # the converter makes a point of each pixel
            root.set(side, str(float(root.get(side, "").removesuffix("mm")) * _POINTS_PER_MM))
        _register_fonts()
        return vl_convert.svg_to_pdf(ElementTree.tostring(root, encoding="unicode"))
    except (ValueError, RecursionError):
        raise InputError(_NOT_A_FIGURE) from None


def _checked(svg: bytes) -> ElementTree.Element:
    """The converter would open any file or address that an image names."""
    try:
        root = ElementTree.fromstring(svg)
    except ElementTree.ParseError:
        raise InputError(_NOT_A_FIGURE) from None
    for element in root.iter():
        links = (value for name, value in element.attrib.items() if name.endswith("href"))
        if element.tag not in _TAGS or not all(link.startswith("data:image/png;") for link in links):
            raise InputError(_NOT_A_FIGURE)
    return root


@cache
def _register_fonts() -> None:
    for family in FAMILIES.values():
        vl_convert.register_font_directory(str(font_file(family).parent))
