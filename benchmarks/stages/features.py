"""Each feature from a file to its result, in the page, on the command line and in Python."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
from playwright.sync_api import Browser
from pyarrow import csv

import pcascope
from benchmarks import tables
from benchmarks.designs import autoregressive
from benchmarks.stages import command_line, page
from pcascope.analysis.arrays import Matrix
from pcascope.analysis.options import Options
from pcascope.exports.flags import arguments
from tests.page.driver import Server

SHAPES = ((300, 20), (5_000, 40), (50_000, 40))  # the last is ten times the one before

Maker = Callable[[np.random.Generator, Matrix], pd.DataFrame]


def _plain(rng: np.random.Generator, values: Matrix) -> pd.DataFrame:
    return tables.frame(values.round(4))


def _series(rng: np.random.Generator, values: Matrix) -> pd.DataFrame:
    hours = pd.date_range("2020-01-01", periods=len(values), freq="h").astype(str)
    return _plain(rng, values + 2 * autoregressive(rng, *values.shape, 0.8)).assign(time=hours)


def _visits(rng: np.random.Generator, values: Matrix) -> pd.DataFrame:
    subjects = np.arange(len(values)) // 4
    own = rng.normal(size=(subjects[-1] + 1, values.shape[1]))
    return _plain(rng, values + own[subjects]).assign(patient=[f"P{number}" for number in subjects])


def _percentages(rng: np.random.Generator, values: Matrix) -> pd.DataFrame:
    amounts = np.exp(0.3 * values)
    return _plain(rng, 100 * amounts / amounts.sum(axis=1, keepdims=True))


def _gaps(rng: np.random.Generator, values: Matrix) -> pd.DataFrame:
    return _plain(rng, np.where(rng.random(values.shape) < 0.1, np.nan, values))


def _grouped(rng: np.random.Generator, values: Matrix) -> pd.DataFrame:
    levels = {"group": ["control", "low", "high"], "batch": ["first", "second"]}
    return _plain(rng, values).assign(
        **{name: rng.choice(each, len(values)) for name, each in levels.items()}
    )


def _ratings(rng: np.random.Generator, values: Matrix) -> pd.DataFrame:
    return tables.frame(1.0 + np.digitize(values, [-1.5, -0.5, 0.5, 1.5]))


def _spectra(rng: np.random.Generator, values: Matrix) -> pd.DataFrame:
    return pd.DataFrame(10 + values.round(4), columns=[str(400 + 2 * at) for at in range(values.shape[1])])


@dataclass(frozen=True)
class Feature:
    make: Maker = _plain
    options: dict[str, object] = field(default_factory=dict)
    tab: str = "overview"
    suffix: str = "csv"


FEATURES = {
    "Plain": Feature(),
    "Series": Feature(_series),
    "Repeated subjects": Feature(_visits),
    "Percentages": Feature(_percentages),
    "10% missing": Feature(_gaps),
    "Groups, two factors": Feature(_grouped, {"groups": "group", "second_factor": "batch"}, "groups"),
    "Batch removed": Feature(_grouped, {"groups": "group", "remove": ["batch"]}),
    "Outliers": Feature(tab="observations"),
    "Oblimin": Feature(options={"rotation": "oblimin"}, tab="variables"),
    "Polychoric": Feature(_ratings, {"correlation": "polychoric"}),
    "Smoothing, derivative": Feature(_spectra, {"smooth": 5, "derivative": 1}),
    "Excel": Feature(suffix="xlsx"),
    "Parquet": Feature(suffix="parquet"),
    "SPSS": Feature(suffix="sav"),
}


def _write(frame: pd.DataFrame, path: Path) -> None:
    match path.suffix:
        case ".xlsx":
            frame.to_excel(path, index=False, engine="xlsxwriter")
        case ".parquet":
            frame.to_parquet(path)
        case ".sav":
            pyreadstat.write_sav(frame, str(path))
        case _:
            csv.write_csv(pa.Table.from_pandas(frame), path)


def in_python(data: pd.DataFrame | Path, options: dict[str, object]) -> tuple[float, float]:
    """The seconds for all that the JSON holds, and the share by which they exceed the stages' own."""
    start = time.perf_counter()
    stages = pcascope.analyze(data, progress=False, **options).to_dict()["seconds"]
    seconds = time.perf_counter() - start
    return seconds, seconds / sum(stages.values()) - 1


def timed(
    names: list[str], folder: Path, rng: np.random.Generator, browser: Browser, server: Server
) -> Iterator[tuple[str, dict[str, object]]]:
    """Python gets a DataFrame in place of a CSV file."""
    for name in names:
        feature, overheads = FEATURES[name], []
        file, row = folder / f"table.{feature.suffix}", dict[str, object]()
        flags = arguments(Options.model_validate(feature.options))
        for shape in SHAPES:
            frame = feature.make(rng, tables.structured(rng, shape))
            _write(frame, file)
            data = frame if feature.suffix == "csv" else file
            if shape == SHAPES[0]:
                in_python(data, feature.options)  # imports whatever it needs
            python, overhead = in_python(data, feature.options)
            command = command_line.run(command_line.PCASCOPE, "analyze", file, "--json", *flags).seconds
            visit = page.feature(browser, server, file, {**feature.options, "tab": feature.tab})
            row[f"{shape[0]:,} × {shape[1]}"] = f"{visit:.1f} / {command:.1f} / {python:.1f}"
            overheads.append(overhead)
        yield name, row | {"Python adds at most": f"{max(overheads):.0%}"}
