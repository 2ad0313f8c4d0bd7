import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.views.registry import all_panels
from pcascope.views.tracking import TrackedAnalysis


@pytest.fixture
def analysed(tmp_path):
    def make(frame, **options):
        frame.round(5).to_csv(path := tmp_path / "table.csv", index=False)
        return LocalAnalysis(path, Options(permutations=99, **options), Limits())

    return make


@pytest.fixture
def filled():
    def fill(name, analysis):
        return {
            slot: value
            for slots in all_panels()[name](TrackedAnalysis(analysis))
            for slot, value in slots.items()
        }

    return fill


@pytest.fixture
def sites():
    """Two factors, the first of which differs between three sites."""
    rng = np.random.default_rng(0)
    site = rng.permutation(np.arange(60) % 3)
    factors = rng.normal(size=(60, 2)) + np.c_[2 * site, 0 * site]
    frame = pd.DataFrame(
        factors[:, [0, 0, 0, 0, 1, 1, 1]] + 0.4 * rng.normal(size=(60, 7)), columns=list("abcdefg")
    )
    return frame.assign(site=np.array(["east", "north", "west"])[site])
