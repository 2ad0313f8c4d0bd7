"""The remedies that several notices offer."""

from pcascope.analysis.notices import Remedy

UNIT_VARIANCE = Remedy("Scale to unit variance", {"scale": "unit"})
PEARSON = Remedy("Use Pearson correlations", {"correlation": "pearson"})
NORMAL_SCORES = Remedy("Use normal scores", {"transform": "normal"})
NO_TRANSFORM = Remedy("Use no transform", {"transform": "none"})
