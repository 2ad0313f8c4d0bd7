"""The components as the user has set them: rotated, pointing as chosen, and named."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.options.components import names_by_number
from pcascope.analysis.pca import Fit
from pcascope.analysis.variables.rotation import UNROTATED, Rotation, variance_held

# Positions of components, from 0: these, or the first so many, or (None) all.
Axes = Sequence[int] | Indices | int | None


@dataclass(frozen=True)
class Components:
    """The rotated components (RC) come first. The fit's later ones follow as they are (PC).

    The scores of a PC have its eigenvalue as their variance, and those of an RC have unit variance.
    """

    fit: Fit
    rotation: Rotation = UNROTATED
    flip: tuple[int, ...] = ()  # these two are the options, which count from 1
    name: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.fit.eigenvalues)

    @property
    def rotated(self) -> int:
        """How many are RCs."""
        return len(self.rotation.turn)

    @property
    def principal(self) -> "Components":
        """PCs throughout. The sign and name given to an RC do not pass to the PC of that number."""
        later = range(self.rotated + 1, len(self) + 1)
        flip = tuple(number for number in self.flip if number in later)
        name = tuple(f"{n}={text}" for n, text in names_by_number(self.name).items() if n in later)
        return Components(self.fit, UNROTATED, flip, name)

    @cached_property
    def codes(self) -> tuple[str, ...]:
        """Such as "RC1" and "PC6": the names of exported columns, whatever the user calls the components."""
        return tuple(f"{'RC' if at < self.rotated else 'PC'}{at + 1}" for at in range(len(self)))

    @cached_property
    def titles(self) -> tuple[str, ...]:
        """The user's name, or else the code. It is the user's text, so a figure must escape it."""
        given = names_by_number(self.name)
        return tuple(given.get(at + 1, code) for at, code in enumerate(self.codes))

    def axis_titles(self, axes: Iterable[int]) -> list[str]:
        """Such as "PC1 (44.3%)", or "Wealth (PC1, 44.3%)" once it is named."""
        titles = []
        for at in axes:
            code, title, share = self.codes[at], self.titles[at], f"{self.explained[at]:.1%}"
            titles.append(f"{code} ({share})" if title == code else f"{title} ({code}, {share})")
        return titles

    @cached_property
    def signs(self) -> Vector:
        """−1 for the flipped ones. They are part of everything else here."""
        return np.where(np.isin(np.arange(1, len(self) + 1), self.flip), -1.0, 1.0)

    @cached_property
    def variances(self) -> Vector:
        """How much of the variables' variance each holds. For a PC, its eigenvalue."""
        return np.append(variance_held(self.fit, self.rotation.turn), self.fit.eigenvalues[self.rotated :])

    @cached_property
    def explained(self) -> Vector:
        """The same as shares of the total."""
        return self.variances / float(self.fit.variances.sum())

    @cached_property
    def spreads(self) -> Vector:
        """The standard deviations of the scores."""
        return np.append(np.ones(self.rotated), np.sqrt(self.fit.eigenvalues[self.rotated :]))

    @cached_property
    def correlations(self) -> Matrix:
        """Among the RCs."""
        inverse = np.linalg.inv(self.rotation.turn) * self.signs[: self.rotated, None]
        return inverse @ inverse.T

    def scores(self, matrix: Matrix, axes: Axes = None) -> Matrix:
        """Of prepared rows, old or new."""
        return matrix @ self.weights(axes)

    def weights(self, axes: Axes = None, variables: slice = slice(None)) -> Matrix:
        """Variables × components: what a prepared row is multiplied by to give its scores."""
        return self._columns(np.linalg.inv(self.rotation.turn).T / self._roots, axes, variables)

    def directions(self, axes: Axes = None, variables: slice = slice(None)) -> Matrix:
        """A biplot's arrows: scores @ directions.T rebuilds the prepared rows. For a PC, its weights."""
        return self._columns(self.rotation.turn * self._roots, axes, variables)

    def loadings(self, axes: Axes = None, variables: slice = slice(None)) -> Matrix:
        """The pattern: each standardised variable's regression on the standardised components.

        Unless the rotation is oblique, these are correlations and equal the structure.
        """
        return self._standardised(self.directions(axes, variables), axes, variables)

    def structure(self, axes: Axes = None, variables: slice = slice(None)) -> Matrix:
        """The correlations of the variables with the components."""
        covariances = self._columns(np.linalg.inv(self.rotation.turn).T * self._roots, axes, variables)
        return self._standardised(covariances, axes, variables)

    @property
    def _roots(self) -> Matrix:
        return np.sqrt(self.fit.eigenvalues[: self.rotated, None])

    def _positions(self, axes: Axes) -> Indices:
        return np.arange(len(self))[slice(axes) if axes is None or isinstance(axes, int) else list(axes)]

    def _columns(self, mixtures: Matrix, axes: Axes, variables: slice) -> Matrix:
        """Columns of the fit's weights, with these mixtures of the leading ones in place of the RCs."""
        positions, weights = self._positions(axes), self.fit.weights[variables]
        columns, turned = weights[:, positions], positions < self.rotated
        columns[:, turned] = weights[:, : self.rotated] @ mixtures[:, positions[turned]]
        columns *= self.signs[positions]
        return columns

    def _standardised(self, columns: Matrix, axes: Axes, variables: slice) -> Matrix:
        return columns * self.spreads[self._positions(axes)] / np.sqrt(self.fit.variances[variables, None])
