"""Closed paths around a group of points in the plane."""

from typing import Literal

import numpy as np

from pcascope.analysis.arrays import Matrix

OutlineKind = Literal["hull", "data", "confidence"]

NAMES: dict[OutlineKind, str] = {
    "hull": "convex hull",
    "data": "95% data ellipse",
    "confidence": "95% confidence ellipse of the mean",
}


def outline(points: Matrix, kind: OutlineKind) -> Matrix | None:
    """A path of (x, y) that ends where it starts, or None where the points do not define one.

    A hull takes two different points and an ellipse three points. On a line, both are flat.
    """
    n = len(points)
    if n < (2 if kind == "hull" else 3) or (points == points[0]).all():
        return None
    centre = points.mean(axis=0)
    centred = points - centre
    variances, axes = np.linalg.eigh(centred.T @ centred / (n - 1))
    if kind == "hull":
        return _hull(points, centred @ axes, flat=variances[0] <= variances[1] * 1e-14)
    # The data ellipse is that of R's car and ggplot2; the mean's is Hotelling's exact region.
    reach = 2 * _f_quantile(n - 1) if kind == "data" else 2 * (n - 1) / (n * (n - 2)) * _f_quantile(n - 2)
    angles = np.append(np.linspace(0, 2 * np.pi, 96, endpoint=False), 0)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(centre + circle * np.sqrt(reach * np.maximum(variances, 0)) @ axes.T)


def _f_quantile(freedom: int) -> float:
    """The 95% point of F(2, freedom), which has a closed form."""
    return float(freedom / 2 * np.expm1(-2 / freedom * np.log(0.05)))


def _hull(points: Matrix, turned: Matrix, flat: bool) -> Matrix:
    from scipy.spatial import ConvexHull

    if flat:
        corners = np.array([turned[:, 1].argmin(), turned[:, 1].argmax()])
    else:
        corners = ConvexHull(turned / turned.std(axis=0)).vertices
    return points[np.append(corners, corners[0])]
