"""How the rows depend on each other, and the nulls, resamples and folds that follow."""

from pcascope.analysis.design.description import Design
from pcascope.analysis.design.finding import find_design

__all__ = ["Design", "find_design"]
