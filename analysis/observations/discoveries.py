"""Many tests at once."""

import numpy as np

from pcascope.analysis.arrays import Vector


def adjusted(p_values: Vector) -> Vector:
    """Benjamini and Hochberg's q-values, over an array of any shape."""
    from scipy.stats import false_discovery_control

    return np.reshape(false_discovery_control(p_values.ravel()), p_values.shape)
