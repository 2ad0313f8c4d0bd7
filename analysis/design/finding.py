"""The design that the options ask for."""

from dataclasses import replace

from pcascope.analysis.design.columns import times_of, units_of
from pcascope.analysis.design.description import Design
from pcascope.analysis.notices import InputError, Remedy
from pcascope.analysis.options.inference import DesignOptions
from pcascope.analysis.prepared import Prepared
from pcascope.analysis.table import Table


def find_design(table: Table, prepared: Prepared, options: DesignOptions) -> Design:
    subject, time = options.subject, options.time
    rows = options.rows or ("repeated" if subject else "series" if time else "independent")
    if rows == "independent":
        return Design.of_independent(len(prepared.rows))
    if rows == "repeated" and not subject:
        raise InputError("Name the column of subjects.", Remedy("Guess the design", {"rows": None}))
    units = units_of(table, subject, prepared.rows) if subject else None
    times = times_of(table, time, prepared.rows) if time else None
    return replace(Design.of(rows, prepared.tested, units, times), subject=subject, time=time)
