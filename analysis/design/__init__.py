"""How the rows depend on each other, and how to shuffle, resample and split them accordingly."""

from pcascope.analysis.design.description import Design
from pcascope.analysis.design.finding import find_design

__all__ = ["Design", "find_design"]
