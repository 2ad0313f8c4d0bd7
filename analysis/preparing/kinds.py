"""The kinds of table that have a usual preparation, and the one offer that each of them gets."""

import re

import numpy as np

from pcascope.analysis.arrays import Mask, Matrix, Vector
from pcascope.analysis.notices import Notice, Remedy
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.prepared import Kind
from pcascope.analysis.preparing.blocks import extremes, is_whole, observed_means
from pcascope.analysis.preparing.roles import quoted
from pcascope.analysis.preparing.shares import are_amounts, has_fixed_total
from pcascope.analysis.preparing.skew import count_skewed
from pcascope.analysis.preparing.wavelengths import axis_of

FEWEST_COUNTED = 20  # columns
LARGE_COUNT = 100
SPAN_OF_COUNTS = 20  # the ratio of a large column mean to a small one
AT_ONE_CEILING = 0.1  # pixels and ratings are whole numbers too, but more of their columns share a maximum

FEWEST_POINTS = 20
SMOOTH = 0.5  # the mean squared step along a row, over the row's variance: 2 for noise
VERY_SMOOTH = 0.1
YEARS = (1700, 2100)
_SPECTRAL_UNIT = re.compile(r"(?<![a-z])(nm|cm-1|cm⁻¹|ppm|µm)(?![a-z])", re.IGNORECASE)

FEWEST_ITEMS, MOST_ITEMS = 5, 500
FEWEST_RESPONDENTS = 20
ANSWER_RANGE = (3, 10)  # from a scale of 1 to 4 to one of 0 to 10
MOSTLY_ITEMS = 0.75
FULL_SCALE = 0.5  # the share of the items that must reach the highest answer


def kind_of(values: Matrix, names: list[str]) -> Kind | None:
    """From a sample of the rows as they were read."""
    if _are_spectra(values, names):
        return "spectra"
    if are_amounts(values) and has_fixed_total(values):
        return "percentages"
    if _items(values).any():
        return "questionnaire"
    return "counts" if _are_counts(values) else None


def offer(kind: Kind | None, recipe: Recipe, values: Matrix, names: list[str]) -> list[Notice]:
    """Nothing once the user has chosen a preparation."""
    if kind is None or recipe.transform != "none" or recipe.correlation != "pearson":
        return []
    if recipe.msc or recipe.derivative or recipe.changes:
        return []
    label = f"Prepare it the usual way for {'a questionnaire' if kind == 'questionnaire' else kind}"
    if kind == "questionnaire":
        if recipe.remove:  # what is left of the answers is on no scale
            return []
        others = [name for name, item in zip(names, _items(values), strict=True) if not item]
        without = f", without {quoted(others)}" if others else ""
        text = f"These look like rating scales. Polychoric correlations and oblimin suit them{without}."
        options: dict[str, object] = {"correlation": "polychoric", "rotation": "oblimin", "scale": "unit"}
        return [Notice(text, (Remedy(label, options, dict.fromkeys([*others, *recipe.encode], "metadata")),))]
    transform, text = {
        "counts": (
            "logcpm",
            "These look like raw counts, whose components follow row totals and the largest counts. "
            "Logs of counts per million, unscaled, suit them.",
        ),
        "spectra": ("snv", "These look like spectra. Taking out their scatter (SNV), unscaled, suits them."),
        "percentages": (
            "clr",
            "Every row adds up to the same total. Log-ratios, unscaled, suit such shares.",
        ),
    }[kind]
    remedy = Remedy(label, {"transform": transform, "scale": "none"})
    return [Notice(text, (remedy,), "warning" if kind == "counts" else "info")]


def _are_counts(values: Matrix) -> bool:
    """Many columns of whole numbers, some large, with levels that span magnitudes or with long tails."""
    if values.shape[1] < FEWEST_COUNTED or (values < 0).any() or not is_whole(values):
        return False
    low, high = np.quantile(observed_means(values), [0.1, 0.9])
    highest = extremes(values)[1]
    if highest.max() < LARGE_COUNT or np.mean(highest == highest.max()) > AT_ONE_CEILING:
        return False
    return bool(high > SPAN_OF_COUNTS * low) or count_skewed(values) >= values.shape[1] / 2


def _are_spectra(values: Matrix, names: list[str]) -> bool:
    """Many columns along an axis that is not one of years, and rows that run smoothly along it."""
    axis = axis_of(names) if len(names) >= FEWEST_POINTS else None
    if axis is None:
        return False
    if _SPECTRAL_UNIT.search(names[0]):
        return True
    if _are_years(axis):
        return False
    values = values / np.nanmax(np.abs(values))
    means = observed_means(values)
    values = np.where(np.isnan(values), means, values)
    if axis.min() > 1 or (axis % 1).any():
        return _roughness(values) < SMOOTH
    # Columns that are merely numbered need more evidence, since a table may be sorted by their means.
    return _roughness(values) < VERY_SMOOTH and _roughness(values - means) < SMOOTH


def _are_years(axis: Vector) -> bool:
    return bool(YEARS[0] <= axis.min() and axis.max() <= YEARS[1] and not (axis % 1).any())


def _roughness(values: Matrix) -> float:
    return float(np.square(np.diff(values, axis=1)).mean() / (values.var(axis=1).mean() or 1e-300))


def _items(values: Matrix) -> Mask:
    """The columns that hold answers on one short scale, if most do."""
    n, p = values.shape
    none = np.zeros(p, dtype=bool)
    if n < FEWEST_RESPONDENTS or not FEWEST_ITEMS <= p <= MOST_ITEMS:
        return none
    lowest, highest = extremes(values)
    short = ~(values > np.floor(values)).any(axis=0) & (highest - lowest <= ANSWER_RANGE[1])
    if short.sum() < max(FEWEST_ITEMS, MOSTLY_ITEMS * p):
        return none
    bottom, top = lowest[short].min(), highest[short].max()
    is_scale = (bottom in (0, 1) or bottom == -top) and ANSWER_RANGE[0] <= top - bottom <= ANSWER_RANGE[1]
    return short if is_scale and np.mean(highest[short] == top) >= FULL_SCALE else none
