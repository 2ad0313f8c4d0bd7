"""What is done along each row of a table of spectra: scatter correction, smoothing and derivatives."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector

POLYNOMIAL_ORDER = 2


@dataclass(frozen=True)
class SpectralSteps:
    """In the order in which they are taken."""

    msc: bool = False
    window: int | None = None  # points of the Savitzky–Golay filter
    derivative: int = 0

    def apply(self, spectra: Matrix, reference: Vector) -> Matrix:
        """The reference is the mean spectrum of the training rows."""
        spectra = _interpolated(spectra, reference)
        if self.msc:
            spectra = _scatter_corrected(spectra, reference)
        if self.window:
            from scipy.signal import savgol_filter

            spectra = savgol_filter(spectra, self.window, POLYNOMIAL_ORDER, self.derivative, axis=1)
        return spectra


def _interpolated(spectra: Matrix, reference: Vector) -> Matrix:
    """A gap gets the reference's shape at the level of its neighbours. A mean would leave a spike."""
    gaps = np.isnan(spectra)
    if not gaps.any():
        return spectra
    spectra = spectra.copy()
    for row in np.flatnonzero(gaps.any(axis=1)):
        absent, seen = np.flatnonzero(gaps[row]), np.flatnonzero(~gaps[row])
        offsets = np.interp(absent, seen, spectra[row, seen] - reference[seen]) if len(seen) else 0
        spectra[row, absent] = reference[absent] + offsets
    return spectra


def _scatter_corrected(spectra: Matrix, reference: Vector) -> Matrix:
    """Regress each spectrum on the reference, and undo its offset and its slope."""
    shape = reference - reference.mean()
    centred = spectra - spectra.mean(axis=1, keepdims=True)
    slopes = centred @ shape / (shape @ shape or 1)
    return np.asarray(centred / np.where(slopes == 0, 1, slopes)[:, None] + reference.mean())
