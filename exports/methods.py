"""The methods paragraph, and the command that repeats the analysis."""

import re
import shlex
from collections.abc import Iterator
from importlib.metadata import version

import numpy as np

from analysis.notices import counted, listed
from analysis.options import FILE_OPTIONS, Options
from analysis.preparing import Preparation
from analysis.preparing.categories import resolve_merges
from analysis.preparing.filters import chosen_rows
from analysis.preparing.roles import resolve_roles, with_role
from analysis.table import Table
from exports.flags import arguments
from exports.later import Quick, later
from service.kept import count_by, kept
from service.stage import Analysis
from service.stages import FIT, PREPARATION, TABLE, TEST, TIERS, VARIABLE_TESTS

_MOST_NAMED = 10
_LESS_VARIABLE = "not among the most variable"

_REFERENCES = {
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995) Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B 57, "
    "289–300.",
    "Buja and Eyuboglu 1992": "Buja A, Eyuboglu N (1992) Remarks on parallel analysis. Multivariate "
    "Behavioral Research 27, 509–540.",
    "Kaiser 1958": "Kaiser HF (1958) The varimax criterion for analytic rotation in factor analysis. "
    "Psychometrika 23, 187–200.",
    "Pedregosa et al. 2011": "Pedregosa F et al. (2011) Scikit-learn: machine learning in Python. Journal of "
    "Machine Learning Research 12, 2825–2830.",
    "Vieira 2012": "Vieira VMNCS (2012) Permutation tests to estimate significances on Principal Components "
    "Analysis. Computational Ecology and Software 2, 103–123.",
}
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
_RULES = {
    "clear": "the components that passed both tests",
    "weaker": "the components that passed both tests, and the weaker ones",
    "permutation": "the permutation test",
    "variance": "a target of {variance:g}% of the variance",
    "kaiser": "Kaiser's rule",
    "bootstrap_kaiser": "Kaiser's rule, applied to the lower end of 95% bootstrap intervals",
    "elbow": "the elbow of the scree plot",
    "broken_stick": "the broken-stick model",
    "map": "Velicer's minimum average partial correlation",
    "bartlett": "Bartlett's test of the remaining eigenvalues",
    "information": "the information dimension",
    "cross_validation": "cross-validation",
}


def methods(analysis: Analysis) -> str:
    """A paragraph for a paper, followed by the references that it cites."""
    table, preparation, options = analysis.get(TABLE), analysis.get(PREPARATION), analysis.options
    size = preparation.prepared.matrix.shape
    sentences = [
        f"We ran a principal component analysis of {counted(size[0], 'observation')} and "
        f"{counted(size[1], 'variable')} in PCAscope {version('pcascope')}, which uses scikit-learn "
        f"{version('scikit-learn')} (Pedregosa et al. 2011).",
        *_exclusions(table, preparation, options),
        *_preparing(table, preparation, options),
        *_testing(analysis),
        *([] if isinstance(analysis, Quick) else _keeping(analysis)),
    ]
    paragraph = " ".join(sentences)
    return "\n".join([paragraph, "", *(entry for key, entry in _REFERENCES.items() if key in paragraph)])


def command(analysis: Analysis) -> str:
    """For a POSIX shell, in the folder that holds the files."""
    options = analysis.options
    references = {name: getattr(options, name) for name in FILE_OPTIONS}
    files = {name: analysis.source(reference).name for name, reference in references.items() if reference}
    file = re.sub("^-", "./-", analysis.name)
    return shlex.join(["pcascope", "analyze", file, *arguments(options.changed(**files))])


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


def _testing(analysis: Analysis) -> Iterator[str]:
    options, test, prepared = analysis.options, analysis.get(TEST), analysis.get(PREPARATION).prepared
    if (fit := analysis.get(FIT)).truncated:
        yield f"Only the first {len(fit.eigenvalues)} components were computed."
    yield (
        f"We compared each eigenvalue with that of the same rank in {test.permutations:,} tables whose "
        f"columns were shuffled independently (seed {options.seed}; Buja and Eyuboglu 1992; Vieira 2012), "
        f"and counted components up to the first with p > {options.alpha:g}. This gave "
        f"{counted(test.count(options.alpha), 'significant component')}."
    )
    if prepared.mean_filled is not None:
        yield "The tests used the mean-filled table, since other fillings add correlation."
    if prepared.row_centred:
        yield "The rows of each shuffled table were centred again."
    if tiers := later(analysis, TIERS):
        clear, weaker = tiers.counts(options.alpha)
        further = f", and the sequential test alone found {counted(weaker, 'further, weaker component')}"
        yield (
            "A second, sequential test compared each component with the noise left by those before it (this "
            f"procedure is PCAscope's own and is not published). Of the components, {clear or 'none'} passed "
            f"both tests{further * (weaker > 0)}."
        )
        if artefacts := analysis.get(PREPARATION).artefacts:
            cases = counted(len(artefacts), "case")
            yield f"The sequential test left out near-duplicate columns, totals and extreme rows ({cases})."


def _keeping(analysis: Analysis) -> Iterator[str]:
    options, count = analysis.options, kept(analysis)
    held = f"{counted(count, 'component')} ({analysis.get(FIT).explained[:count].sum():.1%} of the variance)"
    if isinstance(options.keep, int):
        yield f"We chose to retain {held}."
    else:
        rule = _RULES[options.keep].format(variance=100 * options.variance)
        found = count_by(analysis, options.keep).now(options)
        if not found:
            outcome = "gave no answer" if found is None else "kept none"
            yield f"Our rule for retaining components ({rule}) {outcome}, so we describe {held}."
        else:
            yield f"We retained {held}, {'namely' if options.keep in ('clear', 'weaker') else 'by'} {rule}."
    if options.rotation == "varimax" and count > 1:
        yield "Their loadings were rotated by varimax with Kaiser normalisation (Kaiser 1958)."
    yield "Loadings are correlations between variables and components."
    if (tests := later(analysis, VARIABLE_TESTS)) and tests.version != "undefined":
        kind = "an F test" if tests.version == "exact" else "a test robust to unequal noise"
        yield (
            f"Each variable was tested against the first {counted(count, 'component')} of the other columns "
            f"by {kind}, with the false discovery rate held at {options.alpha:g} "
            "(Benjamini and Hochberg 1995)."
        )
