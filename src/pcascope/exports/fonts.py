"""The font files that the page, the report and PDFs share."""

from base64 import b64encode
from pathlib import Path

import fontpkg  # type: ignore[import-untyped]

from pcascope.analysis.options.figure_style import Font

FAMILIES: dict[Font, str] = {"arial": "Arimo", "noto-sans": "Noto Sans", "noto-serif": "Noto Serif"}


def font_file(family: str, style: str = "normal") -> Path:
    return Path(fontpkg.path(family, style=style))


def font_rules(font: Font) -> str:
    """CSS that carries the font, and sets a page in it. Arial, or its like, is on nearly every computer."""
    if font == "arial":
        return ""
    family, content = FAMILIES[font], b64encode(font_file(FAMILIES[font]).read_bytes()).decode()
    source = f"font-weight: 100 900; src: url(data:font/ttf;base64,{content});"
    return f'@font-face {{ font-family: "{family}"; {source} }}\n:root {{ font-family: "{family}"; }}'
