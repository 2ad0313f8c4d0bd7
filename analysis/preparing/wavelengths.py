"""The axis that the names of a spectrum's columns spell."""

import re
from collections.abc import Sequence

import numpy as np

from pcascope.analysis.arrays import Vector
from pcascope.analysis.notices import InputError, Notice, Remedy
from pcascope.analysis.options.recipe import Recipe

_NUMBER = re.compile(r"(?:^-)?\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?")
_WHOLE_RANGE = Remedy("Use all wavelengths", {"wavelength_from": None, "wavelength_to": None})


def numbers_in(names: Sequence[str]) -> Vector:
    """The first number in each name: 900 in "NIR.900 nm". NaN where there is none."""
    found = map(_NUMBER.search, names)
    return np.array([float(match[0].replace(",", ".")) if match else np.nan for match in found])


def axis_of(names: Sequence[str]) -> Vector | None:
    """The wavelengths, if every name holds one and they rise or fall throughout."""
    for some in (names[:20], names):  # most tables fail at once
        axis = numbers_in(some)
        if len(some) < 2 or not ((np.diff(axis) > 0).all() or (np.diff(axis) < 0).all()):
            return None
    return axis


def within_range(names: list[str], recipe: Recipe, notices: list[Notice]) -> list[str]:
    """The columns in the recipe's range of wavelengths, and those that are named by none."""
    if recipe.wavelength_from is None and recipe.wavelength_to is None:
        return names
    axis = numbers_in(names)
    if np.isnan(axis).all():
        raise InputError("The names of the variables hold no wavelengths.", _WHOLE_RANGE)
    low = -np.inf if recipe.wavelength_from is None else recipe.wavelength_from
    high = np.inf if recipe.wavelength_to is None else recipe.wavelength_to
    low, high = sorted((low, high))  # wavenumbers are often given from high to low
    inside = axis[(axis >= low) & (axis <= high)]
    if len(inside) < 2:
        span = f"{np.nanmin(axis):g} to {np.nanmax(axis):g}"
        raise InputError(f"Fewer than 2 wavelengths lie in that range. They run from {span}.", _WHOLE_RANGE)
    kept = f"{len(inside):,} of {np.count_nonzero(~np.isnan(axis)):,} wavelengths"
    notices.append(Notice(f"Kept {kept}, from {inside.min():g} to {inside.max():g}.", (_WHOLE_RANGE,)))
    return [name for name, at in zip(names, axis.tolist(), strict=True) if not (at < low or at > high)]
