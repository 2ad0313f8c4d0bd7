"""reproduce.py: the same scores from pandas and scikit-learn alone.

Columns go by position, so no name from the file is ever part of the script.
"""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from pcascope.analysis.arrays import Vector
from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.table import Source
from pcascope.analysis.variables.components import Components
from pcascope.analysis.variables.ratings import PolychoricFit
from pcascope.exports.ledger import checksum
from pcascope.exports.plain_reading import NotBriefError
from pcascope.exports.script_steps import as_array, steps_from_file
from pcascope.exports.spreadsheets import FORMULA

_SCRIPT = '''"""Reproduces the scores of a PCAscope analysis, and writes them to reproduced.csv.

{usage}
"""

import hashlib
import re
import sys
from pathlib import Path
{standard_imports}
import numpy as np
import pandas as pd
{imports}
files, output = [Path(name) for name in sys.argv[1:]], Path("reproduced.csv")
if {wrong_count} or not all(file.is_file() for file in files):
    sys.exit(__doc__)
for file in files:
    if hashlib.sha256(file.read_bytes()).hexdigest() != "{checksum}":
        sys.exit(f"{{file}} is not the file that was analysed, or it has changed since. Nothing was written.")
    if output.exists() and output.samefile(file):
        sys.exit(f"Writing {{output}} would overwrite the input. Run this in another folder.")

{steps}

{weights}

scores = pd.DataFrame(data.to_numpy() @ weights, columns=[f"PC{{k + 1}}" for k in range(weights.shape[1])])
{turning}# The apostrophe keeps a spreadsheet from taking a name for a formula.
scores.insert(0, "label", [re.sub(r"{formula}", r"'\\g<0>", str(label)) for label in labels])
scores.to_csv(output, index=False, encoding="utf-8-sig")
print(f"Wrote {{output}}. The leading variances match PCAscope's.")
'''
_PCA = """pca = PCA({components}, svd_solver="{solver}").fit(data.to_numpy())
if not np.allclose(pca.explained_variance_[:{checked}], {eigenvalues}, atol=0):
    sys.exit("The leading eigenvalues DIFFER from PCAscope's. Nothing was written.")
# The largest weight of each component is positive; of equal ones, the first.
sizes = np.abs(pca.components_)
largest = (sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)
weights = pca.components_.T * np.sign(pca.components_[np.arange(len(sizes)), largest])"""
_POLYCHORIC = """# The eigenvectors of the polychoric correlations, as PCAscope estimated them.
weights = {weights}
if not np.allclose((data.to_numpy() @ weights[:, :{checked}]).var(axis=0, ddof=1), {variances}, atol=0):
    sys.exit("The variances of the leading scores DIFFER from PCAscope's. Nothing was written.")"""
_CHECKED = 3  # components
_IMPORTS = {"savgol_filter": "scipy.signal", "PCA": "sklearn.decomposition"}
_FROM_FILE = "Usage: python reproduce.py FILE\n\nFILE is the table that was analysed, unchanged."
_FROM_PREPARED = (
    "This script starts from prepared.csv, not from the original file, because {reason} cannot be said "
    "briefly in pandas. Export the prepared matrix into the folder of this script."
)
_REMOVED = " It holds what is left after the removal of batches, subjects or covariates by least squares."
_READ_PREPARED = """path = Path(__file__).with_name("prepared.csv")
if not path.is_file():
    sys.exit(__doc__)
print("Starting from prepared.csv, which is already filled, centred and scaled.")
table = pd.read_csv(path, converters={{0: str}})
labels, data = table.iloc[:, 0], table.iloc[:, 1:]
if data.shape != {shape}:
    sys.exit("prepared.csv is not the matrix that was analysed. Nothing was written.")"""


def script(analysis: Analysis) -> str:
    prepared = analysis.get(PREPARATION).prepared
    try:
        steps, usage, wrong_count = "\n".join(steps_from_file(analysis)), _FROM_FILE, "len(files) != 1"
    except NotBriefError as reason:
        steps = _READ_PREPARED.format(shape=prepared.matrix.shape)
        about = _FROM_PREPARED.format(reason=reason) + (_REMOVED if prepared.removed else "")
        usage, wrong_count = f"Usage: python reproduce.py\n\n{textwrap.fill(about, 100)}", "len(files) > 1"
    weights = _weights(analysis)
    needed = {name: module for name, module in _IMPORTS.items() if f"{name}(" in steps + weights}
    return _SCRIPT.format(
        usage=usage,
        standard_imports="from statistics import NormalDist\n" if "NormalDist" in steps else "",
        imports="".join(f"from {module} import {name}\n" for name, module in needed.items()),
        wrong_count=wrong_count,
        checksum=_checksum(analysis.source()),
        steps=steps,
        weights=weights,
        turning="".join(f"{line}\n" for line in _turning(components_of(analysis))),
        formula=FORMULA,
    )


def _weights(analysis: Analysis) -> str:
    """The lines that find the weights, and check them against the analysis."""
    fit = analysis.get(FIT)
    if isinstance(fit, PolychoricFit):
        scores = analysis.get(PREPARATION).prepared.matrix @ fit.weights[:, :_CHECKED]
        variances = _rounded(scores.var(axis=0, ddof=1))
        return _POLYCHORIC.format(weights=as_array(fit.weights), checked=len(variances), variances=variances)
    leading = _rounded(fit.eigenvalues[:_CHECKED])
    solver = "arpack" if fit.truncated else "full"
    return _PCA.format(
        components=len(fit.eigenvalues), solver=solver, checked=len(leading), eigenvalues=leading
    )


def _rounded(values: Vector) -> list[float]:
    return [float(f"{value:.9g}") for value in values]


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
    return checksum(source.content) if isinstance(source.content, Path) else ""
