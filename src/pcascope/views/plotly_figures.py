"""The page's biplot and scree plot as Plotly's own figures, for Python."""

from plotly.graph_objects import Figure

from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import TEST, TIERS
from pcascope.components.figures import scree as figures
from pcascope.components.figures.standalone import standalone
from pcascope.components.figures.styling import styled
from pcascope.components.live import Live
from pcascope.views.scene import biplot_figure, scene_of
from pcascope.views.tracking import TrackedAnalysis


def biplot(analysis: Analysis) -> Figure:
    tracked = TrackedAnalysis(analysis)
    figure = standalone(styled(biplot_figure(tracked, scene_of(tracked)), analysis.options))
    if analysis.options.plot == "plane" and len(zoom := analysis.options.zoom) == 4:
        figure.update_layout(xaxis_range=zoom[:2], yaxis_range=zoom[2:])
    return figure


def scree(analysis: Analysis) -> Figure:
    evidence = figures.Evidence(analysis.get(FIT), if_possible(analysis, TEST), if_possible(analysis, TIERS))
    return standalone(styled(figures.scree(evidence, Live(analysis.options)), analysis.options))
