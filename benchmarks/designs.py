"""Tables as studies produce them: series, repeated subjects, percentages, and rows sorted by class.

Every column is noise of its own, until `strength` adds one factor that all share. The columns "group" and
"outcome" follow the design, and have nothing to do with the measurements.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

from pcascope.analysis.arrays import Indices, Matrix, Vector

ORDINARY = 0.75  # a factor's standard deviation in each column, beside noise of 1: loadings of 0.6
WIDE_COLUMNS, TALL_COLUMNS = 100, 12

# Makes so many independent columns of noise, of variance about 1.
Noise = Callable[[int], Matrix]


@dataclass(frozen=True)
class Study:
    noise: Noise
    described: dict[str, object] = field(default_factory=dict)  # the columns that tell the design
    subjects: Indices | None = None  # within which the group and the outcome are constant
    factor: Noise | None = None  # by default it varies as the noise does


Plan = Callable[[Generator, bool], Study]
Spoiler = Callable[[Generator, pd.DataFrame], pd.DataFrame]


def autoregressive(rng: Generator, n: int, columns: int, persistence: float) -> Matrix:
    """From a settled start; or, at a persistence of 1, random walks."""
    if persistence == 1:
        return np.asarray(rng.normal(size=(n, columns)).cumsum(axis=0) / np.sqrt(n / 6))
    steps = rng.normal(size=(n + 100, columns)) * np.sqrt(1 - persistence**2)
    return np.asarray(lfilter([1], [1, -persistence], steps, axis=0)[100:])


def dates(days: Indices) -> list[str]:
    return list((pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d"))


def independent(rng: Generator, wide: bool) -> Study:
    n = 30 if wide else 120
    return Study(lambda p: rng.normal(size=(n, p)), {"name": [f"sample_{row}" for row in range(n)]})


def series(*persistences: float, dated: bool = True, kept: float = 1, blur: float = 0) -> Plan:
    """Columns take the persistences in turn. A share of the days is `kept`; `blur` is white noise."""

    def plan(rng: Generator, wide: bool) -> Study:
        n = 30 if wide else 120
        days = np.sort(rng.choice(round(n / kept), n, replace=False))

        def noise(p: int) -> Matrix:
            kinds = [autoregressive(rng, days[-1] + 1, p, each)[days] for each in persistences]
            values = np.choose(np.arange(p) % len(kinds), kinds)
            return np.asarray(np.sqrt(1 - blur) * values + np.sqrt(blur) * rng.normal(size=(n, p)))

        return Study(noise, {"date": dates(days)} if dated else {})

    return plan


def moving_averages(rng: Generator, wide: bool) -> Study:
    n, window = 30 if wide else 120, np.ones(5) / np.sqrt(5)
    return Study(
        lambda p: lfilter(window, 1, rng.normal(size=(n + 5, p)), axis=0)[5:], {"date": dates(np.arange(n))}
    )


def volatile_series(rng: Generator, wide: bool) -> Study:
    """Some days are rough for every column."""
    n = 30 if wide else 120
    roughness = rng.lognormal(-0.16, 0.4, (n + 20, 1))
    return Study(
        lambda p: 0.8 * lfilter([1], [1, -0.6], roughness * rng.normal(size=(n + 20, p)), axis=0)[20:],
        {"date": dates(np.arange(n))},
    )


def stations(rng: Generator, wide: bool) -> Study:
    """Several series of unequal length, each at its own level."""
    lengths = [12, 14, 16] if wide else [30, 40, 40, 50]

    def noise(p: int) -> Matrix:
        parts = [0.9 * autoregressive(rng, n, p, 0.7) + 0.45 * rng.normal(size=p) for n in lengths]
        return np.vstack(parts)

    places = np.repeat(["Alder", "Birch", "Cedar", "Damson"][: len(lengths)], lengths)
    return Study(noise, {"place": places, "date": dates(np.concatenate([np.arange(n) for n in lengths]))})


def subjects(column: str | None, fewest: int, most: int, share: float, *, drift: float = 0) -> Plan:
    """`share` of the variance lies between subjects. Within one, the visits have the persistence `drift`.

    The column "sample" holds labels such as S3_1. Without a column, only the order shows the subjects.
    """

    def plan(rng: Generator, wide: bool) -> Study:
        lengths = rng.integers(fewest, most + 1, 10 if wide else 30)
        who, visit = np.repeat(np.arange(len(lengths)), lengths), np.concatenate([*map(np.arange, lengths)])

        def noise(p: int) -> Matrix:
            own = autoregressive(rng, most, len(lengths) * p, drift).reshape(most, -1, p)[visit, who]
            return np.asarray(
                np.sqrt(share) * rng.normal(size=(len(lengths), p))[who] + np.sqrt(1 - share) * own
            )

        described: dict[str, object] = {"visit": [f"V{each + 1}" for each in visit]} if drift else {}
        if column == "sample":
            described[column] = [f"S{one + 1}_{each + 1}" for one, each in zip(who, visit, strict=True)]
        elif column:  # names that give nothing away
            described[column] = [f"{'BCDFGH'[one % 6]}{'aeiou'[one // 6]}nn" for one in who]
        return Study(noise, described, who)

    return plan


def gaps(share: float, *, in_rows: bool = False) -> Spoiler:
    def spoil(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
        chance = share * (rng.uniform(0, 2, (len(values), 1)) if in_rows else 1)
        return values.mask(rng.random(values.shape) < chance)

    return spoil


def categories(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
    """Three of the columns as three levels. They are analysed only when encoded."""
    for name in values.columns[:TALL_COLUMNS:4]:
        values[name] = pd.qcut(values[name], 3, labels=["ash", "elm", "oak"]).astype(str)
    return values


def percentages(spread: float, decimals: int = 4) -> Spoiler:
    def spoil(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
        amounts = np.exp(spread * values + rng.normal(size=values.shape[1]))
        return pd.DataFrame(100 * amounts.div(amounts.sum(axis=1), axis=0)).round(decimals)

    return spoil


def _gamma_percentages(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
    from scipy.stats import gamma, norm

    amounts = pd.DataFrame(
        gamma.ppf(norm.cdf(values), rng.uniform(1, 10, values.shape[1])), columns=values.columns
    )
    return 100 * amounts.div(amounts.sum(axis=1), axis=0)


@dataclass(frozen=True)
class Design:
    plan: Plan
    spoil: Spoiler = lambda rng, values: values
    options: dict[str, object] = field(default_factory=dict)  # what the user asks for

    def __call__(
        self, rng: Generator, wide: bool, strength: float = 0, *, shuffled: bool = False
    ) -> pd.DataFrame:
        """Rows are shuffled only if the columns tell their design, since it would otherwise be lost."""
        study, p = self.plan(rng, wide), WIDE_COLUMNS if wide else TALL_COLUMNS
        values = study.noise(p)
        values += strength * (study.factor or study.noise)(1) * rng.choice([-1, 1], p)
        measured = self.spoil(rng, pd.DataFrame(values).add_prefix("x"))
        group, outcome = (self._unrelated(rng, study) for _ in range(2))
        described = {**study.described, "group": np.where(group > np.median(group), "treated", "control")}
        frame = pd.DataFrame(described).join(measured).assign(outcome=outcome)
        return (
            frame.sample(frac=1, random_state=rng, ignore_index=True)
            if shuffled and study.described
            else frame
        )

    @staticmethod
    def _unrelated(rng: Generator, study: Study) -> Vector:
        if study.subjects is None:
            return study.noise(1)[:, 0]
        return rng.normal(size=study.subjects.max() + 1)[study.subjects]


VISITS = subjects("patient", 4, 4, 0.5)

DESIGNS = {
    "independent": Design(independent),
    "daily readings": Design(series(0.7)),
    "faint series": Design(series(0.3)),
    "series without dates": Design(series(0.6, dated=False)),
    "drifting levels": Design(series(1)),
    "mixed persistence": Design(series(0.9, 0, 0.5)),
    "series with measuring error": Design(series(0.9, blur=0.5)),
    "moving averages": Design(moving_averages),
    "gaps in time": Design(series(0.85, kept=0.4)),
    "volatile series": Design(volatile_series),
    "several series": Design(stations),
    "series, missing cells": Design(series(0.7), gaps(0.15)),
    "series, categories": Design(series(0.7), categories),
    "repeated visits": Design(VISITS),
    "unequal subjects": Design(subjects("donor", 1, 7, 0.5)),
    "visits that drift": Design(subjects("patient", 3, 6, 0.3, drift=0.7)),
    "unnamed subjects": Design(subjects("who", 4, 4, 0.4)),
    "triplicates": Design(subjects("sample", 3, 3, 0.9)),
    "unlabelled triplicates": Design(subjects(None, 3, 3, 0.9)),
    "visits, gappy rows": Design(VISITS, gaps(0.15, in_rows=True)),
    "visits, categories": Design(VISITS, categories),
    "visits, skewed": Design(VISITS, lambda rng, values: np.exp(0.7 * values)),
    "percentages": Design(independent, percentages(0.5)),
    "percentages of gamma amounts": Design(independent, _gamma_percentages),
    "percentages within subjects": Design(VISITS, percentages(0.5)),
}
