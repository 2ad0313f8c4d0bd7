"""What is asked about the rows."""

from typing import Literal

from pydantic import Field

from pcascope.analysis.options.base import OptionGroup

Tab = Literal["overview", "data", "components", "variables", "groups", "observations", "predict"]


class ObservationOptions(OptionGroup):
    groups: str | None = None
    """The column whose groups are compared. By default the one that colours the points."""
    second_factor: str | None = None
    """A further column to test beside the groups, with their interaction."""
    clustering: Literal["kmeans", "ward"] = "kmeans"
    """Clustering method."""
    clusters: int | None = Field(None, ge=2, le=30)
    """Number of clusters. By default the data decide, and may give none."""
    project: str | None = None
    """A second table, whose rows are projected onto the components."""
    predict_with: Literal["kept", "best"] = "kept"
    """Predict from the components kept, or with the best of all models."""


class TabView(OptionGroup):
    """The open tab, and what the tabs about the rows show. None of it changes a number."""

    tab: Tab = "overview"
    variable_shown: str | None = None  # by group; None takes the one that differs most
    clusters_against: str | None = None  # None takes the groups
