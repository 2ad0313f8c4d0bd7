"""Small tables made in memory."""

import numpy as np
import pandas as pd

from pcascope.analysis.options import Options
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.preparing import prepare
from pcascope.analysis.table import Guesses, Table


def table_of(data=None, *, roles=None, reasons=None, **columns):
    """An array's columns are x1, x2, ...; text is metadata unless `roles` says otherwise."""
    if isinstance(data, np.ndarray):
        data = {f"x{j + 1}": column for j, column in enumerate(data.T)}
    frame = pd.DataFrame({**(data or {}), **columns})
    cells, levels = np.empty(frame.shape, order="F"), {}
    for j, (name, column) in enumerate(frame.items()):
        if column.dtype.kind in "fi":
            cells[:, j] = column
        else:
            codes, found = pd.factorize(column, sort=True)
            cells[:, j], levels[name] = np.where(codes < 0, np.nan, codes), tuple(found)
    cells.flags.writeable = False
    roles = dict.fromkeys(levels, "metadata") | (roles or {})
    guesses = Guesses(reading=ReadOptions(), roles=roles, reasons=reasons or {}, group=None)
    return Table(tuple(frame.columns), cells, levels, guesses)


def factor_data(n=120, p=8, rank=2, seed=0):
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(rank, p))
    return rng.normal(size=(n, rank)) @ loadings + rng.normal(size=(n, p))


def with_gaps(values, share=0.1):
    return np.where(np.random.default_rng(1).random(values.shape) < share, np.nan, values)


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


def fitted(table, **options):
    preparation = prepare(table, Options(**options))
    return preparation, fit_pca(preparation.prepared.matrix)


def notice_about(result, words):
    (notice,) = [notice for notice in result.notices if words in notice.text]
    return notice


def clicked(options, notice, which=0):
    remedy = notice.remedies[which]
    return options.changed(**remedy.options).with_roles(remedy.roles)
