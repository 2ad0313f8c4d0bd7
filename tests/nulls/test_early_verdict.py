"""What the page says of a large table while its test is still running."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from plotly.io.json import to_json_plotly

from benchmarks import planted, tables
from pcascope.analysis.limits import Limits
from pcascope.analysis.nulls import first_look
from pcascope.analysis.options import Options
from pcascope.analysis.pca import fit_pca
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.stage import Pending
from pcascope.analysis.pipeline.testing import PILOT, PILOT_TIERS, TEST, TIERS
from pcascope.analysis.table import Source
from pcascope.components.wire import Packer
from pcascope.views.overview import scree
from pcascope.views.tracking import TrackedAnalysis
from pcascope.views.verdict import evidence_so_far, verdict


@dataclass
class Unfinished(LocalAnalysis):
    partial: dict = field(default_factory=dict)

    def get(self, stage):
        if stage in self.partial:
            raise Pending(stage, 0.1, self.partial[stage])
        return super().get(stage)


def test_a_first_look_then_a_settled_count_that_the_whole_test_confirms():
    values = tables.structured(np.random.default_rng(0), (260, 200))
    analysis = Unfinished(Source(values, "table"), Options(), Limits())

    def said():
        *_, slots = verdict(TrackedAnalysis(analysis))
        return to_json_plotly(Packer().slot(slots["verdict-text"]))

    analysis.partial = {TEST: None, PILOT: None}
    assert "At first sight, at least 3 components stand out" in said()
    analysis.partial = {TEST: None, PILOT_TIERS: None}
    assert "At first sight" in said(), "shuffling alone would take noisy rows for components"
    analysis.partial = {TEST: None}
    assert "The count is settled" in said()
    early = evidence_so_far(TrackedAnalysis(analysis)).counts(0.05)
    analysis.partial = {TIERS: None}
    assert "3 components stand out from shuffled data" in said()
    assert "At first sight" not in said()
    analysis.partial = {}
    assert "settled" not in said()
    assert early == analysis.get(TIERS).counts(0.05) == (3, 0)


@pytest.mark.parametrize("kind", [*tables.NOISE, "rows"])
def test_the_first_look_seldom_sees_a_component_in_noise(kind):
    rng, seen = np.random.default_rng(5), 0
    for seed in range(40):
        values = planted.noise(rng, 260, 200, kind) if kind == "rows" else tables.noise(rng, (260, 200), kind)
        prepared = tables.prepared(values)
        seen += first_look(prepared, fit_pca(prepared.matrix), seed).far_ahead > 0
    assert seen <= 2


def test_the_scree_plot_calls_nothing_clear_before_the_tiers_are_known():
    values = tables.structured(np.random.default_rng(0), (260, 200))
    analysis = Unfinished(Source(values, "table"), Options(), Limits())
    for partial, name in (({TEST: None, PILOT_TIERS: None}, "Provisional"), ({}, "Clear")):
        analysis.partial = partial
        [slots] = scree(TrackedAnalysis(analysis))
        drawn = to_json_plotly(Packer().slot(slots["scree"]))
        assert [each for each in ("Provisional", "Clear") if f'"name":"{each}"' in drawn] == [name]
