"""What is done along each row of a table of spectra: scatter correction, smoothing and derivatives."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Matrix, Vector
from pcascope.analysis.notices import InputError, Notice, Remedy, counted
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.preparing.blocks import observed_means

POLYNOMIAL_ORDER = 2
USUAL_WINDOW = 11  # for a derivative that is asked for without one
FLAT = 1e-9  # of the largest value: what rounding leaves of the means of centred columns


@dataclass(frozen=True)
class SpectralSteps:
    """Gaps are closed first, then scatter is corrected, then the filter runs."""

    reference: Vector  # the mean spectrum of the training rows
    msc: bool
    window: int | None  # points of the Savitzky–Golay filter
    derivative: int

    def apply(self, spectra: Matrix) -> Matrix:
        spectra = _interpolated(spectra, self.reference)
        if self.msc:
            spectra = _scatter_corrected(spectra, self.reference)
        if self.window:
            from scipy.signal import savgol_filter

            spectra = savgol_filter(spectra, self.window, POLYNOMIAL_ORDER, self.derivative, axis=1)
        return spectra


def fit_steps(recipe: Recipe, spectra: Matrix, notices: list[Notice]) -> SpectralSteps | None:
    if not (recipe.msc or recipe.smooth or recipe.derivative):
        return None
    points = spectra.shape[1]
    window = recipe.smooth or (USUAL_WINDOW if recipe.derivative else None)
    if points < (needed := window or POLYNOMIAL_ORDER + 1):
        raise InputError(
            f"This needs spectra of at least {needed} points, and the table has "
            f"{counted(points, 'numeric variable')}.",
            Remedy("Leave the rows as they are", {"msc": False, "smooth": None, "derivative": 0}),
        )
    reference = observed_means(spectra)
    if recipe.msc and np.ptp(reference) <= FLAT * np.nanmax(np.abs(spectra)):
        raise InputError(
            "Scatter correction compares each spectrum with the mean spectrum, which is flat here.",
            Remedy("Do not correct scatter", {"msc": False}),
        )
    if window != recipe.smooth:
        notices.append(Notice(f"The derivative is taken over {window} points."))
    if gaps := np.count_nonzero(np.isnan(spectra)):
        notices.append(Notice(f"Filled {counted(int(gaps), 'missing cell')} from the neighbouring points."))
    return SpectralSteps(reference, recipe.msc, window, recipe.derivative)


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
