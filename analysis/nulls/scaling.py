"""The second opinion that a table of very unequal variances needs."""

from dataclasses import replace

import numpy as np

from pcascope.analysis.pca import column_variances
from pcascope.analysis.prepared import Prepared

VERY_UNEQUAL = 10  # the largest variance, as a multiple of the median


def standardised(prepared: Prepared) -> Prepared | None:
    """The table at unit variance, if a few large variables could blind the test of it as it is."""
    # Spectra are left unscaled on purpose: unit variance would blow up the noise between their bands.
    if prepared.scale == "unit" or prepared.kind == "spectra":
        return None
    variances = column_variances(prepared.tested)
    if variances.max() < VERY_UNEQUAL * np.quantile(variances, 0.5, method="lower"):
        return None
    # Dummies keep their weights, which already match variables of unit variance.
    spreads = np.where(prepared.dummies | (variances == 0), 1.0, np.sqrt(variances))
    return replace(
        prepared,
        matrix=prepared.tested / spreads,
        mean_filled=None,
        scale="unit",
        divisors=prepared.divisors * spreads,
    )
