"""The matrix that is analysed, with what a valid null needs to know about it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.options.recipe import Correlation
from pcascope.analysis.removed import Removed

if TYPE_CHECKING:
    from pcascope.analysis.preparing.origin import Origin

Kind = Literal["counts", "spectra", "questionnaire", "percentages"]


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
    origin: "Origin | None" = None  # where a fixed total or a spectral step ties the variables together
    removed: Removed | None = None  # what was taken out of the numeric variables, just before scaling
    correlation: Correlation = "pearson"  # under "spearman" the matrix holds ranks
    kind: Kind | None = None  # of the table as it was read, however it was prepared
    wavelengths: Vector | None = None  # of the numeric variables, where they are the points of spectra
    # False where the file holds correlations or covariances. The matrix is then a stand-in that has them.
    has_rows: bool = True
    sample_size: int | None = None  # the rows behind such a file, if known; the stand-in then has as many

    @property
    def can_be_tested(self) -> bool:
        """Not a file of correlations without its sample size."""
        return self.has_rows or bool(self.sample_size)

    @property
    def tested(self) -> Matrix:
        """The matrix that tests run on: any filling but the mean would invent correlation."""
        return self.matrix if self.mean_filled is None else self.mean_filled
