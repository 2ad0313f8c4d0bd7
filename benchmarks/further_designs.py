"""Less tidy studies than those of designs.py, and preparations that tie rows or columns together."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter

from benchmarks.designs import (
    TALL_COLUMNS,
    VISITS,
    Design,
    Plan,
    Study,
    autoregressive,
    categories,
    dates,
    gaps,
    independent,
    percentages,
    series,
    subjects,
)
from pcascope.analysis.arrays import Matrix


def sorted_by_class(*, dated: bool) -> Plan:
    """Independent rows, whose factor is an unnamed class that sorts the file."""

    def plan(rng: Generator, wide: bool) -> Study:
        study = independent(rng, wide)
        n = len(study.noise(1))
        classes = np.sort(rng.integers(3, size=(n, 1)), axis=0)
        return Study(
            study.noise,
            {"date": dates(np.arange(n))} if dated else {},
            factor=lambda _: (classes - classes.mean()) / classes.std(),
        )

    return plan


def weekly_rhythm(rng: Generator, wide: bool) -> Study:
    """A day resembles the same day of the last week, and not the day before."""
    n, memory = 35 if wide else 119, [1, 0, 0, 0, 0, 0, 0, -0.6]
    return Study(
        lambda p: 0.8 * lfilter([1], memory, rng.normal(size=(n + 70, p)), axis=0)[70:],
        {"date": dates(np.arange(n))},
    )


def own_cycles(rng: Generator, wide: bool) -> Study:
    """Each column swings with a period of its own."""
    n = 30 if wide else 120

    def noise(p: int) -> Matrix:
        turns = 2 * 0.85 * np.cos(2 * np.pi / rng.uniform(6, 20, p))
        cycles = np.column_stack(
            [lfilter([1], [1, -turn, 0.85**2], rng.normal(size=n + 50)) for turn in turns]
        )
        return np.asarray(cycles[50:] / cycles.std(axis=0))

    return Study(noise, {"date": dates(np.arange(n))})


def shared_season(rng: Generator, wide: bool) -> Study:
    """Monthly readings, whose factor is the season."""
    n = 36 if wide else 120
    season = np.sqrt(2) * np.sin(2 * np.pi * (np.arange(n)[:, None] / 12 + rng.random()))
    months = [f"{2010 + month // 12}-{month % 12 + 1:02}" for month in range(n)]
    return Study(lambda p: autoregressive(rng, n, p, 0.5), {"month": months}, factor=lambda _: season)


def numbered(plan: Plan, column: str) -> Plan:
    """With numbers under this name, in place of the plan's subjects or dates."""

    def renamed(rng: Generator, wide: bool) -> Study:
        study = plan(rng, wide)
        numbers = np.arange(len(study.noise(1))) if study.subjects is None else study.subjects
        return replace(study, described={column: numbers + 1})

    return renamed


def unlabelled(plan: Plan) -> Plan:
    """Nothing tells the subjects, not even the order once the rows are shuffled."""

    def hidden(rng: Generator, wide: bool) -> Study:
        study = plan(rng, wide)
        return replace(study, described={"lab": ["north"] * len(study.noise(1))})

    return hidden


def crossover(rng: Generator, wide: bool) -> Study:
    """Visits whose groups change within a patient."""
    return replace(VISITS(rng, wide), subjects=None)


def nested(rng: Generator, wide: bool) -> Study:
    """Each of a patient's three visits is measured twice."""
    rows = np.arange(6 * (6 if wide else 20))

    def noise(p: int) -> Matrix:
        patients, visits, repeats = rng.normal(size=(3, len(rows), p))
        return np.asarray(0.6 * patients[rows // 6] + 0.7 * visits[rows // 2] + 0.4 * repeats)

    described = {"patient": [f"P{row // 6}" for row in rows], "visit": [f"V{row // 2 % 3}" for row in rows]}
    return Study(noise, dict(described), rows // 6)


def replicated_series(rng: Generator, wide: bool) -> Study:
    """Three samples on each day of a series."""
    days = np.arange(36 if wide else 120) // 3
    return Study(
        lambda p: (
            0.9 * autoregressive(rng, days[-1] + 1, p, 0.7)[days] + 0.45 * rng.normal(size=(len(days), p))
        ),
        {"date": dates(days)},
    )


def in_batches(rng: Generator, wide: bool) -> Study:
    """Five batches of unequal size and a covariate, which shift every column."""
    n = 30 if wide else 120
    batch, age = np.searchsorted([0.1, 0.2, 0.4, 0.6], np.arange(n) / n), rng.normal(size=(n, 1))
    return Study(
        lambda p: rng.normal(size=(n, p)) + rng.normal(size=(5, p))[batch] + age * rng.normal(size=p),
        {"batch": [f"B{each}" for each in batch], "age": 50 + 10 * age[:, 0]},
        factor=lambda p: rng.normal(size=(n, p)),
    )


def _partly_closed(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
    """The first half of the columns are percentages."""
    half = values.shape[1] // 2
    return percentages(0.5, 2)(rng, values.iloc[:, :half]).join(values.iloc[:, half:])


def _gappy_percentages(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
    return gaps(0.3 / values.shape[1])(rng, percentages(0.5)(rng, values))


def _rounded_percentages(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
    """To whole numbers, or to tenths where the parts are many."""
    return percentages(0.5, 0 if values.shape[1] == TALL_COLUMNS else 1)(rng, values)


def _skewed(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(np.exp(values))


def _ratings(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
    """Eight items, since each draw estimates every pair's correlation."""
    return values.iloc[:, :8].apply(lambda column: 1 + np.digitize(column, [-1.2, -0.4, 0.4, 1.2]))


def _spectra(rng: Generator, values: pd.DataFrame) -> pd.DataFrame:
    """Noise on a smooth curve."""
    at = np.arange(values.shape[1])
    curve = 1 + np.sin(6 * at / len(at)) / 2
    return pd.DataFrame(curve + 0.02 * values.to_numpy(), columns=[str(1000 + 2 * each) for each in at])


_ENCODED: dict[str, object] = {"encode": ("x0", "x4", "x8")}

FURTHER_DESIGNS = {
    "sorted by class": Design(sorted_by_class(dated=False)),
    "sorted by class, dated": Design(sorted_by_class(dated=True)),
    "slow series": Design(series(0.85)),
    "alternating series": Design(series(-0.5)),
    "weekly rhythm": Design(weekly_rhythm),
    "cycles of their own": Design(own_cycles),
    "shared season": Design(shared_season),
    "hours as numbers": Design(numbered(series(0.7), "hour")),
    "running number": Design(numbered(series(0.7), "id")),
    "replicated series": Design(replicated_series),
    "subjects as numbers": Design(numbered(VISITS, "ID")),
    "tanks as numbers": Design(numbered(VISITS, "tank")),
    "faint subjects": Design(subjects("who", 4, 4, 0.2)),
    "pairs": Design(subjects("patient", 2, 2, 0.7)),
    "replicates within visits": Design(nested),
    "2 to 4 unlabelled replicates": Design(unlabelled(subjects(None, 2, 4, 0.9))),
    "rounded percentages": Design(independent, _rounded_percentages),
    "percentages among other columns": Design(independent, _partly_closed),
    "percentages, missing cells": Design(independent, _gappy_percentages),
    "percentages in time": Design(series(0.7), percentages(0.5)),
}

PREPARATIONS = {
    "batch and covariate removed": Design(in_batches, options={"remove": ("batch", "age")}),
    "subject removed": Design(crossover, options={"remove": ("patient",)}),
    "replicates averaged": Design(VISITS, options={"average_by": "patient"}),
    "changes of drifting levels": Design(series(1), options={"changes": True, "time": "date"}),
    "changes of a steady series": Design(series(0.2), options={"changes": True, "time": "date"}),
    "series, encoded categories": Design(series(0.7), categories, _ENCODED),
    "visits, encoded categories": Design(VISITS, categories, _ENCODED),
    "smoothing": Design(independent, _spectra, {"smooth": 5}),
    "SNV and derivative": Design(independent, _spectra, {"transform": "snv", "smooth": 5, "derivative": 1}),
    "scatter correction": Design(independent, _spectra, {"msc": True}),
    "Spearman, visits": Design(VISITS, _skewed, {"correlation": "spearman"}),
    "polychoric": Design(independent, _ratings, {"correlation": "polychoric"}),
}
