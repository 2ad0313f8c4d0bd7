from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis

PSYCH = Path(__file__).with_name("psych")


@pytest.fixture(scope="session")
def answers():
    return pd.read_csv(PSYCH / "answers.csv")


@pytest.fixture(scope="session")
def psych():
    """The matrices that psych/reference.R wrote, by name."""
    rows = pd.read_csv(PSYCH / "reference.csv").groupby("ind")["values"]
    return {name: np.loadtxt(list(lines)) for name, lines in rows}


@pytest.fixture
def analysed(tmp_path):
    def analyse(frame, **options):
        frame.to_csv(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.csv", index=False)
        return LocalAnalysis(path, Options(**{"permutations": 99, **options}), Limits())

    return analyse
