"""reproduce.py: the same scores from pandas and scikit-learn alone.

Columns go by position, so no name from the file is ever part of the script.
"""

import hashlib
import textwrap
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pcascope.analysis.arrays import Indices
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.preparing import Model, Preparation
from pcascope.analysis.preparing.blocks import gather_named
from pcascope.analysis.preparing.fitting import EXTREME_SPREAD
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.preparing.screening import varies
from pcascope.analysis.preparing.transforms import ROW_WISE
from pcascope.analysis.table import Source, Table
from pcascope.analysis.variables.components import Components
from pcascope.exports.plain_reading import NotBriefError, PlainReading, plain_reading
from pcascope.exports.spreadsheets import FORMULA
from pcascope.exports.tables import exported_components

_MOST_RUNS = 200

_SCRIPT = '''"""Reproduces the scores of a PCAscope analysis, and writes them to reproduced.csv.

{usage}
"""

import hashlib
import re
import sys
from pathlib import Path
{imports}
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

files, output = [Path(name) for name in sys.argv[1:]], Path("reproduced.csv")
if {wrong_count} or not all(file.is_file() for file in files):
    sys.exit(__doc__)
for file in files:
    if hashlib.sha256(file.read_bytes()).hexdigest() != "{checksum}":
        sys.exit(f"{{file}} is not the file that was analysed, or it has changed since. Nothing was written.")
    if output.exists() and output.samefile(file):
        sys.exit(f"Writing {{output}} would overwrite the input. Run this in another folder.")

{steps}

pca = PCA({components}, svd_solver="{solver}").fit(data.to_numpy())
if not np.allclose(pca.explained_variance_[:{checked}], {eigenvalues}, atol=0):
    sys.exit("The leading eigenvalues DIFFER from PCAscope's. Nothing was written.")
# The largest weight of each component is positive; of equal ones, the first.
sizes = np.abs(pca.components_)
largest = (sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)
weights = pca.components_.T * np.sign(pca.components_[np.arange(len(sizes)), largest])

scores = pd.DataFrame(data.to_numpy() @ weights, columns=[f"PC{{k + 1}}" for k in range(len(sizes))])
{turning}# The apostrophe keeps a spreadsheet from taking a name for a formula.
scores.insert(0, "label", [re.sub(r"{formula}", r"'\\g<0>", str(label)) for label in labels])
scores.to_csv(output, index=False, encoding="utf-8-sig")
print(f"Wrote {{output}}. The leading eigenvalues match PCAscope's.")
'''
_FROM_FILE = "Usage: python reproduce.py FILE\n\nFILE is the table that was analysed, unchanged."
_FROM_PREPARED = (
    "This script starts from prepared.csv, not from the original file, because {reason} cannot be said "
    "briefly in pandas. Export the prepared matrix into the folder of this script."
)
_READ_PREPARED = """path = Path(__file__).with_name("prepared.csv")
if not path.is_file():
    sys.exit(__doc__)
print("Starting from prepared.csv, which is already filled, centred and scaled.")
table = pd.read_csv(path, converters={{0: str}})
labels, data = table.iloc[:, 0], table.iloc[:, 1:]
if data.shape != {shape}:
    sys.exit("prepared.csv is not the matrix that was analysed. Nothing was written.")"""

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


def script(analysis: Analysis) -> str:
    fit = analysis.get(FIT)
    try:
        steps, usage, wrong_count = "\n".join(_from_file(analysis)), _FROM_FILE, "len(files) != 1"
    except NotBriefError as reason:
        steps = _READ_PREPARED.format(shape=analysis.get(PREPARATION).prepared.matrix.shape)
        usage = "Usage: python reproduce.py\n\n" + textwrap.fill(_FROM_PREPARED.format(reason=reason), 100)
        wrong_count = "len(files) > 1"
    leading = [float(f"{value:.9g}") for value in fit.eigenvalues[:3]]
    return _SCRIPT.format(
        usage=usage,
        imports="from statistics import NormalDist\n" if "NormalDist" in steps else "",
        wrong_count=wrong_count,
        checksum=_checksum(analysis.source()),
        steps=steps,
        components=len(fit.eigenvalues),
        solver="arpack" if fit.truncated else "full",
        turning="".join(f"{line}\n" for line in _turning(exported_components(analysis))),
        formula=FORMULA,
        checked=len(leading),
        eigenvalues=leading,
    )


def _turning(components: Components) -> Iterator[str]:
    """The lines that rotate and flip the scores."""
    if count := components.rotated:
        # The weights of the rotated components, in terms of those of the principal ones.
        mixtures = components.fit.weights[:, :count].T @ components.weights(count)
        yield "# How much of each principal component (rows) is in each rotated one (columns)."
        yield "mixtures = ["
        yield from (f"    {row}," for row in mixtures.tolist())
        yield "]"
        yield f"scores[{list(components.codes[:count])}] = scores.to_numpy()[:, :{count}] @ mixtures"
    principal = components.principal
    if flipped := [code for code, sign in zip(principal.codes, principal.signs, strict=True) if sign < 0]:
        yield f"scores[{flipped}] *= -1"


def _checksum(source: Source) -> str:
    """No file matches a table in memory."""
    if not isinstance(source.content, Path):
        return ""
    with source.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _from_file(analysis: Analysis) -> Iterator[str]:
    table, preparation, options = analysis.get(TABLE), analysis.get(PREPARATION), analysis.options
    model = preparation.model
    if not isinstance(analysis.source().content, Path):
        raise NotBriefError("the contents of a table in memory")
    reading = plain_reading(analysis)
    yield reading.code
    yield from _rows(table, preparation, reading, options)
    yield f"labels = {reading.labels}"
    # A transform along the rows needs its every input. Otherwise a short list of the chosen ones will do.
    by_rule = model.transform.kind in ROW_WISE or len(_runs(reading.positions(model.numeric))) > _MOST_RUNS
    yield from _columns(
        table, preparation, reading, options, list(model.inputs) if by_rule else model.numeric
    )
    yield ""
    yield from _transform(table, preparation)
    if by_rule and len(model.chosen) < len(model.inputs):
        yield _choice(model, options)
    if preparation.prepared.missing is not None:
        if model.imputer:
            raise NotBriefError("filling by iterative PCA")
        yield f"data = data.fillna(data.{'median' if options.missing == 'median' else 'mean'}())"
    if len(model.units) and not 1 / EXTREME_SPREAD < model.units.max() < EXTREME_SPREAD:
        raise NotBriefError("the handling of such extreme values")
    yield _SCALINGS[options.scale]
    if model.encodings:
        yield _ENCODE.format(positions=reading.positions([each.column for each in model.encodings]).tolist())


def _rows(table: Table, preparation: Preparation, reading: PlainReading, options: Options) -> Iterator[str]:
    rows, sources = preparation.prepared.rows, list(preparation.prepared.sources)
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


def _transform(table: Table, preparation: Preparation) -> Iterator[str]:
    model = preparation.model
    transform = model.transform
    if transform.kind == "none":
        return
    if not transform.applies.all():
        raise NotBriefError("a transform of only some variables")
    rows, inputs = preparation.prepared.rows, list(model.inputs)
    if transform.kind in ROW_WISE and np.isnan(gather_named(table, rows, inputs)).any():
        raise NotBriefError("a transform of rows that have missing cells")
    shift = " + (data.min() == 0) * data[data > 0].min() / 2" if transform.shifts.any() else ""
    yield _TRANSFORMS[transform.kind].format(shift=" + 1" if (transform.shifts == 1).all() else shift)


def _choice(model: Model, options: Options) -> str:
    """Where variances tie, rounding picks the most variable, so a list is safer than the rule."""
    if len(_runs(model.chosen)) <= _MOST_RUNS or options.top != len(model.chosen):
        return f"data = data.iloc[:, {_listed(model.chosen, 'the choice of variables')}]  # those kept"
    if model.transform.kind == "normal":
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
    return (
        f"np.r_[{text}]"
        if len(text) < 40
        else f"np.r_[\n{textwrap.indent(textwrap.fill(text, 96), '    ')}\n]"
    )
