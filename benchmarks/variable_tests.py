"""How often the variables' test ties noise to a real component, under each design of the rows.

python -m benchmarks.variable_tests
"""

from collections.abc import Callable

import numpy as np
from scipy.signal import lfilter

from benchmarks.planted import as_table
from pcascope.analysis.arrays import Indices, Matrix
from pcascope.analysis.design import Design
from pcascope.analysis.options.inference import Rows
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.preparing import prepare
from pcascope.analysis.variables import variable_tests

ROWS, DRIVEN, NOISE = 120, 12, 12
Draw = Callable[[np.random.Generator, int], Matrix]  # so many independent columns


def _series(persistence: float, count: int = 1) -> Draw:
    def draw(rng: np.random.Generator, columns: int) -> Matrix:
        steps = rng.normal(size=(count, ROWS // count, columns))
        return np.asarray(lfilter([1], [1, -persistence], steps, axis=1).reshape(ROWS, columns))

    return draw


def _subjects(units: Indices, spread: float) -> Draw:
    return lambda rng, columns: (
        spread * rng.normal(size=(ROWS, columns))[units] + rng.normal(size=(ROWS, columns))
    )


_ALL, _UNEQUAL = np.arange(ROWS), np.repeat(np.arange(30), [1, 2, 4, 6, 7] * 6)
DESIGNS: dict[str, tuple[Rows, Indices | None, Draw]] = {
    "independent": ("independent", None, _series(0)),
    "series": ("series", None, _series(0.8)),
    "random walks": ("series", None, _series(1)),
    "four series": ("series", _ALL // 30, _series(0.8, 4)),
    "repeated": ("repeated", _ALL // 4, _subjects(_ALL // 4, 1.5)),
    "1 to 7 visits": ("repeated", _UNEQUAL, _subjects(_UNEQUAL, 1.5)),
    "triplicates": ("repeated", _ALL // 3, _subjects(_ALL // 3, 5)),
}


def rates(name: str, tables: int, missing: float = 0) -> tuple[float, float, float]:
    """The shares of noise variables with p ≤ 0.05, with the design and without, and of driven ones found."""
    rows, units, draw = DESIGNS[name]
    independent, found = Design.of_independent(ROWS), []
    for seed in range(tables):
        rng = np.random.default_rng(seed)
        cells = draw(rng, DRIVEN + NOISE)
        cells[:, :DRIVEN] += np.tile(draw(rng, 2), DRIVEN // 2)
        cells[rng.random(cells.shape) < missing] = np.nan
        prepared = prepare(as_table(cells), Recipe()).prepared
        design = independent if rows == "independent" else Design.of(rows, prepared.tested, units)
        fit = fit_pca(prepared.matrix)
        allowed, ignored = (variable_tests(prepared, fit, 2, each) for each in (design, independent))
        passed = allowed.p_values[DRIVEN:], ignored.p_values[DRIVEN:], allowed.q_values[:DRIVEN]
        found.append([np.mean(each <= 0.05) for each in passed])
    with_design, without, power = np.mean(found, axis=0).tolist()
    return with_design, without, power


if __name__ == "__main__":
    print("| Rows | Noise passes | With 10% missing | If taken as independent | Driven variables found |")
    print("|---|--:|--:|--:|--:|")
    for design_name in DESIGNS:
        noise, naive, driven = rates(design_name, 200)
        gappy = rates(design_name, 200, missing=0.1)[0]
        print(f"| {design_name} | {noise:.1%} | {gappy:.1%} | {naive:.1%} | {driven:.1%} |")
