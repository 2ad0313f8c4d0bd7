"""All that it takes to give new rows their scores."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

from pcascope.analysis.arrays import Matrix
from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.components import components_of
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.preparing import Model
from pcascope.analysis.reading import read_like
from pcascope.analysis.table import Source, Table
from pcascope.analysis.variables.components import Components


@dataclass(frozen=True)
class Projector:
    columns: Table  # the training table without its rows, which a pickled model should not carry
    options: Options
    limits: Limits
    model: Model
    components: Components

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        table = analysis.get(TABLE)
        columns = replace(
            table,
            cells=table.cells[:0].copy(),
            levels=dict.fromkeys(table.levels, ()),
            preview=(),
            origins=None,
        )
        model = analysis.get(PREPARATION).model
        return cls(columns, analysis.options, analysis.limits, model, components_of(analysis))

    def read(self, source: Source) -> Table:
        return read_like(source, self.columns, self.options, self.limits)

    def prepare(self, table: Table) -> Matrix:
        """What the page would warn of, such as a column that is absent, becomes a warning."""
        applied = self.model.apply(table)
        for notice in applied.notices:
            if notice.level == "warning":
                warnings.warn(notice.text, stacklevel=3)
        return applied.matrix
