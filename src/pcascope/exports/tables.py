"""The results as tables, which become CSV files and the sheets of the workbook."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.observations.grouping import label_column, row_labels
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pipeline.components import MEASURES, VARIABLE_TESTS, components_of
from pcascope.analysis.pipeline.counting import with_number_kept
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.observations import CLUSTERS, PREDICTIONS, PROJECTION
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import NEW_TABLE, TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import ADEQUACY, BOOTSTRAP, TEST, TIERS
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.table import Table
from pcascope.analysis.variables.components import Components
from pcascope.exports.groups import fit_columns, outlier_columns

Columns = dict[str, Any]  # each holds cells as Arrow can take them


def by_row(analysis: Analysis, results: Columns) -> pa.Table:
    """Results for the observations, after their labels and metadata."""
    table, rows = analysis.get(TABLE), analysis.get(PREPARATION).prepared.rows
    described = with_role(resolve_roles(table, analysis.options), "metadata", "target", "category")
    metadata = {name: _cells(table, name, rows) for name in described}
    return _table(_labels(table, analysis.options, rows), metadata, results=results)


def by_new_row(analysis: Analysis, new: Table, results: Columns) -> pa.Table:
    """The same for a second table. Its metadata and categories tell rows of one name apart."""
    table = analysis.get(TABLE)
    rows, label = np.arange(len(new.cells)), label_column(table, analysis.options)
    described = with_role(resolve_roles(table, analysis.options), "metadata", "category")
    return _table(
        _labels(new, Recipe(label=label if label in new.positions else None), rows),
        {name: _cells(new, name, rows) for name in described if name in new.positions},
        results=results,
    )


def scores(analysis: Analysis) -> pa.Table:
    clusters = if_possible(analysis, CLUSTERS)
    results: Columns = {"cluster": clusters.labels + 1} if clusters else {}
    results |= outlier_columns(analysis)
    return by_row(analysis, results | score_columns(analysis, analysis.get(PREPARATION).prepared.matrix))


def loadings(analysis: Analysis) -> pa.Table:
    columns = _variables(analysis)
    if tests := if_possible(analysis, VARIABLE_TESTS):
        columns |= {"p_value": tests.p_values, **significance(tests.q_values, analysis.options.alpha)}
    if measures := if_possible(analysis.under(analysis.options.changed(by_source=False)), MEASURES):
        columns["communality"] = measures.communalities
    if (adequacy := if_possible(analysis, ADEQUACY)) and adequacy.variable_kmo is not None:
        columns["kmo"] = adequacy.variable_kmo
    return _table(results=columns | _by_component(components_of(analysis), Components.loadings))


def significance(q_values: Vector, alpha: float) -> Columns:
    """Both cells are empty for a variable that was not tested."""
    return {
        "q_value": pa.array(q_values, from_pandas=True),
        "significant": pa.array(q_values <= alpha, mask=np.isnan(q_values)),
    }


def weights(analysis: Analysis) -> pa.Table:
    by_component = _by_component(components_of(analysis), Components.weights)
    return _table(results=_variables(analysis) | by_component)


def variance(analysis: Analysis) -> pa.Table:
    fit, test, alpha = analysis.get(FIT), analysis.get(TEST), analysis.options.alpha
    positions = np.arange(len(fit.eigenvalues))
    columns: Columns = {
        "component": [f"PC{position + 1}" for position in positions],
        "eigenvalue": fit.eigenvalues,
        "explained": fit.explained,
        "cumulative": np.cumsum(fit.explained),
    }
    if test.permutations:
        columns |= {
            "p_value": test.p_values,
            "significant": positions < test.count(alpha),
            "shuffled_median": test.band.median,
            "shuffled_95": test.band.critical,
        }
    if (principal := components_of(analysis).principal).name:
        columns["name"] = principal.titles
    if test.permutations and (tiers := if_possible(analysis, TIERS)):
        clear, weaker = tiers.counts(alpha)
        columns["tier"] = ["clear"] * clear + ["weaker"] * weaker + [None] * (len(positions) - clear - weaker)
    if intervals := if_possible(analysis, BOOTSTRAP):
        columns |= {"explained_low": intervals.explained_low, "explained_high": intervals.explained_high}
    return _table(results=columns)


def projected(analysis: Analysis) -> pa.Table:
    projection = if_possible(analysis, PROJECTION)
    matrix = (projection or analysis.get(PREPARATION).model.apply(analysis.get(NEW_TABLE))).matrix
    flags = fit_columns(analysis, projection) if projection else {}
    return by_new_row(analysis, analysis.get(NEW_TABLE), flags | score_columns(analysis, matrix))


def predictions(analysis: Analysis) -> pa.Table:
    predicted = with_number_kept(analysis).get(PREDICTIONS)
    return by_new_row(analysis, analysis.get(NEW_TABLE), {predicted.target: predicted.cells()})


def prepared(analysis: Analysis) -> pa.Table:
    result = analysis.get(PREPARATION).prepared
    [(title, labels)] = _labels(analysis.get(TABLE), analysis.options, result.rows).items()
    return pa.table([labels, *result.matrix.T], [title, *result.variables])


def _table(*from_file: Columns, results: Columns) -> pa.Table:
    """Programs look for the results by name, so it is the file's own column that gives way in a clash."""
    columns: Columns = {}
    for part in from_file:
        for name, values in part.items():
            while name in results or name in columns:
                name += " (file)"
            columns[name] = values
    return pa.table({name: pa.array(cells, from_pandas=True) for name, cells in (columns | results).items()})


def _by_component(components: Components, values: Callable[[Components, int], Matrix]) -> Columns:
    """A column for each rotated component, then one for every principal component."""
    columns: Columns = {}
    for each, count in ((components, components.rotated), (components.principal, len(components))):
        columns.update(zip(each.codes[:count], values(each, count).T, strict=True))
    return columns


def _labels(table: Table, recipe: Recipe, rows: Indices) -> Columns:
    name = label_column(table, recipe)
    if not name:
        return {"row": rows + 1}
    return {name: row_labels(table, recipe, rows)}


def _cells(table: Table, name: str, rows: Indices) -> object:
    return table.strings(name, rows) if name in table.levels else table.column(name)[rows]


def _variables(analysis: Analysis) -> Columns:
    return {"variable": analysis.get(PREPARATION).prepared.variables}


def score_columns(analysis: Analysis, matrix: Matrix) -> Columns:
    """Of prepared rows, old or new."""
    return _by_component(components_of(analysis), lambda each, count: each.scores(matrix, count))
