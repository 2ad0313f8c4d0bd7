"""The measures of how variables and components relate, with or without rotation."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.variables.components import Components


@dataclass(frozen=True)
class Measures:
    """The matrices are variables × kept components.

    A categorical column that stands for its dummies has no direction. Its loading is the correlation
    ratio η between it and the component, and its weight the length of its dummies' weights.
    """

    names: tuple[str, ...]
    components: tuple[str, ...]  # "PC1", or "RC1" once rotated
    titles: tuple[str, ...]  # the same, or the user's names
    weights: Matrix  # columns of unit length
    loadings: Matrix  # correlations with the components; after an oblique rotation, the pattern
    structure: Matrix  # correlations with the components, whatever the rotation
    contributions: Matrix  # the percentage of the component that is due to the variable
    cos2: Matrix  # the share of the variable's variance that the component holds
    index: Matrix  # Vieira's index of loadings
    communalities: Vector  # the share of each variable's variance that the kept components hold
    explained: Vector  # each component's share of the total variance
    unsigned: Mask  # the rows that sum a column's dummies


def measures(prepared: Prepared, components: Components, kept: int, *, by_source: bool = False) -> Measures:
    fit, kept = components.fit, min(kept, len(components))
    # Covariances of the variables with components of unit variance; if those correlate, regression weights.
    patterns = components.directions(kept) * components.spreads[:kept]
    sizes = np.sum(patterns**2, axis=0)

    names, variances = prepared.variables, fit.variances
    loadings, structure = components.loadings(kept), components.structure(kept)
    shared = structure**2 * variances[:, None]
    held = np.square(fit.weights[:, :kept]) @ fit.eigenvalues[:kept]
    index = patterns**2 * sizes / np.sqrt(variances)[:, None]
    unsigned = np.zeros(len(names), dtype=bool)
    if by_source and prepared.dummies.any():
        sources, first = np.unique(prepared.source_of, return_index=True)
        names = tuple(prepared.sources[source] for source in sources.tolist())
        unsigned = prepared.dummies[first]
        lengths = np.sqrt(np.add.reduceat(patterns**2, first))
        variances, index, held, shared = (
            np.add.reduceat(each, first) for each in (variances, index, held, shared)
        )
        # The dummies of L levels span L − 1 directions of equal variance.
        directions = np.maximum(np.diff(first, append=len(patterns)) - 1, 1)
        spreads = np.sqrt(variances / directions)[:, None]
        patterns = np.where(unsigned[:, None], lengths, patterns[first])
        loadings = np.where(unsigned[:, None], np.minimum(lengths / spreads, 1), loadings[first])
        structure = np.where(unsigned[:, None], np.minimum(np.sqrt(shared) / spreads, 1), structure[first])

    weights = patterns / np.sqrt(sizes)
    return Measures(
        names=names,
        components=components.codes[:kept],
        titles=components.titles[:kept],
        weights=weights,
        loadings=loadings,
        structure=structure,
        contributions=100 * weights**2,
        cos2=shared / variances[:, None],
        index=index,
        communalities=held / variances,
        explained=components.explained[:kept],
        unsigned=unsigned,
    )


def in_blocks(loadings: Matrix) -> Indices:
    """The variables by the component that they load most on, and then by that loading."""
    strengths = np.abs(loadings)
    return np.lexsort((-strengths.max(axis=1), strengths.argmax(axis=1)))
