"""Test component after component, each against the noise that the earlier ones leave."""

from dataclasses import dataclass

import numpy as np

from pcascope.analysis.algebra import eigenpairs, inverse_root, leading, runs, squared_norms
from pcascope.analysis.arrays import Floats, Indices, Vector
from pcascope.analysis.blocks import blocks
from pcascope.analysis.options.inference import MAX_ALPHA, USUAL_ALPHA
from pcascope.analysis.progress import Progress, between
from pcascope.analysis.retention.factors import FactorModel, Factors, Noise
from pcascope.analysis.retention.residual_test import SETTLED, residual_p_values
from pcascope.analysis.reweighting import refit

SIGNAL_FLOOR = 0.5  # in variances of one standardised variable
_MOST_BELOW_FLOOR = 3
_MANY = 12
_UNCONFIRMED = 1e-3
_PASSING_SHARE, _LAST_SHARE = 0.2, 0.7  # of the progress that is left
# The two tests of a component split α. What they leave covers the approximations in their nulls.
_WEIGHTED_SHARE, _PLAIN_SHARE = 0.8, 0.05


@dataclass(frozen=True)
class Sequence:
    p_values: Vector  # of the leading components; the ones after them are not real at any α
    substantial: int  # how many leading components are large enough to be worth naming


def run_sequence(
    table: Floats,
    source_of: Indices,
    *,
    row_centred: bool,
    at_least: int,
    at_most: int,
    rng: np.random.Generator,
    progress: Progress,
    centre: bool = True,
) -> Sequence:
    """Fit k factors and test component k + 1 on what they leave, for k = 0, 1, ...

    It stops at a component that fails or, past the first `at_least`, once they are too small to matter.
    The table is a working copy, and is overwritten.
    """
    if centre:
        table -= table.mean(axis=0, dtype=np.float64).astype(np.float32)
    table, source_of, sizes = _standardised(table, source_of)
    n, p = table.shape
    rank = p - row_centred
    last = min(n - 2, rank - 1, at_most)
    if last < 1:
        return Sequence(np.empty(0), 0)
    model, components = FactorModel(table, source_of, rng, centre), _Components(table, sizes, last)
    fit = model.start()
    p_values: list[float] = []
    signals: list[float] = []  # each component's variance, less the noise along it
    ratios: list[float] = []  # each factor's ratio of signal to noise
    skipped: list[float] = []  # forecast p-values of the components that get no fit of their own
    done = 0.0
    while True:
        k = len(p_values) + len(skipped)
        # How many steps are left is unknown. One that is expected to pass is quick, and more will follow.
        start, done = done, done + (1 - done) * (_PASSING_SHARE if k < at_least else _LAST_SHARE)
        progress(start)
        horizon = max(at_least, k + 2)  # a forecast from far too few factors overshoots
        components.compute(k + horizon)

        # Test component k + 1, and forecast the p-values of those after it.
        if k < last:
            attempt, forecast = _examine(model, k, fit, rank, between(progress, start, done))
        else:
            attempt, forecast = model.fit(k, fit)[0], np.ones(1)
        # If k factors leave something over then so do fewer. Otherwise too many may have been skipped.
        if skipped and skipped[-1] < SETTLED and forecast[0] > _UNCONFIRMED:
            skipped = skipped[: len(skipped) * 2 // 3]
            continue
        fit, new = attempt, slice(len(signals), k)
        p_values += [*skipped, float(forecast[0])]
        signals += components.signals(fit.noise, new).tolist()
        ratios += _signal_to_noise(fit.strengths[new], p / (n - 1)).tolist()

        large = leading(np.array(signals) >= SIGNAL_FLOOR)
        failed, too_small = forecast[0] > MAX_ALPHA, k - large >= _MOST_BELOW_FLOOR
        if failed or (too_small and k + 1 >= at_least):
            return Sequence(np.array(p_values), _substantial(large, p_values, ratios, rank))
        worth_testing = max(at_least, leading(components.variances >= SIGNAL_FLOOR) + _MOST_BELOW_FLOOR)
        skipped = _steps_ahead(forecast[: min(horizon, min(last, worth_testing) - k)], k)


def _examine(
    model: FactorModel, count: int, earlier: Factors, rank: int, progress: Progress
) -> tuple[Factors, Vector]:
    """Fit so many factors, and give the p-values of the components after them."""
    n, p = model.table.shape

    def tested(fit: Factors, residuals: Floats, retained: Vector, part: Progress) -> tuple[Factors, Vector]:
        part(0)
        freedom = (n - model.centre - count, rank - count)
        return fit, residual_p_values(
            residuals, retained, model.source_of, freedom, fit.determined, model.rng, part
        )

    fit, found = tested(*model.fit(count, earlier), between(progress, 0.1, 0.9))
    found = np.minimum(found / _WEIGHTED_SHARE, 1)
    # The weights also quieten a small group of rows that lies far from the rest, which is a real
    # component. Equal weights show it, so they get a second chance.
    if n > p and found[0] > SETTLED and fit.row_weights.min() < 0.5 * np.median(fit.row_weights):
        plain, plainly = tested(*model.fit_with(np.ones(n), count, fit), between(progress, 0.9, 1))
        if plainly[0] / _PLAIN_SHARE < found[0]:
            return plain, plainly[:1] / _PLAIN_SHARE
    return fit, found


def _steps_ahead(forecast: Vector, count: int) -> list[float]:
    """The p-values of the further components that need no fit of their own."""
    if len(forecast) > 1 and forecast[1] < SETTLED**2:
        return [*forecast[1 : leading(forecast < SETTLED**2) - 1]]
    # After many strong components, the faint ones that remain hardly move the noise variances.
    if count >= _MANY and forecast[0] > SETTLED**3:
        return [*forecast[1 : min(leading(forecast <= MAX_ALPHA), count // 2)]]
    return []


def _signal_to_noise(strengths: Vector, aspect: float) -> Vector:
    """Sampling inflates a factor of ratio r to θ = (1 + r)(1 + aspect / r). This solves for r."""
    half = (strengths - 1 - aspect) / 2
    return half + np.sqrt(np.maximum(half**2 - aspect, 0))


def _substantial(large: int, p_values: list[float], ratios: list[float], rank: int) -> int:
    """The floor is there to cut off a tapering tail of minor factors, so it yields to a cliff.

    A few small components count if nothing follows them, and the last stands well above the noise.
    """
    end = leading(np.array(p_values) <= USUAL_ALPHA)
    small = end - large
    identified = (rank - end) ** 2 >= rank + end  # Ledermann's bound
    if small > 0 and end < len(p_values) and identified and ratios[end - 1] >= small**2:
        return end
    return large


def _standardised(table: Floats, source_of: Indices) -> tuple[Floats, Indices, Vector]:
    """Unit columns, with dummies turned into uncorrelated contrasts; their sources and former sizes."""
    keep = np.ptp(table, axis=0) > 0
    for at in runs(source_of):
        dummies = table[:, at].astype(np.float64)
        values, vectors = eigenpairs(dummies.T @ dummies)
        table[:, at] = dummies @ vectors
        keep[at] = values > 1e-9 * values[0]
    if not keep.all():
        kept = np.flatnonzero(keep)
        for some in blocks(len(kept), len(table)):  # close up in place
            table[:, some] = table[:, kept[some]]
        table = table[:, : len(kept)]
    squares = squared_norms(table)
    table *= inverse_root(squares).astype(np.float32)
    return table, source_of[keep], np.sqrt(squares)


class _Components:
    """The leading components in the scaling analysed, as unit mixtures of the standardised variables."""

    def __init__(self, table: Floats, sizes: Vector, most: int) -> None:
        self.table, self.sizes, self.most = table, sizes, most
        self.directions, self.variances = np.empty((len(sizes), 0)), np.empty(0)

    def compute(self, count: int) -> None:
        if len(self.variances) >= min(self.most, count):
            return
        count, rows = min(self.most, max(_MANY, 2 * count)), np.arange(len(self.table))
        weights = refit(self.table, rows, count, lambda _, columns: self.sizes[columns]).weights
        self.directions = weights * self.sizes[:, None]
        self.directions *= inverse_root(squared_norms(self.directions))
        self.variances = squared_norms(self.table @ self.directions.astype(self.table.dtype))

    def signals(self, noise: Noise, some: slice) -> Vector:
        return self.variances[some] - squared_norms(noise.times(self.directions[:, some].T, 0.5).T)
