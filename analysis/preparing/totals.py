"""Columns that are the sum or the mean of others, or follow from them exactly."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import correlations, inverse_root, squared_norms
from pcascope.analysis.arrays import Indices, Mask, Matrix, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.preparing.blocks import extremes, gather, observed_means
from pcascope.analysis.preparing.roles import quoted

RESIDUAL = 0.03  # the share of a total's variance that its parts may leave unexplained
EXACT = 1e-8
SPARE_ROWS = 5  # what a regression needs beyond one row for each column
MOST_SEARCHED = 1_000  # columns
MOST_SUSPECTS = 24
SIGNIFICANT = 3.5  # standard errors


@dataclass(frozen=True)
class _Relation:
    total: int
    verb: str
    parts: Indices


def find_totals(values: Matrix, names: list[str]) -> list[tuple[int, str]]:
    """Each such column with a phrase that says so. Overwrites the values, in which NaN is missing."""
    n, p = values.shape
    if n < SPARE_ROWS or p < 3:
        return []
    cells = _Cells(values)
    left, found = np.flatnonzero(cells.spreads > 1e-150), []
    while relation := next(filter(None, cells.attempts(left)), None):
        every = len(relation.parts) == p - 1 and n < p + SPARE_ROWS
        parts = "all other columns" if every else quoted(names[at] for at in relation.parts)
        found.append((relation.total, f"“{names[relation.total]}” {relation.verb} {parts}"))
        left = left[left != relation.total]
        if len(found) > min(20, max(1, p / 2.5)):
            return []  # the table as a whole is of low rank
    return found


def support(centred: Matrix) -> Vector:
    """How many rows a column's variance rests on. A sparse or long-tailed one matches another by luck."""
    squares = centred / np.maximum(np.abs(centred).max(axis=0), 1e-300)
    squares *= squares
    fourths = np.maximum(squared_norms(squares), 1)
    return np.asarray(np.minimum(len(centred), 3 * squares.sum(axis=0) ** 2 / fourths))


class _Cells:
    """Columns in one common unit, centred, and with 0 in the missing cells."""

    def __init__(self, values: Matrix) -> None:
        lowest, highest = extremes(values)
        self.values, self.missing = values, np.isnan(values)
        values[:, np.isnan(lowest)], lowest, highest = 0, np.nan_to_num(lowest), np.nan_to_num(highest)
        unit = (highest - lowest).max() or 1
        values -= lowest
        values /= unit
        centres = observed_means(values)
        values -= centres
        np.copyto(values, 0, where=self.missing)
        self.means, self.spreads = lowest / unit + centres, np.sqrt(squared_norms(values))

    def attempts(self, columns: Indices) -> Iterator[_Relation | None]:
        """A regression on everything needs complete rows. Without enough, likely sets are tried in turn."""
        n, p = len(self.values), len(columns)
        rows = self.complete(columns)
        if p < 3:
            return
        if len(rows) >= p + SPARE_ROWS:
            yield self.by_regression(rows, columns)
            if len(rows) >= min(n, 5 * p):
                return
        sums = self.values @ np.isin(np.arange(len(self.means)), columns)
        grand = columns[np.argmax((sums @ self.values)[columns] / self.spreads[columns])]
        yield self.by_adding(grand, columns[columns != grand])
        if p > MOST_SEARCHED:
            return
        r = correlations(self.values)[np.ix_(columns, columns)]
        spreads = self.spreads[columns]
        for suspect, slopes in _suspects(r, spreads, n):
            yield self.by_adding(columns[suspect], columns[slopes > 0.45])  # nearer 1 than 0, once diluted
            yield self.by_adding(columns[suspect], columns[_likest_run(r, spreads, suspect)])
            yield self.by_steps(columns, r, suspect)

    def complete(self, columns: Indices) -> Indices:
        return np.flatnonzero(~self.missing[:, columns].any(axis=1))

    def centred(self, rows: Indices, columns: Indices) -> Matrix:
        if (len(rows), len(columns)) == self.values.shape:
            return self.values
        part = gather(self.values, rows, columns)
        part -= part.mean(axis=0)
        return part

    def by_regression(self, rows: Indices, columns: Indices) -> _Relation | None:
        found = _first_relation(self.centred(rows, columns))
        return found and _Relation(int(columns[found.total]), found.verb, columns[found.parts])

    def by_steps(self, columns: Indices, r: Matrix, suspect: int) -> _Relation | None:
        """Add the column that best explains the suspect, for as long as one does and rows stay complete."""
        chosen, idle, n = [suspect], 0, len(self.values)
        lengths, steps = np.ones(len(r)), np.empty((0, len(r)))  # of what the chosen leave of each column
        rows, unexplained = self.complete(columns[chosen]), 1.0
        while len(rows) > SPARE_ROWS:
            part = self.centred(rows, columns[chosen]) / self.spreads[columns[chosen]]
            residuals = np.zeros(n)
            residuals[rows] = part[:, 0] - part[:, 1:] @ np.linalg.lstsq(part[:, 1:], part[:, 0])[0]
            left = float(residuals @ residuals)
            unexplained = max(left, 1e-300) / max(float(part[:, 0] @ part[:, 0]), 1e-300)
            gains = ((residuals @ self.values)[columns] / self.spreads[columns]) ** 2 / lengths.clip(1e-6)
            gains[chosen] = -1
            best = int(gains.argmax())
            idle = 0 if gains[best] * n > left * (SIGNIFICANT**2 + np.log(len(r))) else idle + 1
            fewer = rows[~self.missing[rows, columns[best]]]
            if unexplained < EXACT or idle > 3 or best in chosen or len(fewer) <= len(chosen) + SPARE_ROWS:
                break
            step = (r[best] - steps[:, best] @ steps) / np.sqrt(max(lengths[best], 1e-6))
            rows, chosen = fewer, [*chosen, best]
            lengths, steps = lengths - step**2, np.vstack([steps, step])
        # Among many columns and few rows, some set fits closely by luck.
        luck = (len(rows) - len(chosen)) / 2 * np.log(unexplained) + len(chosen) * np.log(len(r))
        close = len(chosen) > 2 and unexplained < RESIDUAL and luck < 0
        return self.by_regression(rows, np.sort(columns[chosen])) if close else None

    def by_adding(self, total: int, parts: Indices) -> _Relation | None:
        """Whether in each row the parts miss the total by no more than their missing cells explain."""
        rows = np.flatnonzero(~self.missing[:, total])[:100]
        if len(parts) < 2 or len(rows) < SPARE_ROWS:
            return None
        n, p = self.values.shape
        member = np.bincount(parts, minlength=p).astype(float)
        gaps, totals = self.missing[rows] & (member > 0), self.values[rows, total] + self.means[total]
        filled = (self.values @ member)[rows] + self.means @ member
        readings = (
            ("totals", filled, 1.0),
            ("totals", filled - np.einsum("ij,j->i", gaps, self.means), 0.0),  # blanks as zero, as in Excel
            ("averages", filled / len(parts), 1 / len(parts)),
        )
        for verb, sums, weight in readings:
            misses = (totals - sums) ** 2
            if misses.mean() < totals.var() / 2:
                doubts = np.array([np.square(self.values[:, row].sum(axis=1)).sum() for row in gaps])
                if np.mean(misses * n / (1e-4 * self.spreads[total] ** 2 + weight**2 * doubts)) < 2:
                    return _Relation(int(total), verb, parts)
        return None


def _suspects(r: Matrix, spreads: Vector, n: int) -> list[tuple[int, Vector]]:
    """Likely totals, with their slopes on all other columns.

    They are the columns that vary most, and those that rise with several others while the rest stay put.
    """
    p = len(r)
    precision = np.linalg.inv(r + np.eye(p) * (1e-3 if n > 2 * p else 0.1))
    scale = inverse_root(np.diag(precision))
    pulls = np.array([np.sort(row * scale)[1:10].clip(max=0).sum() for row in precision]) * scale
    ranked = np.column_stack([np.argsort(-spreads), np.argsort(pulls)]).ravel().tolist()
    suspects = list(dict.fromkeys(ranked))[: int(np.clip(2e6 / p**2, 6, MOST_SUSPECTS))]
    return [(at, -precision[at] * scale[at] ** 2 * spreads[at] / spreads) for at in suspects]


def _likest_run(r: Matrix, spreads: Vector, suspect: int) -> Indices:
    """The adjacent columns whose sum correlates most with the suspect."""
    weights = np.where(np.arange(len(r)) == suspect, 0, spreads)
    links = np.append(0, np.cumsum(r[suspect] * weights))
    # With cumulative covariances K, the sum from column i to before j has variance Kii + Kjj − 2 Kij.
    table = np.zeros((len(r) + 1, len(r) + 1))
    np.multiply(r, weights, out=table[1:, 1:])
    table[1:] *= weights[:, None]
    table.cumsum(axis=0, out=table).cumsum(axis=1, out=table)
    own = table.diagonal().copy()
    for some in blocks(*table.shape):
        variances = np.maximum(own[some, None] + own - 2 * table[some], 1e-12 * own.max())
        table[some] = (links - links[some, None]) / np.sqrt(variances)
    run = np.arange(*np.unravel_index(table.argmax(), table.shape))
    return np.asarray(run[run != suspect])


def _first_relation(values: Matrix) -> _Relation | None:
    """Regress each centred column on those before it. Taken in order, nested totals come apart."""
    from scipy.linalg import cholesky, lapack

    r, spreads = correlations(values), np.sqrt(squared_norms(values))
    np.fill_diagonal(r, 1 + 1e-11)
    factor = cholesky(r.T, lower=True, overwrite_a=True, check_finite=False)
    residuals = np.diagonal(factor) ** 2
    suspects = np.flatnonzero(residuals < RESIDUAL)
    if not len(suspects):
        return None
    inverse = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    inflation, done = np.zeros(len(r)), 0
    for last in suspects.tolist():
        inflation += squared_norms(inverse[done:last])
        done = last
        # A row of the inverse factor is the relation, in units that make its residual 1.
        relation = inverse[last, : last + 1]
        errors = np.append(np.sqrt(inflation[:last] / (len(values) - 1 - last)), 0)
        terms = np.flatnonzero(np.abs(relation) > SIGNIFICANT * errors)
        positive: Mask = relation[terms] > 0
        lone = terms[positive] if positive.sum() == 1 else terms[~positive]
        if len(terms) > 2 and len(lone) == 1:
            total, parts = int(lone[0]), terms[terms != lone[0]]
            # The plain sum must do about as well as the best weights.
            fitted = (spreads[total] / relation[total]) ** 2
            if verb := _summary(values[:, total], values[:, parts].sum(axis=1), len(parts), 2 * fitted):
                return _Relation(total, verb, parts)
        if residuals[last] < EXACT and support(values[:, [last]])[0] > min(10, len(values) / 2):
            return _Relation(last, "follows exactly from", terms[:-1])
    return None


def _summary(total: Vector, summed: Vector, parts: int, allowed: float) -> str | None:
    size = float(total @ total)
    for verb, divisor, share in (("totals", 1, RESIDUAL), ("averages", parts, RESIDUAL / 10)):
        if np.square(total - summed / divisor).sum() <= min(share * size, allowed + EXACT * size):
            return verb
    return None
