"""A component in words."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from pcascope.analysis.arrays import Indices, Vector
from pcascope.analysis.notices import listed

Tier = Literal["clear", "weaker", "partly noise", "noise"]


def describe(
    names: Sequence[str], loadings: Vector, component: str, cutoff: float, *, in_bands: bool = False
) -> str:
    """Name the variables whose loadings reach the cut-off, strongest first. Spectra have bands of them."""
    clauses = []
    for verb, signed in (("rises", loadings), ("falls", -loadings)):
        large = np.flatnonzero((signed >= cutoff) & (signed > 0))
        if len(large):
            if in_bands:
                named = _bands(names, signed, large)
            else:
                named = [names[at] for at in large[np.argsort(-signed[large], kind="stable")].tolist()]
            clauses.append(f"{verb} with {listed(named, most=4)}")
    if clauses:
        return f"{component} {(', and ' if ' and ' in clauses[0] else ' and ').join(clauses)}."
    nearest = int(np.abs(loadings).argmax())
    return (
        f"No variable has a loading of {cutoff:g} or more on {component}; "
        f"the nearest is {names[nearest]} ({loadings[nearest]:.2f})."
    )


def _bands(names: Sequence[str], loadings: Vector, large: Indices) -> list[str]:
    """The stretches of neighbours among the large loadings, the one that holds most first."""
    bands = np.split(large, np.flatnonzero(np.diff(large) > 1) + 1)
    bands.sort(key=lambda band: -np.sum(loadings[band] ** 2))
    return [names[band[0]] + (f"–{names[band[-1]]}" if len(band) > 1 else "") for band in bands]


def tier_of(position: int, rotated: int, clear: int, weaker: int) -> Tier:
    """How real a component is. A rotated one mixes all that were rotated, and is as real as the last."""
    last = max(position, rotated - 1)
    if last < clear + weaker:
        return "clear" if last < clear else "weaker"
    return "partly noise" if position < rotated and clear + weaker else "noise"


def leading_components(count: int) -> str:
    return "the first component" if count == 1 else f"the first {count:,} components"
