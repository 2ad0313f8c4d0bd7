"""The matrix that is analysed, with what a valid null needs to know about it."""

from dataclasses import dataclass
from typing import Literal

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector


@dataclass(frozen=True)
class Prepared:
    """Numeric variables come first, then the dummies of each categorical column side by side."""

    matrix: Matrix  # n × p, column-major, complete, centred and scaled
    variables: tuple[str, ...]  # a dummy is named "column: level"
    sources: tuple[str, ...]  # the table's columns that the variables come from
    source_of: Indices  # for each variable, its position in sources; never decreasing
    dummies: Mask  # which variables are dummies
    rows: Indices  # for each row, its position in the table
    scale: Literal["unit", "none", "pareto"]
    divisors: Vector  # what each centred variable was divided by
    missing: Mask | None = None  # n × p: the cells that were filled
    row_centred: bool = False  # the transform made each row's numeric values sum to zero
    mean_filled: Matrix | None = None  # the same table filled with means, where matrix was filled otherwise

    @property
    def tested(self) -> Matrix:
        """The matrix that tests run on: any filling but the mean would invent correlation."""
        return self.matrix if self.mean_filled is None else self.mean_filled
