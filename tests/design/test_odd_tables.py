"""Every stage gives an answer under a design that the table hardly bears."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.measuring import analysed
from pcascope.analysis.pipeline.counting import why_undefined
from pcascope.analysis.pipeline.testing import ADEQUACY, RULES, TEST, TIERS


def noise(n, p=4, **columns):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(n, p))).add_prefix("x").assign(**columns)


WHO = list("aabbccddeeff")
CASES = {
    "a series of three rows": (noise(3), {"rows": "series"}),
    "a wide series of four rows": (noise(4, 20), {"rows": "series"}),
    "one subject": (noise(12, who="a"), {"subject": "who"}),
    "two subjects": (noise(12, 20, who=list("ab" * 6)), {"subject": "who"}),
    "one pair among single rows": (noise(12, who=list("aabcdefghijk")), {"subject": "who"}),
    "rows without a subject": (noise(12, who=[None, None, *WHO[2:]]), {"subject": "who"}),
    "equal rows within subjects": (noise(6).loc[np.arange(12) // 2].assign(who=WHO), {"subject": "who"}),
    "all at one time": (noise(12, 20, when="2024-01-01"), {"time": "when"}),
    "series of one row each": (noise(6, who=list("abcdea")), {"rows": "series", "subject": "who"}),
    "pairs, removed": (noise(12, 20, who=WHO), {"subject": "who", "remove": ("who",)}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("frame", "options"), CASES.values(), ids=CASES)
def test_noise_gets_no_component(frame, options):
    analysis = analysed(frame.reset_index(drop=True), permutations=99, **options)
    assert np.isfinite(analysis.get(TEST).draws).all()
    assert analysis.get(TIERS).counts(0.01) == (0, 0)
    assert np.isfinite(analysis.get(ADEQUACY).values["phi"])
    assert analysis.get(RULES).counts["kaiser"] >= 1


def test_two_subjects_are_not_resampled():
    frame, options = CASES["two subjects"]
    assert "too few subjects" in why_undefined(analysed(frame, **options), "bootstrap_kaiser")
