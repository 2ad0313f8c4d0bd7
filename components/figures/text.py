"""Text for Plotly, which would otherwise render users' markup and expand their %{templates}."""

import html
from collections.abc import Iterable


def literal(text: str) -> str:
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def literals(texts: Iterable[str]) -> list[str]:
    return [literal(text) for text in texts]


def short(text: str, most: int = 28) -> str:
    """A name that fits an axis or a legend. Both ends stay, since long names often differ only at one."""
    if len(text) > most:
        level = len(text) - text.rfind(": ")  # of a dummy, which says more than its column's name
        end = level if level <= most - 5 else most // 3
        text = f"{text[: most - end - 1]}…{text[-end:]}"
    return literal(text)
