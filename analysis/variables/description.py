"""A component in words."""

from collections.abc import Sequence

import numpy as np

from pcascope.analysis.arrays import Vector
from pcascope.analysis.notices import listed


def describe(names: Sequence[str], loadings: Vector, component: str, cutoff: float) -> str:
    """Name the variables whose loadings reach the cut-off, strongest first."""
    clauses = []
    for verb, signed in (("rises", loadings), ("falls", -loadings)):
        large = np.flatnonzero((signed >= cutoff) & (signed > 0))
        if len(large):
            strongest = large[np.argsort(-signed[large], kind="stable")].tolist()
            clauses.append(f"{verb} with {listed([names[at] for at in strongest], most=4)}")
    if clauses:
        return f"{component} {(', and ' if ' and ' in clauses[0] else ' and ').join(clauses)}."
    nearest = int(np.abs(loadings).argmax())
    return (
        f"No variable has a loading of {cutoff:g} or more on {component}; "
        f"the nearest is {names[nearest]} ({loadings[nearest]:.2f})."
    )
