"""The lines of reproduce.py that lead from the file to the matrix that is analysed, `data`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pcascope.analysis.arrays import Indices, Matrix, Vector
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.preparing import Model, Preparation
from pcascope.analysis.preparing.blocks import gather_named
from pcascope.analysis.preparing.categories import categories, recoded
from pcascope.analysis.preparing.filling import Imputer
from pcascope.analysis.preparing.fitting import EXTREME_SPREAD
from pcascope.analysis.preparing.removing import Adjustment
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.preparing.screening import varies
from pcascope.analysis.preparing.spectral import POLYNOMIAL_ORDER, SpectralSteps
from pcascope.analysis.preparing.transforms import ROW_WISE
from pcascope.analysis.table import Table
from pcascope.exports.plain_reading import NotBriefError, PlainReading, plain_reading

_MOST_RUNS = 200
_MOST_CONSTANTS = 10_000  # in one list
_WIDTH = 96

_TRANSFORMS = {
    "sqrt": "data = np.sqrt(data)",
    "log": "data = np.log2(data{shift})",
    "logcpm": "data = np.log2(1e6 * data.div(data.sum(axis=1).replace(0, 1), axis=0) + 1)",
    "clr": "data = np.log(data{shift})\ndata = data.sub(data.mean(axis=1), axis=0)",
    "snv": "data = data.sub(data.mean(axis=1), axis=0).div(data.std(axis=1).replace(0, 1), axis=0)",
    "normal": 'data = (data.rank() / (data.count() + 1)).map(NormalDist().inv_cdf, na_action="ignore")',
}
_SCALINGS = {
    "unit": "data = (data - data.mean()) / data.std()",
    "pareto": "data = (data - data.mean()) / np.sqrt(data.std())",
    "none": "data = data - data.mean()",
}
_ENCODE = """
# Categories become dummies, weighted as in the factor analysis of mixed data.
for position in {positions}:
    column = table.iloc[:, position].dropna()
    levels = np.unique(column) if column.dtype.kind in "if" else column.unique()
    dummies = pd.get_dummies(column, dtype=float).reindex(columns=levels)
    dummies = (dummies - dummies.mean()) / np.sqrt(dummies.sum() / (len(table) - 1))
    data = pd.concat([data, dummies.reindex(data.index, fill_value=0)], axis=1)"""
_CORRECT_SCATTER = """# Multiplicative scatter correction: undo each row's regression on the mean row.
reference, centred = data.mean(), data.sub(data.mean(axis=1), axis=0)
slopes = centred @ reference / ((reference - reference.mean()) ** 2).sum()
data = centred.div(slopes.replace(0, 1), axis=0) + reference.mean()"""
_REMOVE = "data = data - design @ np.linalg.lstsq(design, data - data.mean(), rcond=None)[0]"
_REMOVE_AROUND_GAPS = """for name in data:
    seen, centred = data[name].notna().to_numpy(), data[name] - data[name].mean()
    data[name] -= design @ np.linalg.lstsq(design[seen], centred[seen], rcond=None)[0]"""
_ESTIMATE = """values = ((data - centres) / units).to_numpy(copy=True)
for row, gaps in zip(values, np.isnan(values)):
    system = np.diag(1 / shrinkage) - axes[gaps].T @ axes[gaps]
    row[gaps] = {damping!r} * axes[gaps] @ np.linalg.solve(system, row[~gaps] @ axes[~gaps])
data = pd.DataFrame(values * units + centres, data.index)"""


def steps_from_file(analysis: Analysis) -> Iterator[str]:
    """Raises NotBriefError."""
    table, preparation, options = analysis.get(TABLE), analysis.get(PREPARATION), analysis.options
    model, rows = preparation.model, preparation.prepared.rows
    if not isinstance(analysis.source().content, Path):
        raise NotBriefError("the contents of a table in memory")
    if options.average_by:
        raise NotBriefError("the averaging of replicates")
    reading = plain_reading(analysis)
    yield reading.code
    earlier = model.changes.previous_rows(table)[rows] if model.changes else rows
    used = np.union1d(rows, earlier)
    yield from _rows(table, preparation, used, reading, options)
    # A step along the rows needs its every input. Otherwise a short list of the chosen ones will do.
    along_rows = model.transform.kind in ROW_WISE or model.steps
    by_rule = along_rows or len(_runs(reading.positions(model.numeric))) > _MOST_RUNS
    names = list(model.inputs) if by_rule else model.numeric
    has_gaps = bool(np.isnan(gather_named(table, used, names)).any())
    if along_rows and has_gaps:
        raise NotBriefError("the treatment of rows that have missing cells")
    yield from _columns(table, preparation, reading, options, names)
    yield ""
    yield from _transform(model)
    if model.changes:
        yield from _changes(used.searchsorted(rows), used.searchsorted(earlier))
    if model.steps:
        yield from _spectral_steps(model.steps)
    if model.ranked_among is not None:
        yield "data = data.rank()  # for Spearman's correlations"
    if model.adjustment:
        yield from _design(model.adjustment, table, rows, reading)
        yield _REMOVE_AROUND_GAPS if has_gaps else _REMOVE
    if by_rule and len(model.chosen) < len(model.inputs):
        yield _choice(model, options)
    if model.imputer:
        yield from _estimates(model, model.imputer) if has_gaps else ()
    elif has_gaps:
        yield f"data = data.fillna(data.{'median' if options.missing == 'median' else 'mean'}())"
    if len(model.units) and not 1 / EXTREME_SPREAD < model.units.max() < EXTREME_SPREAD:
        raise NotBriefError("the handling of such extreme values")
    yield _SCALINGS[options.scale]
    if model.encodings:
        yield _ENCODE.format(positions=reading.positions([each.column for each in model.encodings]).tolist())
    yield f"labels = {reading.labels}"


def _rows(
    table: Table, preparation: Preparation, rows: Indices, reading: PlainReading, options: Options
) -> Iterator[str]:
    sources = list(preparation.prepared.sources)
    if len(rows) == len(table.cells):
        return
    if options.missing == "drop":
        gaps = np.isnan(gather_named(table, np.arange(len(table.cells)), sources)).any(axis=1)
        if np.array_equal(rows, np.flatnonzero(~gaps)) and not preparation.model.encodings:
            columns = _listed(reading.positions(sources), "the choice of columns")
            yield f"table = table[table.iloc[:, {columns}].notna().all(axis=1)]  # complete rows"
            return
    yield f"table = table.iloc[{_listed(rows, 'the choice of rows')}]  # the rows analysed, from 0"


def _columns(
    table: Table, preparation: Preparation, reading: PlainReading, options: Options, names: list[str]
) -> Iterator[str]:
    rule = []
    if len(_runs(reading.positions(names))) > _MOST_RUNS:
        offered = with_role(resolve_roles(table, options), "variable")
        if np.count_nonzero(varies(gather_named(table, preparation.prepared.rows, offered))) == len(names):
            names, rule = offered, ["data = data.loc[:, data.max() > data.min()]  # not the constant ones"]
    columns = _listed(reading.positions(names), "the choice of variables")
    yield f"data = table.iloc[:, {columns}].astype(float)  # the numeric variables, from 0"
    yield from rule


def _transform(model: Model) -> Iterator[str]:
    transform = model.transform
    if transform.kind == "none":
        return
    if not transform.applies.all():
        raise NotBriefError("a transform of only some variables")
    shift = " + (data.min() == 0) * data[data > 0].min() / 2" if transform.shifts.any() else ""
    yield _TRANSFORMS[transform.kind].format(shift=" + 1" if (transform.shifts == 1).all() else shift)


def _changes(later: Indices, earlier: Indices) -> Iterator[str]:
    after, before = (_listed(rows, "the order of the series") for rows in (later, earlier))
    yield "# Each row's change from the one before it."
    yield f"data = data.iloc[{after}] - data.iloc[{before}].to_numpy()"
    yield f"table = table.iloc[{after}]"


def _spectral_steps(steps: SpectralSteps) -> Iterator[str]:
    if steps.msc:
        yield _CORRECT_SCATTER
    if steps.window:
        filtered = f"savgol_filter(data, {steps.window}, {POLYNOMIAL_ORDER}, deriv={steps.derivative})"
        yield f"data = pd.DataFrame({filtered}, data.index)"


def _design(adjustment: Adjustment, table: Table, rows: Indices, reading: PlainReading) -> Iterator[str]:
    """Levels are given by number, since they may come from a sample sheet, or be spelt in several ways."""
    yield "# Remove batches, subjects and covariates by least squares, as limma's removeBatchEffect does."
    yield "terms = [np.ones(len(data))]"
    for factor in adjustment.factors:
        codes, spellings = categories(table, factor.column, rows)
        yield f"levels = {_constants(recoded(codes, factor.positions(spellings)), 'the removal')}"
        yield "terms.append(pd.get_dummies(levels, drop_first=True, dtype=float))"
    for covariate in adjustment.covariates:
        position = reading.table.positions.get(covariate.column, -1) - reading.first_column
        if position >= 0:
            yield f"covariate = table.iloc[:, {position}].to_numpy(float)"
        else:
            yield f"covariate = {_constants(table.column(covariate.column)[rows], 'the removal')}"
        yield "terms.append((covariate - covariate.mean()) / covariate.std())"
    yield "design = np.column_stack(terms)"


def _estimates(model: Model, imputer: Imputer) -> Iterator[str]:
    informative = imputer.shrinkage > 0
    fitted = {
        "centres": model.origins + model.units * imputer.centres,
        "units": model.units,
        "axes": imputer.axes[:, informative],
        "shrinkage": imputer.shrinkage[informative],
    }
    yield "# Estimate each missing cell from the rest of its row, with the model that iterative PCA fitted."
    for name, values in fitted.items():
        yield f"{name} = {_constants(values, 'filling by iterative PCA')}"
    yield _ESTIMATE.format(damping=imputer.damping)


def _choice(model: Model, options: Options) -> str:
    """Where variances tie, rounding picks the most variable, so a list is safer than the rule."""
    if len(_runs(model.chosen)) <= _MOST_RUNS or options.top != len(model.chosen):
        return f"data = data.iloc[:, {_listed(model.chosen, 'the choice of variables')}]  # those kept"
    if model.transform.kind == "normal" or model.ranked_among is not None:
        raise NotBriefError("the choice of variables")
    return f"data = data[data.fillna(data.mean()).var().nlargest({options.top}).index]  # the most variable"


def _runs(positions: Indices) -> list[Indices]:
    return np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)


def _listed(positions: Indices, what: str) -> str:
    """Positions as an index: 2:32, or np.r_[0, 2:32]."""
    if not len(positions):
        return "[]"
    runs = _runs(positions)
    if len(runs) > _MOST_RUNS:
        raise NotBriefError(what)
    if len(runs) == 1:
        return f"{positions[0]}:{positions[-1] + 1}"
    text = ", ".join(f"{run[0]}:{run[-1] + 1}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"np.r_[{text}]" if len(text) < 40 else f"np.r_[{_wrapped(text)}]"


def _constants(values: Indices | Vector | Matrix, what: str) -> str:
    if values.size > _MOST_CONSTANTS:
        raise NotBriefError(what)
    return as_array(values)


def as_array(values: Indices | Vector | Matrix) -> str:
    """Code for these numbers, to their last digit."""
    return f"np.array([{_wrapped(str(values.tolist())[1:-1])}])"


def _wrapped(text: str) -> str:
    return f"\n{textwrap.indent(textwrap.fill(text, _WIDTH, break_on_hyphens=False), '    ')}\n"
