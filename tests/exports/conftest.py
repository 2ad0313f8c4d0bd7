import io

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.exports.files import DOWNLOADS

AWKWARD = [
    'say:"hi", it\'s',
    "<img src=x onerror=alert(1)>",
    "</script><!--<script>",
    "=SUM(A1:A2)",
    "+1 more",
    "-minus",
    "@home",
    "%{x} & {y}",
    "Größe 名前 данные",
    "<r>rich</r>",
    "'''); import os #\\",
]


@pytest.fixture
def awkward():
    return AWKWARD


@pytest.fixture
def measurements():
    """Sixty positive rows with two factors, a label, a group and a target."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(60, 2))
    values = np.exp(0.3 * (np.repeat(factors, 4, axis=1) + 0.4 * rng.normal(size=(60, 8)))) * np.arange(1, 9)
    frame = pd.DataFrame(values.round(5), columns=list("abcdefgh"))
    frame.insert(0, "name", [f"s{row}" for row in range(60)])
    frame["group"] = np.where(factors[:, 0] > 0, "high", "low")
    return frame


@pytest.fixture
def awkward_frame(measurements):
    frame = measurements.rename(columns=dict(zip("abcdefgh", AWKWARD, strict=False)))
    frame.loc[: len(AWKWARD) - 1, "name"] = AWKWARD
    frame["group"] = frame["group"].map({"high": "=1+1", "low": "<b>%{y}</b>"})
    return frame


@pytest.fixture
def analysed(tmp_path):
    def make(frame, *, name="table.csv", csv=None, **options):
        path = tmp_path / name
        if isinstance(frame, str):
            path.write_text(frame)
        else:
            frame.to_csv(path, **{"index": False, **(csv or {})})
        return LocalAnalysis(path, Options(**{"permutations": 99, **options}), Limits())

    return make


@pytest.fixture
def content():
    return lambda analysis, name: b"".join(DOWNLOADS[name].content(analysis))


@pytest.fixture
def read(content):
    return lambda analysis, name: pd.read_csv(io.BytesIO(content(analysis, name)))
