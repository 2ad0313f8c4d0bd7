"""The comparison of the groups, the clusters and the outliers, as tables and for the JSON."""

import numpy as np
import pyarrow as pa

from pcascope.analysis.arrays import Mask, Matrix
from pcascope.analysis.groups.permanova import Pair, TermTest
from pcascope.analysis.observations.outliers import Outliers, reasons
from pcascope.analysis.observations.projection import Projection
from pcascope.analysis.pipeline.fitting import fitted
from pcascope.analysis.pipeline.groups import DIFFERENCES, GROUPS, PAIRS, compared_column
from pcascope.analysis.pipeline.observations import CLUSTERS, OUTLIERS, observed
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.stage import Analysis


def has_groups(analysis: Analysis) -> bool:
    return compared_column(analysis) is not None and if_possible(analysis, GROUPS) is not None


def cluster_count(analysis: Analysis) -> int | None:
    found = if_possible(analysis, CLUSTERS)
    return found.count if found else None


def groups_record(analysis: Analysis) -> dict[str, object] | None:
    if not has_groups(analysis):
        return None
    found = analysis.get(GROUPS)
    return {
        "column": found.main.name,
        **_numbers(found.main),
        "dispersion_f": found.dispersion.f if found.dispersion else None,
        "dispersion_p": found.dispersion.p if found.dispersion else None,
        "pairs": [
            {"first": pair.first, "second": pair.second, **_numbers(pair.test), "q": pair.q}
            for pair in _pairs(analysis)
        ],
        "terms": [{"term": test.name, **_numbers(test)} for test in found.terms],
    }


def group_tests(analysis: Analysis) -> pa.Table:
    """A row for each term, for the spread, and for each pair."""
    found = analysis.get(GROUPS)

    def row(kind: str, name: str, test: TermTest, q: float | None = None) -> dict[str, object]:
        freedom = {"df": test.freedom, "df_residual": test.error_freedom}
        numbers = {"r2": test.r2, "f": test.f, "p_value": test.chance.p, "q_value": q}
        return {"test": kind, "term": name, **freedom, **numbers, "smallest_p": test.chance.smallest_p}

    rows = [row("permanova", test.name, test) for test in found.terms]
    if spread := found.dispersion:
        rows.append({"test": "dispersion", "term": found.main.name, "f": spread.f, "p_value": spread.p})
    rows += [row("pair", f"{pair.first} vs {pair.second}", pair.test, pair.q) for pair in _pairs(analysis)]
    return pa.Table.from_pylist(rows)


def differences(analysis: Analysis) -> pa.Table:
    """A row for each variable, from the one that differs most."""
    found, groups = analysis.get(DIFFERENCES), pa.array(analysis.get(GROUPS).groups, pa.string())
    if len(groups):
        sizes = {
            "highest": groups.take(found.highest),
            "lowest": groups.take(found.lowest),
            "difference": found.differences,
            "cohens_d": found.effects,
        }
    else:
        sizes = {"slope": found.differences, "r": found.effects}
    tests = {"eta2": found.explained, "p_value": found.p_values, "q_value": found.q_values}
    return pa.table({"variable": observed(analysis).variables, **sizes, **tests}).take(found.order)


def outlier_columns(analysis: Analysis) -> dict[str, object]:
    """For scores.csv."""
    if not (found := if_possible(analysis, OUTLIERS)):
        return {}
    flagged = found.flagged(analysis.options.alpha)
    because = _because(analysis, observed(analysis).matrix, found, flagged)
    return {"outlier": flagged, **_distances(found), "outlier_q_value": found.q_values, "because": because}


def fit_columns(analysis: Analysis, projection: Projection) -> dict[str, object]:
    """For projected.csv."""
    found, alpha = projection.outliers, analysis.options.alpha
    fits = found.fits(alpha)
    because = _because(analysis, projection.matrix, found, ~fits)
    return {"outlier": found.flagged(alpha), **_distances(found), "fits": fits, "because": because}


def _distances(found: Outliers) -> dict[str, object]:
    columns: dict[str, object] = {}
    for name, distance in (("T2", found.t2), ("Q", found.q)):
        if distance:
            columns |= {name: distance.values, f"{name}_p_value": distance.p_values}
    return columns


def _because(analysis: Analysis, matrix: Matrix, found: Outliers, chosen: Mask) -> pa.Array:
    prepared, fit = fitted(analysis)
    texts = np.full(len(chosen), None, dtype=object)
    texts[chosen] = reasons(matrix, np.flatnonzero(chosen), fit, found, prepared.variables)
    return pa.array(texts, pa.string())


def _numbers(test: TermTest) -> dict[str, float]:
    return {"f": test.f, "r2": test.r2, "p": test.chance.p, "smallest_p": test.chance.smallest_p}


def _pairs(analysis: Analysis) -> tuple[Pair, ...]:
    """Two groups are one pair, which has been tested already."""
    found = analysis.get(GROUPS)
    if len(found.groups) == 2:
        return (Pair(found.groups[0], found.groups[1], found.main, found.main.chance.p),)
    return analysis.get(PAIRS)
