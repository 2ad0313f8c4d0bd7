"""The components put to use, as a questionnaire's scales or as an index. Both are too quick for stages."""

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.notices import InputError, counted
from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.preparing.roles import resolve_roles, with_numbers
from pcascope.analysis.variables.index import Index, as_index
from pcascope.analysis.variables.ratings import MOST_ITEMS
from pcascope.analysis.variables.scales import Scale, items_by_component, scale_of

_THE_ROWS = "the rows themselves, and this file holds only their correlations."


def is_questionnaire(analysis: Analysis) -> bool:
    return analysis.get(PREPARATION).prepared.kind == "questionnaire"


def wants_scales(analysis: Analysis) -> bool:
    return is_questionnaire(analysis) if analysis.options.scales is None else analysis.options.scales


def has_scales(analysis: Analysis) -> bool:
    return wants_scales(analysis) and not _against_scales(analysis.get(PREPARATION).prepared)


def _against_scales(prepared: Prepared) -> str | None:
    if not prepared.has_rows:
        return f"Scales need {_THE_ROWS}"
    if not 0 < (numeric := np.count_nonzero(~prepared.dummies)) <= MOST_ITEMS:
        return f"Scales are made of 1 to {MOST_ITEMS} numeric items; this table has {numeric:,}."
    return None


def scales_of(analysis: Analysis) -> dict[int, Scale]:
    """By the position of the component. One on which no item reaches the cut-off has none."""
    prepared = analysis.get(PREPARATION).prepared
    if obstacle := _against_scales(prepared):
        raise InputError(obstacle)
    loadings = components_of(analysis).loadings(analysis.components_kept)[~prepared.dummies]
    return {
        at: scale_of(items, loadings[items, at], _answers(analysis, items))
        for at, items in enumerate(items_by_component(loadings, analysis.options.cutoff))
        if len(items)
    }


def _answers(analysis: Analysis, items: Indices) -> Matrix:
    """As the file has them: neither transformed nor filled."""
    table, prepared = analysis.get(TABLE), analysis.get(PREPARATION).prepared
    table = with_numbers(table, resolve_roles(table, analysis.options))
    answers = np.column_stack([table.column(prepared.variables[at])[prepared.rows] for at in items.tolist()])
    return answers if prepared.missing is None else np.where(prepared.missing[:, items], np.nan, answers)


def index_of(analysis: Analysis) -> Index:
    options, components = analysis.options, components_of(analysis)
    if not analysis.get(PREPARATION).prepared.has_rows:
        raise InputError(f"An index needs {_THE_ROWS}")
    number = options.index or 1
    if number > len(components):
        raise InputError(
            f"Component {number} cannot be an index: this table has {counted(len(components), 'component')}."
        )
    return as_index(analysis.get(PREPARATION), components, number - 1, options.index_groups)
