"""What the steps of one reading share."""

from dataclasses import dataclass, field

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import Notice
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.table import Guesses, Table

REVISION = 2


@dataclass
class Reading:
    """Each step fills in the options that the user left open, and says what it guessed."""

    options: ReadOptions
    limits: Limits
    stored: Guesses | None = None  # of an earlier reading: then nothing is guessed again
    training: Table | None = None  # the table that this one is to be read like
    progress: Progress = unwatched
    notices: list[Notice] = field(default_factory=list)
    findings: dict[str, object] = field(default_factory=lambda: {"revision": REVISION})  # for Guesses

    @property
    def earlier(self) -> Guesses | None:
        """The guesses about cells that this reading must follow: the training table's, or its stored own."""
        return self.training.guesses if self.training else self.stored

    @property
    def first_revision(self) -> bool:
        """Whether the file was stored under the first revision of the reader, and must be read as it was."""
        return self.stored is not None and self.stored.revision == 1

    @property
    def first_names(self) -> bool:
        """Whether columns are named as under the first revision, as those of a table to match may be."""
        return self.earlier is not None and self.earlier.revision == 1

    def settle(self, **values: object) -> None:
        self.options = self.options.model_copy(update=values)
