"""What a name would read like in other encodings. A file that is not Unicode does not say which it has."""

import re
from contextlib import suppress

from pcascope.analysis.notices import Notice, Remedy
from pcascope.analysis.reading.vocabulary import shortened

WESTERN = "windows-1252"
_OTHER_SCRIPTS = {
    "gbk": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "big5": "traditional Chinese",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
}
_OTHER_LATIN = {"windows-1250": "Central European", "windows-1254": "Turkish", "mac-roman": "old Macintosh"}


def previews(data: bytes) -> dict[str, str]:
    """The first cell that is not ASCII, in each encoding that can decode the lines around it."""
    first = None if data.isascii() else re.search(rb"[\x80-\xff]", data)
    if first is None:
        return {}
    start = max(data.rfind(b"\n", 0, first.start()) + 1, first.start() - 100)
    lines = re.sub(rb"[\x80-\xff]+$", b"", data[start : start + 20_000]) or data[start:]
    found = {}
    for encoding in (WESTERN, *_OTHER_SCRIPTS, *_OTHER_LATIN):
        with suppress(UnicodeError):
            cells = re.split(r'[\t\r\n,;|"]', lines.decode(encoding))
            found[encoding] = shortened(cell for cell in cells if not cell.isascii())
    return found


def remedies(found: dict[str, str]) -> tuple[Remedy, ...]:
    others = _OTHER_SCRIPTS if _is_garbled(found) else _OTHER_LATIN
    return tuple(
        Remedy(f"“{found[encoding]}” ({script})", {"encoding": encoding})
        for encoding, script in others.items()
        if encoding in found and found[encoding] != found.get(WESTERN)
    )


def guess_notices(found: dict[str, str]) -> list[Notice]:
    if WESTERN not in found:
        return []
    if _is_garbled(found):
        text = f"Is “{found[WESTERN]}” garbled? The file does not name its encoding, and was read as Western."
        return [
            Notice(text, (*remedies(found), Remedy("Keep this reading", {"encoding": WESTERN})), "warning")
        ]
    text = f"The file does not name its encoding. It was read as Western, as in “{found[WESTERN]}”."
    return [Notice(text, remedies(found))]


def _is_garbled(found: dict[str, str]) -> bool:
    """Western words have an accent here and there. Another script, read as Western, is all accents."""
    name = found.get(WESTERN)
    return name is None or bool(re.search(r"[^\0-\x7f]{3}|^[^\0-\x7f]{2}(?![a-z])|([^\0-\x7f].){3}", name))
