"""Each stage declares exactly what it reads. Too little would serve stale results; too much, wasted work."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.notices import InputError
from pcascope.analysis.nulls import rounds
from pcascope.analysis.options import Options
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.options.recipe import Recipe
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.registry import all_stages
from pcascope.analysis.pipeline.stage import FINGERPRINT, Analysis
from pcascope.analysis.pipeline.testing import PILOT, PILOT_TIERS, TEST, TIERS
from pcascope.analysis.progress import unwatched
from pcascope.analysis.table import Source

STAGES = [
    stage
    for name, stage in all_stages().items()
    if stage.compute.__module__.startswith("pcascope.") and not name.endswith(FINGERPRINT)
]
# Reading and preparing consult an option only if the table calls for it, so these pass a whole group on.
PASSED_WHOLE = {
    **dict.fromkeys(["read", "read_new"], ReadOptions.model_fields),
    **dict.fromkeys(["prepare", "design", "validation", "prediction"], Recipe.model_fields),
}
# Between them, these take every branch that reads an option.
SETTINGS = [
    {"target": "site", "project": "new", "encode": ("soil",), "rotation": "varimax", "scale": "none"},
    {"target": "a", "project": "new", "label": "name", "rows": "repeated", "subject": "plot"},
    {"rows": "series", "colour": "site"},
]


def study():
    rng = np.random.default_rng(0)
    values = np.repeat(rng.normal(size=(48, 2)), 4, axis=1) + 0.5 * rng.normal(size=(48, 8))
    frame = pd.DataFrame(values * [100, 1, 1, 1, 1, 1, 1, 1], columns=list("abcdefgh"))
    return frame.assign(
        name=[f"tree {letter}{other}" for letter in "ABCDEF" for other in "abcdefgh"],
        alias=[f"{other}{letter}x" for letter in "ABCDEF" for other in "abcdefgh"],
        site=rng.choice(["north", "south"], 48),
        soil=rng.choice(["clay", "sand", "loam"], 48),
        plot=np.repeat(list("pqrstuvwxyzo"), 4),
    )


def analysed(**settings):
    options = Options(**{"keep": 2, "permutations": 19, **settings})
    return LocalAnalysis(Source(study(), "study"), options, Limits(), {"new": Source(study()[:9], "new")})


def noting(options, read):
    class Noting(Options):
        def __getattribute__(self, name):
            if name in Options.model_fields:
                read.add(name)
            return super().__getattribute__(name)

        def model_dump(self, *, include=None, **arguments):
            read.update(include or Options.model_fields)
            return options.model_dump(include=include, **arguments)

    return Noting.model_construct(**dict(options))


@dataclass
class Spy(Analysis):
    real: Analysis
    read: set
    got: set = field(default_factory=set)

    def __post_init__(self):
        self.name, self.limits = self.real.name, self.real.limits
        self.options = noting(self.real.options, self.read)

    def get(self, stage):
        self.got.add(stage)
        return self.real.get(stage)

    def source(self, reference=None):
        return self.real.source(reference)

    def under(self, options):
        return replace(self, real=self.real.under(Options(**dict(options))))


@pytest.fixture(scope="module")
def used():
    """The options and the stages that each stage was seen to read."""
    found = defaultdict(lambda: (set(), set()))
    for settings in SETTINGS:
        analysis = analysed(**settings)
        for stage in STAGES:
            with suppress(InputError):
                if settings.get("project") or "project" not in stage.depends:
                    stage.compute(Spy(analysis, *found[stage]), unwatched)
    with patch.object(rounds, "DEAR_FROM", 2):  # only a large table has a pilot
        analysis = analysed(permutations=199)
        for stage in (PILOT, PILOT_TIERS):
            stage.compute(Spy(analysis, *found[stage]), unwatched)
    return found


def in_its_key(stage):
    """The stages whose results the key pins down. A fingerprint says nothing of what lies behind it."""
    return set(stage.needs).union(*(in_its_key(need) for need in stage.needs if not need.fingerprint))


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_a_stage_reads_nothing_that_its_key_lacks(stage, used):
    options, stages = used[stage]
    assert options or stages, "no setting lets it run"
    pinned = in_its_key(stage)
    assert {each.name for each in stages - pinned} == set()
    assert options - stage.reads.union(*(each.reads for each in pinned if not each.fingerprint)) == set()


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: stage.name)
def test_a_stage_declares_nothing_that_it_does_not_read(stage, used):
    options, stages = used[stage]
    assert {need.name for need in set(stage.needs) - stages} == set()
    assert stage.reads - options - set(PASSED_WHOLE.get(stage.name, ())) == set()


@pytest.mark.parametrize(
    ("change", "again"),
    [
        ({"label": "alias"}, False),
        ({"target": "soil"}, False),
        ({"exclude": ("soil",)}, False),
        ({"keep": 3, "alpha": 0.01, "rotation": "promax", "flip": (1,)}, False),
        ({"target": "a"}, True),
        ({"drop_rows": (1,)}, True),
        ({"seed": 1}, True),
    ],
)
def test_the_tests_run_again_only_if_their_input_has_changed(change, again):
    before = analysed()
    after = before.under(before.options.changed(**change))
    for stage in (TEST, TIERS):
        assert (after.get(stage) is not before.get(stage)) == again
