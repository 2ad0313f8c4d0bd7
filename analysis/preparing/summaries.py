"""A line about every column, for the column list."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.arrays import Indices, Mask, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.preparing.blocks import sorted_quantile
from pcascope.analysis.preparing.categories import categories, level_counts
from pcascope.analysis.table import Table

BINS = 12


@dataclass(frozen=True)
class ColumnSummaries:
    """One entry per column, in the table's order. Text and empty columns have NaN for their numbers."""

    kinds: tuple[str, ...]  # "number", "whole number", "text" or "empty"
    missing: Indices
    distinct: Indices
    minimum: Vector
    median: Vector
    maximum: Vector
    histograms: Indices  # columns × BINS, from minimum to maximum; of text, the commonest levels' counts


def column_summaries(table: Table) -> ColumnSummaries:
    n, p = table.cells.shape
    counts, distinct = np.zeros(p, dtype=np.intp), np.zeros(p, dtype=np.intp)
    quantiles, histograms = np.full((3, p), np.nan), np.zeros((p, BINS), dtype=np.intp)
    whole: Mask = np.zeros(p, dtype=bool)
    for block in blocks(p if n else 0, n):
        ordered = np.sort(table.cells[:, block], axis=0)
        counts[block] = n - np.count_nonzero(np.isnan(ordered), axis=0)
        distinct[block] = np.count_nonzero(ordered[1:] > ordered[:-1], axis=0) + (counts[block] > 0)
        whole[block] = ~(ordered > np.floor(ordered)).any(axis=0)
        quantiles[:, block] = [sorted_quantile(ordered, counts[block], share) for share in (0, 0.5, 1)]
        lowest, _, highest = quantiles[:, block]
        # In a sorted column, a bin's count is the distance between the places of its edges.
        edges = lowest + (highest - lowest) * (np.arange(1, BINS) / BINS)[:, None]
        if ordered.shape[1] == 1:
            below = np.searchsorted(ordered[:, 0], edges)
        else:
            below = np.array([np.count_nonzero(ordered < edge, axis=0) for edge in edges])
        histograms[block] = np.diff(below, axis=0, prepend=0, append=counts[None, block]).T
    kinds = np.where(whole, "whole number", "number")
    for name in table.levels:
        at = table.positions[name]
        codes, levels = categories(table, name, np.arange(n))
        commonest = np.sort(level_counts(codes, len(levels)))[::-1][:BINS]
        kinds[at], quantiles[:, at] = "text", np.nan
        histograms[at] = np.pad(commonest, (0, BINS - len(commonest)))
    kinds[counts == 0] = "empty"
    minimum, median, maximum = quantiles
    return ColumnSummaries(tuple(kinds.tolist()), n - counts, distinct, minimum, median, maximum, histograms)
