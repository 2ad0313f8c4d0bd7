"""The methods: what was left out, and how the rest was prepared."""

from collections.abc import Iterator

import numpy as np

from pcascope.analysis.notices import counted, listed
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.preparing import Preparation
from pcascope.analysis.preparing.blocks import gather_named
from pcascope.analysis.preparing.categories import resolve_merges
from pcascope.analysis.preparing.filters import chosen_rows
from pcascope.analysis.preparing.removing import removed_effects, rows_to_adjust
from pcascope.analysis.preparing.roles import resolve_roles, with_role
from pcascope.analysis.preparing.spectral import POLYNOMIAL_ORDER, SpectralSteps
from pcascope.analysis.preparing.transforms import ROW_CENTRING
from pcascope.analysis.preparing.wavelengths import numbers_in, within_range
from pcascope.analysis.table import Table

_MOST_NAMED = 10
_MOST_ANSWERS = 25
_LESS_VARIABLE = "not among the most variable"
_OUT_OF_RANGE = "outside the range of wavelengths"

REFERENCES = {
    "Barnes et al. 1989": "Barnes RJ, Dhanoa MS, Lister SJ (1989) Standard normal variate transformation and "
    "de-trending of near-infrared diffuse reflectance spectra. Applied Spectroscopy 43, 772–777.",
    "Geladi et al. 1985": "Geladi P, MacDougall D, Martens H (1985) Linearization and scatter-correction for "
    "near-infrared reflectance spectra of meat. Applied Spectroscopy 39, 491–500.",
    "Savitzky and Golay 1964": "Savitzky A, Golay MJE (1964) Smoothing and differentiation of data by "
    "simplified least squares procedures. Analytical Chemistry 36, 1627–1639.",
    "Josse and Husson 2012": "Josse J, Husson F (2012) Handling missing values in exploratory multivariate "
    "data analysis methods. Journal de la Société Française de Statistique 153, 79–99.",
    "Aitchison 1983": "Aitchison J (1983) Principal component analysis of compositional data. Biometrika 70, "
    "57–65.",
    "Pagès 2004": "Pagès J (2004) Analyse factorielle de données mixtes. Revue de Statistique Appliquée 52, "
    "93–111.",
}
_TRANSFORMS = {
    "log": "log2-transformed",
    "logcpm": "converted to log2(counts per million + 1)",
    "sqrt": "square-root-transformed",
    "clr": "converted to centred log-ratios (Aitchison 1983)",
    "normal": "converted to rank-based normal scores",
    "snv": "standardised within each observation (standard normal variate; Barnes et al. 1989)",
}
_SCALINGS = {
    "unit": "centred and scaled to unit variance",
    "pareto": "centred and Pareto-scaled (divided by the square root of their standard deviation)",
    "none": "centred but not scaled",
}


def sentences(analysis: Analysis) -> Iterator[str]:
    table, preparation = analysis.get(TABLE), analysis.get(PREPARATION)
    if table.matrix:
        yield from _matrix(table, preparation, analysis.options)
        return
    yield from _reading(table, analysis.options)
    yield from _exclusions(table, preparation, analysis.options)
    yield from _treatment(table, preparation, analysis.options)
    yield from _filling(preparation, analysis.options)
    yield from _scaling(table, preparation, analysis.options)


def _matrix(table: Table, preparation: Preparation, options: Options) -> Iterator[str]:
    size = preparation.prepared.sample_size
    behind = f" of {size:,} observations" if size else ""
    rescaled = table.matrix == "covariance" and options.scale != "none"
    scaling = f", rescaled as if the variables were {_SCALINGS[options.scale]}" if rescaled else ""
    yield f"The input was a {table.matrix} matrix{behind}{scaling}."
    if left_out := [name for name in table.names[1:] if name not in preparation.prepared.sources]:
        yield f"The PCA did not use {listed(left_out, _MOST_NAMED)}."


def _reading(table: Table, options: Options) -> Iterator[str]:
    used = table.guesses.reading
    if lines := [str(line) for line in sorted(set(options.skip_lines))]:
        yield f"We skipped {'lines' if lines[1:] else 'line'} {listed(lines, _MOST_NAMED)} of the file."
    if used.hidden_rows == "skip":
        yield "We skipped the hidden rows of the workbook."
    if codes := list(_missing_codes(table, options)):
        yield f"We read {listed(codes, _MOST_NAMED)} as missing."
    if rated := table.guesses.ratings:
        numbers = {pair for answers in rated.values() for pair in answers.items()}
        coding = [f"{answer} = {number}" for answer, number in sorted(numbers, key=lambda pair: pair[::-1])]
        yield f"We coded the answers in {counted(len(rated), 'column')} as {listed(coding, _MOST_ANSWERS)}."
    if used.dashes == "zero":
        yield "We read dashes as zeros."
    if used.replicates == "average":
        yield "Any repeated measurements of a variable in one observation were averaged."
    if options.average_by:
        yield f"Replicates, identified by {options.average_by}, were averaged before any other step."


def unused_columns(table: Table, preparation: Preparation, options: Options) -> dict[str, list[str]]:
    """Every column that is not among the variables, by the reason."""
    analysed, inputs = set(preparation.prepared.sources), set(preparation.model.inputs)
    roles, reasons = resolve_roles(table, options), dict[str, list[str]]()
    in_range = set(within_range(with_role(roles, "variable"), options, []))
    for name, role in roles.items():
        if role not in ("variable", "category"):
            chosen = name in options.exclude or name in options.metadata
            why = role if chosen or role == "label" else table.guesses.reasons.get(name, role)
        elif name in analysed:
            continue
        elif role == "variable" and name not in in_range:
            why = _OUT_OF_RANGE
        elif options.top and name in inputs:
            why = _LESS_VARIABLE
        elif name in inputs:
            why = "constant once prepared"
        elif np.isnan(table.column(name)).any():
            why = "constant, or too many missing values"
        else:
            why = "constant"
        reasons.setdefault("excluded" if why == "ignored" else why, []).append(name)
    return reasons


def _exclusions(table: Table, preparation: Preparation, options: Options) -> Iterator[str]:
    unused = unused_columns(table, preparation, options)
    for why in ("label", _LESS_VARIABLE, _OUT_OF_RANGE):  # the last two are told later
        unused.pop(why, None)
    if unused:
        named = {why: names for why, names in unused.items() if len(names) <= _MOST_NAMED}
        parts = [f"{listed(names, _MOST_NAMED)} ({why})" for why, names in named.items()]
        parts += [f"{len(names):,} columns ({why})" for why, names in unused.items() if why not in named]
        yield f"The PCA did not use {'; '.join(parts)}."
    if gone := len(table.cells) - len(preparation.prepared.rows):
        chosen = chosen_rows(table, options, resolve_merges(table, options))[0]
        changes = preparation.model.changes
        changing = changes.later_rows(table, chosen, []) if changes else chosen
        adjustable = rows_to_adjust(table, options, changing, [])
        by_hand = [str(number) for number in sorted(set(options.drop_rows))]
        sparse = (
            "any missing value"
            if options.missing == "drop"
            else f"over {options.max_row_missing:.0%} missing"
        )
        causes = [
            *([f"those outside the selection {listed(options.where, _MOST_NAMED)}"] if options.where else []),
            *([f"{'rows' if by_hand[1:] else 'row'} {listed(by_hand, _MOST_NAMED)}"] if by_hand else []),
            *(["the first of a series, which has no change"] if len(changing) < len(chosen) else []),
            *([f"those without {' or '.join(options.remove)}"] if len(adjustable) < len(changing) else []),
            *([f"those with {sparse}"] if len(adjustable) > len(preparation.prepared.rows) else []),
        ]
        yield f"Of {len(table.cells):,} observations, we left out {gone:,}: {'; '.join(causes)}."


def _treatment(table: Table, preparation: Preparation, options: Options) -> Iterator[str]:
    model, prepared = preparation.model, preparation.prepared
    transform = model.transform
    if (options.wavelength_from, options.wavelength_to) != (None, None):
        axis = numbers_in(model.inputs)
        yield f"We used the wavelengths from {np.nanmin(axis):g} to {np.nanmax(axis):g}."
    if transform.kind != "none":
        which = "Values" if transform.applies.all() else "Variables without negative values"
        shift = ""
        if transform.shifts.any():
            whole = (transform.shifts[transform.applies] == 1).all()
            half = "to each variable with zeros half its smallest positive value"
            shift = f", after adding {'1' if whole else half}"
        yield f"{which} were {_TRANSFORMS[transform.kind]}{shift}."
    if model.changes:
        yield f"We analysed each observation's change from the previous one, {_plain(model.changes.order)}."
    if model.steps:
        yield from _spectral_steps(
            model.steps, np.isnan(gather_named(table, prepared.rows, model.inputs)).any()
        )
    if model.ranked_among is not None:
        yield "Values were replaced by their ranks, so that the analysis is of Spearman correlations."
    if model.adjustment:
        effects = _plain(removed_effects(model.adjustment))
        yield f"From each numeric variable we removed, by least squares, {effects}."
    if options.top == len(model.chosen) < len(with_role(resolve_roles(table, options), "variable")):
        repeated = transform.kind in ROW_CENTRING and not model.steps
        again = ", and transformed these again among themselves" if repeated else ""
        yield f"We kept the {options.top:,} numeric variables of highest variance{again}."


def _missing_codes(table: Table, options: Options) -> Iterator[str]:
    yield from options.missing_codes
    for column, _, code in (item.rpartition("=") for item in options.missing_in):
        yield f"{code} in {column}"
    yield from sorted({code for codes in table.guesses.far_codes.values() for code in codes})


def _plain(phrase: str) -> str:
    """A paper does not quote the names of its columns."""
    return phrase.replace("“", "").replace("”", "")


def _spectral_steps(steps: SpectralSteps, had_gaps: bool | np.bool_) -> Iterator[str]:
    if had_gaps:
        yield "Gaps in a spectrum were closed by interpolating its departure from the mean spectrum."
    if steps.msc:
        yield "We applied multiplicative scatter correction (Geladi et al. 1985) against the mean spectrum."
    if steps.window:
        what = ("smoothed", "differentiated once", "differentiated twice")[steps.derivative]
        yield (
            f"Each spectrum was {what} with a filter of {steps.window} points and polynomials of order "
            f"{POLYNOMIAL_ORDER} (Savitzky and Golay 1964)."
        )


def _filling(preparation: Preparation, options: Options) -> Iterator[str]:
    imputer, prepared = preparation.model.imputer, preparation.prepared
    if prepared.missing is None:
        return
    first_of_source = np.flatnonzero(np.diff(prepared.source_of, prepend=-1))
    gaps = prepared.missing.sum(axis=0)[first_of_source]
    how = "with the variable's median" if options.missing == "median" else "with the variable's mean"
    if imputer:
        rank = counted(len(imputer.shrinkage), "component")
        how = f"by regularised iterative PCA with {rank} (Josse and Husson 2012)"
    if imputer and imputer.damping < 1:
        how += (
            f", moving each only {imputer.damping:.0%} of the way from the mean to its estimate, so that the "
            "leading components held the variance that the pairwise-complete correlations give them"
        )
    share = 100 * gaps.mean() / len(prepared.rows)
    yield f"Missing values ({counted(int(gaps.sum()), 'cell')}, {share:.2g}%) were filled {how}."


def _scaling(table: Table, preparation: Preparation, options: Options) -> Iterator[str]:
    model = preparation.model
    if len(model.chosen):
        yield f"{'Numeric variables' if model.encodings else 'Variables'} were {_SCALINGS[options.scale]}."
    for column, merges in resolve_merges(table, options).items():
        yield f"In {column}, we counted {listed([f'{level} as {into}' for level, into in merges.items()])}."
    if model.encodings:
        pooled = f", after pooling any levels with fewer than {options.pool_below:,} observations"
        yield (
            f"We encoded {listed([each.column for each in model.encodings], _MOST_NAMED)} as one indicator "
            "variable per level, weighted as in the factor analysis of mixed data (Pagès 2004)"
            f"{pooled * (options.pool_below > 1)}."
        )
