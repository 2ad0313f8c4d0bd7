"""How a table becomes the matrix that is analysed."""

from typing import Literal

from pydantic import Field, PositiveInt

from pcascope.analysis.options.base import OptionGroup

# A "category" is a variable that is one-hot encoded.
Role = Literal["variable", "category", "label", "metadata", "target", "ignored"]
TransformKind = Literal["none", "log", "logcpm", "sqrt", "clr", "normal", "snv"]
Correlation = Literal["pearson", "spearman", "polychoric"]


class Recipe(OptionGroup):
    """Roles given here override those guessed from the file."""

    include: tuple[str, ...] = ()
    """A column to analyse although it was set aside."""
    encode: tuple[str, ...] = ()
    """A categorical column to turn into variables."""
    metadata: tuple[str, ...] = ()
    """A column that describes the observations and stays out of the PCA."""
    exclude: tuple[str, ...] = ()
    """A column to ignore."""
    label: str | None = None
    """The column that names the observations."""
    target: str | None = None
    """The column to predict. It stays out of the PCA."""
    merge: tuple[str, ...] = ()
    """Count one level as another, as COLUMN=LEVEL=INTO."""
    pool_below: int = Field(0, ge=0, le=1_000_000)
    """Pool the levels of encoded columns that have fewer rows than this."""
    where: tuple[str, ...] = ()
    """Keep rows, as COLUMN=LEVEL or COLUMN!=LEVEL, or by a number with <, <=, > or >=."""
    drop_rows: tuple[PositiveInt, ...] = ()
    """An observation to leave out, by its number in the table (from 1)."""
    subject: str | None = None
    """The column that says what is measured repeatedly, such as a patient. By default it is guessed."""
    time: str | None = None
    """The column that gives the order of a series. By default it is guessed."""
    missing: Literal["auto", "mean", "median", "iterative", "drop"] = "auto"
    """How missing cells are filled, or drop their rows. auto estimates them from the other variables."""
    max_missing: float = Field(0.5, ge=0, le=1)
    """Set aside the columns that miss more than this share of their cells."""
    max_row_missing: float = Field(0.9, ge=0, le=1)
    """Set aside the rows that miss more than this share of their cells."""
    transform: TransformKind = "none"
    """Transform of the numeric variables."""
    wavelength_from: float | None = None
    """Spectra: leave out the columns that are named by a smaller wavelength."""
    wavelength_to: float | None = None
    """Spectra: leave out the columns that are named by a larger wavelength."""
    msc: bool = False
    """Spectra: multiplicative scatter correction, after the transform."""
    smooth: int | None = Field(None, ge=3, le=1_001)
    """Spectra: the points of a Savitzky–Golay filter along each row, with polynomials of order 2."""
    derivative: int = Field(0, ge=0, le=2)
    """Spectra: take the first or the second derivative with that filter."""
    changes: bool = False
    """Analyse each row's change from the one before it, by --time and within --subject where given."""
    remove: tuple[str, ...] = ()
    """A batch, a subject or a numeric covariate to take out, after the transform and before the scaling."""
    top: int | None = Field(None, ge=2, le=10_000_000)
    """Keep only this many of the most variable variables."""
    scale: Literal["unit", "none", "pareto"] = "unit"
    """Scaling of the centred variables."""
    correlation: Correlation = "pearson"
    """The correlations that are analysed: of the values, of their ranks, or polychoric for rating scales."""
