"""Spectra, shares, counts and questionnaires: how they are recognised and prepared."""

import numpy as np
import pytest
from scipy import signal, stats
from sklearn import datasets

from pcascope.analysis.notices import InputError
from pcascope.analysis.options import Options
from pcascope.analysis.preparing import prepare
from tests.preparing.tables import clicked, factor_data, notice_about, table_of, with_gaps

RNG = np.random.default_rng(0)
AXIS = np.arange(900, 1060, 2)
PEAKS = np.exp(-(((AXIS - np.linspace(900, 1060, 5)[:, None]) / 15) ** 2))
SPECTRA = RNG.uniform(1, 2, (40, 5)) @ PEAKS * RNG.uniform(1, 2, (40, 1)) + RNG.normal(0, 0.01, (40, 80))
SHARES = (100 * RNG.dirichlet([5, 2, 9, 1, 4, 4], 50)).round(1)
COUNTS = RNG.poisson(RNG.lognormal(3, 2, 300) * RNG.uniform(1, 2, (8, 1))) * 1.0
ANSWERS = np.clip(factor_data(100, 10).round() + 3, 1, 5)


def named(values, names):
    return table_of(dict(zip(map(str, names), values.T, strict=True)))


def spectra(values=SPECTRA, **options):
    return prepare(named(values, [f"NIR.{at} nm" for at in AXIS]), Options(scale="none", **options))


def centred(values):
    return values - values.mean(axis=0)


@pytest.mark.parametrize("size", [1e-15, 1e15])
def test_no_unit_hides_spectra_or_shares(size):
    assert prepare(named(SPECTRA * size, AXIS[::-1]), Options()).prepared.kind == "spectra"
    assert prepare(table_of(SHARES * size), Options()).prepared.origin.closures[0].stop == 6


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        (named(SPECTRA, AXIS), "spectra"),
        (table_of(with_gaps(SHARES, 0.05)), "percentages"),
        (table_of(COUNTS), "counts"),
        (table_of(with_gaps(ANSWERS), income=RNG.normal(size=100)), "questionnaire"),
    ],
)
def test_a_kind_gets_one_offer_and_then_none(table, kind):
    result = prepare(table, Options())
    offer = notice_about(result, "suit")
    assert [remedy.label.split()[-1] for remedy in offer.remedies] == [kind]
    assert [notice for notice in result.notices if "Filled" not in notice.text] == [offer]
    after = prepare(table, clicked(Options(), offer))
    assert (result.prepared.kind, after.prepared.kind) == (kind, kind)
    assert "income" not in after.prepared.variables
    assert not [notice for notice in after.notices if notice.level == "warning" or "suit" in notice.text]


@pytest.mark.parametrize(
    "table",
    [
        table_of(datasets.load_digits().data),
        table_of(datasets.load_breast_cancer().data),
        table_of(RNG.integers(0, 3, (100, 50)) * 1.0),  # genotypes
        table_of(np.eye(4)[RNG.integers(4, size=50)]),  # indicators
        table_of(RNG.normal(size=(30, 60)) + np.linspace(90, 10, 60)),  # sorted by their means
        named(RNG.normal(size=(30, 60)).cumsum(axis=1), range(1960, 2020)),
    ],
)
def test_other_tables_are_of_no_kind(table):
    prepared = prepare(table, Options()).prepared
    assert (prepared.kind, prepared.wavelengths, prepared.origin) == (None, None, None)


def test_shares_are_found_among_other_variables():
    soil = RNG.dirichlet([4, 3, 2], 50).round(3)
    values = np.c_[RNG.normal(size=50), soil, SHARES, RNG.normal(size=(50, 2))]
    result = prepare(table_of(values), Options())
    closures = [(each.start, each.stop, each.total) for each in result.prepared.origin.closures]
    assert closures == [(1, 4, pytest.approx(1)), (4, 10, pytest.approx(100))]
    assert "“x2”, “x3” and “x4”" in notice_about(result, "add up to 1 in").text
    assert not result.artefacts


def test_rows_that_were_centred_beforehand_are_known_as_such():
    assert prepare(table_of(centred(factor_data().T).T), Options()).prepared.row_centred


@pytest.mark.parametrize(("smooth", "derivative"), [(7, 0), (11, 1), (None, 1), (15, 2)])
def test_the_filter_equals_scipys_after_snv(smooth, derivative):
    expected = signal.savgol_filter(stats.zscore(SPECTRA, axis=1, ddof=1), smooth or 11, 2, derivative)
    found = spectra(transform="snv", smooth=smooth, derivative=derivative).prepared
    assert found.matrix == pytest.approx(centred(expected))


def test_scatter_correction_undoes_each_rows_regression_on_the_mean():
    fits = [stats.linregress(SPECTRA.mean(axis=0), row) for row in SPECTRA]
    expected = np.array([(row - fit.intercept) / fit.slope for row, fit in zip(SPECTRA, fits, strict=True)])
    assert spectra(msc=True).prepared.matrix == pytest.approx(centred(expected))


@pytest.mark.parametrize("ends", [(950, 960), (960, 949.5)])
def test_a_range_keeps_its_wavelengths(ends):
    prepared = spectra(wavelength_from=ends[0], wavelength_to=ends[1]).prepared
    assert prepared.wavelengths.tolist() == [950, 952, 954, 956, 958, 960]
    assert prepared.matrix == pytest.approx(centred(SPECTRA[:, 25:31]))
    assert prepared.kind == "spectra"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"wavelength_to": 5}, "from 900 to 1058"), ({"smooth": 81}, "at least 81 points")],
)
def test_impossible_steps_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        spectra(**options)


def test_scatter_correction_needs_a_mean_spectrum_with_a_shape():
    with pytest.raises(InputError, match="flat"):
        prepare(table_of(factor_data()), Options(transform="normal", msc=True))


def test_a_gap_leaves_no_spike_in_a_derivative():
    whole, gapped = (
        spectra(each, derivative=1).prepared.matrix for each in (SPECTRA, with_gaps(SPECTRA, 0.02))
    )
    assert np.abs(gapped - whole).max() < 0.2 * np.abs(whole).max()


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (with_gaps(SPECTRA, 0.02), {"transform": "snv", "msc": True, "derivative": 1, "top": 30}),
        (SPECTRA + 1, {"transform": "log", "smooth": 5}),
        (SPECTRA, {"changes": True, "smooth": 5}),
        (SPECTRA + 1, {"transform": "clr", "correlation": "spearman"}),
    ],
)
def test_the_origin_leads_back_to_the_variables(values, options):
    prepared = prepare(table_of(values), Options(**options)).prepared
    assert prepared.origin.redo(prepared.origin.values) == pytest.approx(prepared.matrix * prepared.divisors)


def test_a_shuffled_origin_keeps_the_total():
    origin = prepare(table_of(SHARES), Options()).prepared.origin
    redone = origin.redo(np.random.default_rng(0).permuted(origin.values, axis=0))
    assert redone.sum(axis=1) == pytest.approx(np.zeros(50), abs=1e-10)
    assert redone.std(axis=0) == pytest.approx(SHARES.std(axis=0), rel=0.3)
