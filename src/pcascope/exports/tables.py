"""The results as tables, which become CSV files and the sheets of the workbook."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.observations.grouping import label_column, row_labels
from pcascope.analysis.observations.outliers import Outliers
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pipeline.components import MEASURES, VARIABLE_TESTS
from pcascope.analysis.pipeline.counting import with_number_kept
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.observations import CLUSTERS, OUTLIERS, PREDICTIONS, PROJECTION
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import NEW_TABLE, TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import BOOTSTRAP, TEST, TIERS
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.table import Table
from pcascope.exports.spreadsheets import Sheet

Columns = dict[str, Any]  # each holds its cells, or makes those of a slice of the rows
Components = tuple[int, Callable[[slice], Matrix]]  # how many, and their values in a slice of the rows


def scores(analysis: Analysis) -> Sheet:
    table, prepared = analysis.get(TABLE), analysis.get(PREPARATION).prepared
    described = with_role(resolve_roles(table, analysis.options), "metadata", "target", "category")
    clusters = if_possible(analysis, CLUSTERS)
    return _sheet(
        len(prepared.rows),
        _labels(table, analysis.options, prepared.rows),
        {name: _cells(table, name, prepared.rows) for name in described},
        exact={
            **({"cluster": lambda some: clusters.labels[some] + 1} if clusters else {}),
            **_flags(if_possible(analysis, OUTLIERS), analysis.options.alpha),
        },
        components=_scores(analysis, prepared.matrix),
    )


def loadings(analysis: Analysis) -> Sheet:
    fit = analysis.get(FIT)
    columns = _variables(analysis)
    if tests := if_possible(analysis, VARIABLE_TESTS):
        significant = pa.array(tests.q_values <= analysis.options.alpha, mask=np.isnan(tests.q_values))
        columns |= {"p_value": tests.p_values, "q_value": tests.q_values, "significant": significant}
    if measures := if_possible(analysis.under(analysis.options.changed(by_source=False)), MEASURES):
        columns["communality"] = measures.communalities
        if measures.components[0] != "PC1":
            columns |= dict(zip(measures.components, measures.loadings.T, strict=True))
    count = len(fit.eigenvalues)
    return _sheet(len(fit.weights), exact=columns, components=(count, partial(fit.loadings, count)))


def weights(analysis: Analysis) -> Sheet:
    found = analysis.get(FIT).weights
    return _sheet(len(found), exact=_variables(analysis), components=(found.shape[1], found.__getitem__))


def variance(analysis: Analysis) -> pa.Table:
    fit, test, alpha = analysis.get(FIT), analysis.get(TEST), analysis.options.alpha
    positions = np.arange(len(fit.eigenvalues))
    columns: Columns = {
        "component": [f"PC{position + 1}" for position in positions],
        "eigenvalue": fit.eigenvalues,
        "explained": fit.explained,
        "cumulative": np.cumsum(fit.explained),
        "p_value": test.p_values,
        "significant": positions < test.count(alpha),
        "shuffled_median": test.band.median,
        "shuffled_95": test.band.critical,
    }
    if tiers := if_possible(analysis, TIERS):
        clear, weaker = tiers.counts(alpha)
        columns["tier"] = ["clear"] * clear + ["weaker"] * weaker + [None] * (len(positions) - clear - weaker)
    if intervals := if_possible(analysis, BOOTSTRAP):
        columns |= {"explained_low": intervals.explained_low, "explained_high": intervals.explained_high}
    return pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})


def projected(analysis: Analysis) -> Sheet:
    projection = if_possible(analysis, PROJECTION)
    matrix = (projection or analysis.get(PREPARATION).model.apply(analysis.get(NEW_TABLE))).matrix
    flags = _flags(projection.outliers if projection else None, analysis.options.alpha)
    return _sheet(len(matrix), *_new_rows(analysis), exact=flags, components=_scores(analysis, matrix))


def predictions(analysis: Analysis) -> Sheet:
    predicted = with_number_kept(analysis).get(PREDICTIONS)
    return _sheet(len(predicted.values), *_new_rows(analysis), exact={predicted.target: predicted.cells()})


def prepared(analysis: Analysis) -> Sheet:
    result = analysis.get(PREPARATION).prepared
    labels = _labels(analysis.get(TABLE), analysis.options, result.rows)
    return Sheet(len(result.rows), labels, result.variables, result.matrix.__getitem__)


def _sheet(length: int, *from_file: Columns, exact: Columns, components: Components | None = None) -> Sheet:
    """Programs look for the exact names, so it is the file's own column that gives way in a clash."""
    count, numbers = components or (0, None)
    numbered = [f"PC{number}" for number in range(1, count + 1)]
    columns: Columns = {}
    for part in from_file:
        for name, values in part.items():
            while name in exact or name in columns or name in numbered:
                name += " (file)"
            columns[name] = values
    made = {
        name: cells if callable(cells) else cells.__getitem__ for name, cells in (columns | exact).items()
    }
    return Sheet(length, made, numbered, numbers)


def _labels(table: Table, recipe: Recipe, rows: Indices) -> Columns:
    name = label_column(table, recipe)
    if not name:
        return {"row": lambda some: rows[some] + 1}
    return {name: lambda some: row_labels(table, recipe, rows[some])}


def _new_rows(analysis: Analysis) -> tuple[Columns, Columns]:
    """Their names, and the metadata and categories that tell rows of one name apart."""
    new, table = analysis.get(NEW_TABLE), analysis.get(TABLE)
    rows, label = np.arange(len(new.cells)), label_column(table, analysis.options)
    described = with_role(resolve_roles(table, analysis.options), "metadata", "category")
    return (
        _labels(new, Recipe(label=label if label in new.positions else None), rows),
        {name: _cells(new, name, rows) for name in described if name in new.positions},
    )


def _cells(table: Table, name: str, rows: Indices) -> Callable[[slice], object]:
    if name in table.levels:
        return lambda some: table.strings(name, rows[some])
    return lambda some: table.column(name)[rows[some]]


def _flags(outliers: Outliers | None, alpha: float) -> Columns:
    if not outliers:
        return {}
    columns: Columns = {"outlier": outliers.flagged(alpha)}
    for name, distance in (("T2", outliers.t2), ("Q", outliers.q)):
        if distance:
            columns |= {name: distance.values, f"{name}_p_value": distance.p_values}
    return columns


def _variables(analysis: Analysis) -> Columns:
    return {"variable": analysis.get(PREPARATION).prepared.variables}


def _scores(analysis: Analysis, matrix: Matrix) -> Components:
    weights = analysis.get(FIT).weights
    return weights.shape[1], lambda some: matrix[some] @ weights
