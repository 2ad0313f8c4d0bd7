"""Levels of a categorical column that look like one level spelled in several ways."""

import re

from pcascope.analysis.preparing.categories import folded

MOST_LEVELS = 200  # searched for abbreviations


def spelling_variants(counts: dict[str, int]) -> dict[str, str]:
    """For each level that seems to be a variant or an abbreviation, the level that it stands for."""
    commonest: dict[str, str] = {}
    for level in sorted(counts, key=lambda level: -counts[level]):
        commonest.setdefault(folded(level), level)
    levels = list(commonest.values())
    meanings = {}
    for short in levels if len(levels) <= MOST_LEVELS else ():
        longer = [full for full in levels if _abbreviates(short, full)]
        if len(longer) == 1:
            meanings[short] = longer[0]
    # "Car" beside "Carpet" is no evidence on its own; it is in a column that is untidy in other ways too.
    untidy = len(meanings) + len(counts) - len(levels) > 1
    meanings = {short: full for short, full in meanings.items() if untidy or _clearly(short, full)}
    goals = {level: commonest[folded(level)] for level in counts}
    goals = {level: meanings.get(goal, goal) for level, goal in goals.items()}
    return {level: goal for level, goal in goals.items() if level != goal}


def _initials(text: str) -> str:
    return "".join(word[0] for word in re.findall(r"[^\W_]+", text.casefold()))


def _abbreviates(short: str, full: str) -> bool:
    if re.search(r"[,;+/|&]", full):  # a combination of levels, such as "MF,FW"
        return False
    letters = short.casefold().replace(".", "")
    if not letters.isalpha() or len(letters) > 4 or len(full) <= len(letters) + full.isupper():
        return False
    return letters == _initials(full) or (full.isalpha() and full.casefold().startswith(letters))


def _clearly(short: str, full: str) -> bool:
    return len(short) > 1 and (not full.isalpha() or short.endswith(".") or short[0] != full[0])
