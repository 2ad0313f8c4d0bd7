"""Every file that an analysis can be taken away as, from the page or with --out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa

from pcascope.analysis.pipeline.notices import all_notices, has_target
from pcascope.analysis.pipeline.observations import PREDICTIONS
from pcascope.analysis.pipeline.optional import Quick, if_possible
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.scoring import has_scales
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.exports import groups, scoring, tables
from pcascope.exports.command import command
from pcascope.exports.drivers import drivers
from pcascope.exports.methods import methods
from pcascope.exports.script import script
from pcascope.exports.spreadsheets import as_csv, as_workbook

_CSV = "text/csv"
# What the rows of a table stand for.
RowKind = Literal["observations", "new rows", "variables", "other"]
Condition = Callable[[Analysis], bool]


@dataclass(frozen=True)
class Download:
    title: str
    about: str
    media_type: str
    # Waits and fails when called, not while iterated, so that a refusal is never half a file.
    content: Callable[[Analysis], Iterable[bytes]]
    only_if: Sequence[Condition] = ()
    table: Callable[[Analysis], pa.Table] | None = None
    rows: RowKind = "other"

    def applies(self, analysis: Analysis) -> bool:
        return all(holds(analysis) for holds in self.only_if)


def _csv(
    title: str,
    about: str,
    table: Callable[[Analysis], pa.Table],
    rows: RowKind = "other",
    only_if: Sequence[Condition] = (),
) -> Download:
    if rows in ("observations", "new rows"):
        only_if = [*only_if, _has_rows]
    return Download(title, about, _CSV, lambda analysis: as_csv(table(analysis)), only_if, table, rows)


def _has_rows(analysis: Analysis) -> bool:
    """A file of correlations has none."""
    return analysis.get(PREPARATION).prepared.has_rows


def _projects(analysis: Analysis) -> bool:
    return analysis.options.project is not None


def _is_thorough(analysis: Analysis) -> bool:
    return not isinstance(analysis, Quick)


def _report(analysis: Analysis) -> list[bytes]:
    from pcascope.exports.report import report

    return [report(analysis).encode()]


def _workbook(analysis: Analysis) -> list[bytes]:
    sheets, about = {}, [("File", analysis.name)]
    for name, download in applicable(analysis).items():
        if download.table and (name != "predictions.csv" or if_possible(analysis, PREDICTIONS)):
            sheets[sheet := name.removesuffix(".csv")] = download.table(analysis)
            about.append((sheet, download.about))
    about += [("Methods", methods(analysis)), ("Command", command(analysis))]
    about += [("Notice", notice.text) for notice in all_notices(analysis)]
    return [as_workbook(sheets, about)]


DOWNLOADS = {
    "report.html": Download(
        "Report", "Verdict, figures and tables in one file that opens offline.", "text/html", _report
    ),
    "workbook.xlsx": Download(
        "Excel workbook",
        "Every table, with the methods and notices.",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        _workbook,
    ),
    "scores.csv": _csv(
        "Scores", "Each row's coordinates, metadata, cluster and outlier flag.", tables.scores, "observations"
    ),
    "loadings.csv": _csv(
        "Loadings",
        "Each variable's correlations with the components, and its significance.",
        tables.loadings,
        "variables",
    ),
    "drivers.csv": _csv(
        "Drivers",
        "The variables that reach the cut-off on each kept component, strongest first.",
        drivers,
        only_if=[_is_thorough],
    ),
    "weights.csv": _csv(
        "Weights", "The eigenvectors: what each component is made of.", tables.weights, "variables"
    ),
    "variance.csv": _csv("Variance", "Each component's eigenvalue, share and p-value.", tables.variance),
    "groups.csv": _csv(
        "Group tests",
        "PERMANOVA for each term and each pair of groups, and the test of their spread.",
        groups.group_tests,
        only_if=[groups.has_groups],
    ),
    "differences.csv": _csv(
        "Differences",
        "Each variable's effect size and q-value between the groups, largest first.",
        groups.differences,
        "variables",
        [groups.has_groups],
    ),
    "rotation.csv": _csv(
        "Rotated components",
        "Each one's name and variance, and its correlations with the others.",
        scoring.rotated,
        only_if=[scoring.is_rotated],
    ),
    "structure.csv": _csv(
        "Structure",
        "The variables' correlations with the rotated components; the loadings are the pattern.",
        scoring.structure,
        "variables",
        [scoring.is_oblique],
    ),
    "scales.csv": _csv(
        "Scales",
        "Each scale's items, reverse keys and Cronbach's alpha.",
        scoring.scales,
        only_if=[_is_thorough, has_scales],
    ),
    "scale_scores.csv": _csv(
        "Scale scores",
        "Each row's mean answer on each scale.",
        scoring.scale_scores,
        "observations",
        [_is_thorough, has_scales],
    ),
    "index.csv": _csv(
        "Index",
        "Each row's rank, points from 0 to 100 and group.",
        scoring.index,
        only_if=[scoring.has_index, _has_rows],
    ),
    "index_formula.csv": _csv(
        "Index formula",
        "The index in the file's own units.",
        scoring.index_formula,
        only_if=[scoring.has_formula, _has_rows],
    ),
    "projected.csv": _csv(
        "Projected rows", "The second table's coordinates.", tables.projected, "new rows", [_projects]
    ),
    "predictions.csv": _csv(
        "Predictions",
        "The target, predicted for the second table.",
        tables.predictions,
        "new rows",
        [_projects, has_target, _is_thorough],
    ),
    "prepared.csv": _csv(
        "Prepared matrix", "The values analysed: filled, centred and scaled.", tables.prepared, "observations"
    ),
    "reproduce.py": Download(
        "Python script",
        "Gets the same scores with pandas and scikit-learn.",
        "text/x-python",
        lambda analysis: [script(analysis).encode()],
        [_has_rows],
    ),
}


def applicable(analysis: Analysis) -> dict[str, Download]:
    return {name: download for name, download in DOWNLOADS.items() if download.applies(analysis)}
