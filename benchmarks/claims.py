"""How often the tabs about the rows claim what is not there, and find what is: python -m benchmarks.claims

Every table goes through the product's own pipeline, which guesses its design. Tables are tall and wide in
turn, and every other pair is shuffled where its columns tell the design.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.designs import DESIGNS, Design, independent
from benchmarks.measuring import analysed, generator, print_table
from pcascope.analysis.notices import InputError
from pcascope.analysis.observations.prediction import validate
from pcascope.analysis.parallel import one_blas_thread
from pcascope.analysis.pipeline.counting import with_number_kept
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.groups import DIFFERENCES, GROUPS
from pcascope.analysis.pipeline.observations import ASSOCIATIONS, CLUSTERS, OUTLIERS, VALIDATION, observed
from pcascope.analysis.pipeline.optional import if_possible
from pcascope.analysis.pipeline.reading import TABLE
from pcascope.analysis.pipeline.stage import Analysis

ALPHA = 0.05
OPTIONS = {"groups": "group", "target": "outcome"}  # these ask the questions, and set nothing else


def _clusters(analysis: Analysis) -> bool:
    found = if_possible(analysis, CLUSTERS)
    return found is not None and found.count > 1


def _outliers(analysis: Analysis) -> bool:
    found = if_possible(analysis, OUTLIERS)
    return found is not None and bool(found.flagged(ALPHA).any())


def _association(analysis: Analysis) -> bool:
    """Of the group or the outcome. A subject or a date is truly linked to the measurements."""
    found = if_possible(analysis, ASSOCIATIONS)
    return found is not None and bool(
        (found.p_values[np.isin(found.columns, ("group", "outcome"))] <= ALPHA).any()
    )


def _groups(analysis: Analysis) -> bool:
    found = if_possible(analysis, GROUPS)
    return found is not None and found.main.chance.p <= ALPHA


def _spread(analysis: Analysis) -> bool:
    found = if_possible(analysis, GROUPS)
    return found is not None and found.dispersion is not None and found.dispersion.p <= ALPHA


def _variable(analysis: Analysis) -> bool:
    found = if_possible(analysis, DIFFERENCES)
    return found is not None and bool((found.q_values <= ALPHA).any())


def _prediction(analysis: Analysis) -> bool:
    """The tab's sentence, which is about the components kept."""
    prepared, kept = observed(analysis), with_number_kept(analysis).components_kept
    table, design = analysis.get(TABLE), analysis.get(DESIGN)
    with one_blas_thread(), suppress(InputError):
        return validate(table, analysis.options, prepared, kept, design, only_kept=True).beats_baseline
    return False


def _any_model(analysis: Analysis) -> bool:
    found = if_possible(analysis, VALIDATION)
    return found is not None and found.any_beats_baseline


CLAIMS: dict[str, Callable[[Analysis], bool]] = {
    "clusters": _clusters,
    "outliers": _outliers,
    "association": _association,
    "groups": _groups,
    "spread": _spread,
    "variable": _variable,
    "prediction": _prediction,
    "any-model": _any_model,
}
USUAL_CLAIMS = tuple(CLAIMS)[:-1]  # the last takes three times as long as all of these


@dataclass(frozen=True)
class Case:
    make: Callable[..., pd.DataFrame]  # called as a Design is
    options: Mapping[str, object] = field(default_factory=dict)


def _measurements(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame.select_dtypes("number") if name.startswith("x")]


def _batches(rng: Generator, wide: bool, *, shuffled: bool) -> pd.DataFrame:
    """Three batches that shift every variable, and hold 20%, 50% and 80% of treated rows."""
    frame = DESIGNS["independent"](rng, wide)
    batch, names = np.arange(len(frame)) * 3 // len(frame), _measurements(frame)
    frame[names] += rng.normal(size=(3, len(names)))[batch]
    treated = rng.random(len(frame)) < np.array([0.2, 0.5, 0.8])[batch]
    frame = frame.copy().assign(batch=np.array(["one", "two", "three"])[batch], group=_named(treated))
    return frame.sample(frac=1, random_state=rng, ignore_index=True) if shuffled else frame


def _paired(rng: Generator, wide: bool, *, shuffled: bool) -> pd.DataFrame:
    """Half of each patient's visits are treated."""
    frame = DESIGNS["repeated visits"](rng, wide, shuffled=shuffled)
    turn = pd.Series(rng.random(len(frame))).groupby(frame["patient"]).rank()
    return frame.assign(group=_named(turn.to_numpy() <= 2))


def _small_group(rng: Generator, wide: bool, *, shuffled: bool) -> pd.DataFrame:
    frame = _SKEWED(rng, wide, shuffled=shuffled)
    return frame.assign(group=_named(rng.permutation(len(frame)) < len(frame) // 6))


def _named(treated: np.ndarray) -> np.ndarray:
    return np.where(treated, "treated", "control")


def _redrawn(draw: Callable[[Generator, tuple[int, int]], np.ndarray]) -> Design:
    return Design(independent, lambda rng, values: pd.DataFrame(draw(rng, values.shape)).add_prefix("x"))


_SKEWED = _redrawn(lambda rng, shape: rng.lognormal(size=shape))
CASES = {
    **{name: Case(design) for name, design in DESIGNS.items()},
    "one normal cloud with a factor": Case(partial(DESIGNS["independent"], strength=0.75)),
    "skewed (log-normal)": Case(_SKEWED),
    "heavy tails (t, 3 df)": Case(_redrawn(lambda rng, shape: rng.standard_t(3, shape))),
    "uniform": Case(_redrawn(lambda rng, shape: rng.random(shape))),
    "counts (Poisson)": Case(_redrawn(lambda rng, shape: rng.poisson(rng.uniform(1, 20, shape[1]), shape))),
    "yes or no": Case(_redrawn(lambda rng, shape: rng.integers(2, size=shape))),
    "small group, skewed": Case(_small_group),
    "treated within patients": Case(_paired),
    "unbalanced batches, removed": Case(_batches, {"remove": ("batch",)}),
}


def _plant(claim: str, frame: pd.DataFrame, rng: Generator) -> pd.DataFrame:
    """An effect of the claim's kind, in standard deviations of a third of the variables."""
    names = _measurements(frame)[::3]
    treated = (frame["group"] == "treated").to_numpy()
    outcome = frame["outcome"].to_numpy() / frame["outcome"].std()
    shifts = {
        "clusters": 3.0 * treated,
        "outliers": 5.0 * (np.arange(len(frame)) == rng.integers(len(frame))),
        "prediction": 1.5 * outcome,
        "any-model": 1.5 * outcome,
    }.get(claim, 1.5 * treated)
    planted = frame.copy()
    if claim == "spread":
        planted[_measurements(frame)] *= 1 + 0.5 * treated[:, None]
    else:
        planted[names] += np.outer(shifts, frame[names].std())
    return planted


POWER_CASES = (
    "independent",
    "daily readings",
    "repeated visits",
    "treated within patients",
    "heavy tails (t, 3 df)",
    "unbalanced batches, removed",
)


def measure(name: str, claims: Sequence[str], tables: int, seed: int, *, planted: bool = False) -> list[str]:
    """The share of the tables in which each claim is made."""
    case, made = CASES[name], np.zeros(len(claims))
    for index in range(tables):
        rng = generator(seed, name, index)
        frame = case.make(rng, index % 2 == 1, shuffled=index % 4 > 1)
        text = tuple(column for column in frame.select_dtypes(exclude="number") if column.startswith("x"))
        analyse = partial(analysed, **OPTIONS, **case.options, encode=text)
        noise = analyse(frame)
        for at, claim in enumerate(claims):
            made[at] += CLAIMS[claim](analyse(_plant(claim, frame, rng)) if planted else noise)
    return [name, *(f"{count / tables:.1%}" for count in made)]


def report(
    pool: Executor,
    tables: int,
    seed: int,
    claims: Sequence[str] = USUAL_CLAIMS,
    cases: Sequence[str] = tuple(CASES),
    planted_tables: int | None = None,
) -> None:
    planted_tables = max(1, tables // 5) if planted_tables is None else planted_tables
    runs = {
        "False claims": (cases, tables, False),
        "Planted and found": ([name for name in POWER_CASES if name in cases], planted_tables, True),
    }
    for title, (names, count, planted) in runs.items():
        if names and count:
            rows = pool.map(partial(measure, claims=claims, tables=count, seed=seed, planted=planted), names)
            print_table([f"{title}, of {count} tables", *claims], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="of noise, per design")
    parser.add_argument("--planted", type=int, help="tables per design and claim; by default a fifth as many")
    parser.add_argument("--claims", nargs="+", choices=CLAIMS, default=USUAL_CLAIMS)
    parser.add_argument("--designs", nargs="+", choices=CASES, default=tuple(CASES), metavar="NAME")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int, help="processes; by default one per core")
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs, get_context("spawn")) as pool:
        report(pool, options.tables, options.seed, options.claims, options.designs, options.planted)


if __name__ == "__main__":
    main()
