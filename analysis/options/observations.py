"""What is asked about the rows."""

from typing import Literal

from pydantic import Field

from pcascope.analysis.options.base import OptionGroup

Tab = Literal["overview", "data", "components", "variables", "observations", "predict"]


class ObservationOptions(OptionGroup):
    clustering: Literal["kmeans", "ward"] = "kmeans"
    """Clustering method."""
    clusters: int | None = Field(None, ge=2, le=30)
    """Number of clusters. By default the silhouettes decide."""
    project: str | None = None
    """A second table, whose rows are projected onto the components."""


class TabView(OptionGroup):
    """The open tab, and what the tabs about the rows show. None of it changes a number."""

    tab: Tab = "overview"
