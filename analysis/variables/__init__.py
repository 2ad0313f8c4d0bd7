"""Which variables drive the components."""

from pcascope.analysis.variables.description import describe
from pcascope.analysis.variables.loadings import Measures, measures
from pcascope.analysis.variables.significance import VariableTests, variable_tests

__all__ = ["Measures", "VariableTests", "describe", "measures", "variable_tests"]
