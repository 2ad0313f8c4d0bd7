"""What the steps of one reading share."""

from dataclasses import dataclass, field

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import Notice
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.progress import Progress, unwatched
from pcascope.analysis.table import Guesses, Table


@dataclass
class Reading:
    """Each step fills in the options that the user left open, and says what it guessed."""

    options: ReadOptions
    limits: Limits
    stored: Guesses | None = None  # of an earlier reading: then nothing is guessed again
    training: Table | None = None  # the table that this one is to be read like
    progress: Progress = unwatched
    notices: list[Notice] = field(default_factory=list)
    encodings: dict[str, str] = field(default_factory=dict)  # for Table
    findings: dict[str, object] = field(default_factory=dict)  # the fields of Guesses that are no options

    @property
    def earlier(self) -> Guesses | None:
        """The guesses about cells that this reading must follow: the training table's, or its stored own."""
        return self.training.guesses if self.training else self.stored

    def settle(self, **values: object) -> None:
        self.options = self.options.model_copy(update=values)
