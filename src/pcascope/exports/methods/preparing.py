"""The methods: what was left out, and how the rest was prepared."""

from collections.abc import Iterator

import numpy as np

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.preparing import Preparation
from pcascope.analysis.preparing.categories import resolve_merges
from pcascope.analysis.preparing.filters import chosen_rows
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.table import Table

_MOST_NAMED = 10
_LESS_VARIABLE = "not among the most variable"

REFERENCES: dict[str, str] = {}
_TRANSFORMS = {
    "log": "log2-transformed",
    "logcpm": "converted to log2(counts per million + 1)",
    "sqrt": "square-root-transformed",
    "clr": "converted to centred log-ratios",
    "normal": "converted to rank-based normal scores",
    "snv": "standardised within each observation (standard normal variate)",
}
_SCALINGS = {
    "unit": "centred and scaled to unit variance",
    "pareto": "centred and Pareto-scaled (divided by the square root of their standard deviation)",
    "none": "centred but not scaled",
}


def sentences(analysis: Analysis) -> Iterator[str]:
    table, preparation = analysis.get(TABLE), analysis.get(PREPARATION)
    yield from _exclusions(table, preparation, analysis.options)
    yield from _preparing(table, preparation, analysis.options)


def unused_columns(table: Table, preparation: Preparation, options: Options) -> dict[str, list[str]]:
    """Every column that is not among the variables, by the reason."""
    analysed, inputs = set(preparation.prepared.sources), set(preparation.model.inputs)
    reasons: dict[str, list[str]] = {}
    for name, role in resolve_roles(table, options).items():
        if role not in ("variable", "category"):
            chosen = name in options.exclude or name in options.metadata
            why = role if chosen or role == "label" else table.guesses.reasons.get(name, role)
        elif name in analysed:
            continue
        elif options.top and name in inputs:
            why = _LESS_VARIABLE
        elif np.isnan(table.column(name)).any():
            why = "constant, or too many missing values"
        else:
            why = "constant"
        reasons.setdefault("excluded" if why == "ignored" else why, []).append(name)
    return reasons


def _exclusions(table: Table, preparation: Preparation, options: Options) -> Iterator[str]:
    unused = unused_columns(table, preparation, options)
    unused.pop("label", None)
    unused.pop(_LESS_VARIABLE, None)  # a later sentence has these
    if unused:
        named = {why: names for why, names in unused.items() if len(names) <= _MOST_NAMED}
        parts = [f"{listed(names, _MOST_NAMED)} ({why})" for why, names in named.items()]
        parts += [f"{len(names):,} columns ({why})" for why, names in unused.items() if why not in named]
        yield f"We did not analyse {'; '.join(parts)}."
    if gone := len(table.cells) - len(preparation.prepared.rows):
        chosen = len(chosen_rows(table, options, resolve_merges(table, options))[0])
        by_hand = [str(number) for number in sorted(set(options.drop_rows))]
        sparse = (
            "any missing value"
            if options.missing == "drop"
            else f"over {options.max_row_missing:.0%} missing"
        )
        causes = [
            *([f"those outside the selection {listed(options.where, _MOST_NAMED)}"] if options.where else []),
            *([f"{'rows' if by_hand[1:] else 'row'} {listed(by_hand, _MOST_NAMED)}"] if by_hand else []),
            *([f"those with {sparse}"] if chosen > len(preparation.prepared.rows) else []),
        ]
        yield f"Of {len(table.cells):,} observations, we left out {gone:,}: {'; '.join(causes)}."


def _preparing(table: Table, preparation: Preparation, options: Options) -> Iterator[str]:
    model, prepared = preparation.model, preparation.prepared
    transform = model.transform
    if table.guesses.reading.replicates == "average":
        yield "Any repeated measurements of a variable in one observation were averaged."
    if options.missing_codes:
        yield f"We read {listed(options.missing_codes)} as missing."
    if transform.kind != "none":
        which = "Values" if transform.applies.all() else "Variables without negative values"
        shift = ""
        if transform.shifts.any():
            whole = (transform.shifts[transform.applies] == 1).all()
            half = "to each variable with zeros half its smallest positive value"
            shift = f", after adding {'1' if whole else half}"
        yield f"{which} were {_TRANSFORMS[transform.kind]}{shift}."
    if options.top == len(model.chosen) < len(with_role(resolve_roles(table, options), "variable")):
        again = ", and transformed these again among themselves" if transform.kind in ("clr", "snv") else ""
        yield f"We kept the {options.top:,} numeric variables of highest variance{again}."
    if prepared.missing is not None:
        first_of_source = np.flatnonzero(np.diff(prepared.source_of, prepend=-1))
        gaps = prepared.missing.sum(axis=0)[first_of_source]
        how = "with the variable's median" if options.missing == "median" else "with the variable's mean"
        if model.imputer:
            how = f"by regularised iterative PCA with {counted(len(model.imputer.shrinkage), 'component')}"
        share = 100 * gaps.mean() / len(prepared.rows)
        yield f"Missing values ({counted(int(gaps.sum()), 'cell')}, {share:.2g}%) were filled {how}."
    if len(model.chosen):
        yield f"{'Numeric variables' if model.encodings else 'Variables'} were {_SCALINGS[options.scale]}."
    for column, merges in resolve_merges(table, options).items():
        yield f"In {column}, we counted {listed([f'{level} as {into}' for level, into in merges.items()])}."
    if model.encodings:
        pooled = f", after pooling any levels with fewer than {options.pool_below:,} observations"
        yield (
            f"We encoded {listed([each.column for each in model.encodings], _MOST_NAMED)} as one indicator "
            "variable per level, weighted as in the factor analysis of mixed data"
            f"{pooled * (options.pool_below > 1)}."
        )
