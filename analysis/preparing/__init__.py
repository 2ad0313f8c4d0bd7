"""From a table and a recipe to the matrix that is analysed."""

from pcascope.analysis.preparing.model import Model
from pcascope.analysis.preparing.preparation import Preparation, prepare
from pcascope.analysis.preparing.roles import resolve_roles
from pcascope.analysis.preparing.summaries import ColumnSummaries, column_summaries

__all__ = ["ColumnSummaries", "Model", "Preparation", "column_summaries", "prepare", "resolve_roles"]
