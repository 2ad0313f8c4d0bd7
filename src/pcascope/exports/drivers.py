"""The list of the variables that drive each kept component."""

import numpy as np
import pyarrow as pa

from pcascope.analysis.pipeline.components import MEASURES, VARIABLE_TESTS, components_of
from pcascope.analysis.pipeline.counting import with_number_kept
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import TIERS
from pcascope.analysis.variables.description import tier_of
from pcascope.exports.tables import significance


def drivers(analysis: Analysis) -> pa.Table:
    """Those whose loading reaches the cut-off, strongest first. `tier` says if the component is real."""
    options = analysis.options
    found = with_number_kept(analysis.under(options.changed(by_source=False))).get(MEASURES)
    strengths = np.abs(found.loadings.T)
    by_strength = np.argsort(-strengths, axis=1, kind="stable")
    components, places = np.nonzero(np.take_along_axis(strengths, by_strength, axis=1) >= options.cutoff)
    variables = by_strength[components, places]
    columns = {
        "component": pa.array(found.components).take(components),
        "rank": places + 1,
        "variable": pa.array(found.names).take(variables),
        "loading": found.loadings[variables, components],
    }
    if (tests := if_possible(analysis, VARIABLE_TESTS)) and tests.version != "undefined":
        columns |= significance(tests.q_values[variables], options.alpha)
    if found.titles != found.components:
        columns["name"] = pa.array(found.titles).take(components)
    if analysis.get(PREPARATION).prepared.can_be_tested and (tiers := if_possible(analysis, TIERS)):
        rotated, counts = components_of(analysis).rotated, tiers.counts(options.alpha)
        each = [tier_of(at, rotated, *counts) for at in range(len(found.components))]
        columns["tier"] = pa.array(each).take(components)
    return pa.table(columns)
