"""The font files that the page, the report and PDFs share."""

from base64 import b64encode
from pathlib import Path

import fontpkg

from pcascope.analysis.options.figure_style import Font

FAMILIES: dict[Font, str] = {"arial": "Arimo", "noto-sans": "Noto Sans", "noto-serif": "Noto Serif"}


def font_file(family: str, style: str = "normal") -> Path:
    return Path(fontpkg.path(family, style=style))


def embedded(font: Font) -> str:
    """CSS that carries the font. Arial, or one with its measures, is on nearly every computer."""
    if font == "arial":
        return ""
    content = b64encode(font_file(FAMILIES[font]).read_bytes()).decode()
    return f'@font-face {{ font-family: "{FAMILIES[font]}"; src: url(data:font/ttf;base64,{content}); }}'
