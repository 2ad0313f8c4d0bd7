from itertools import count

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.options import Options
from pcascope.analysis.reading import read_table
from pcascope.analysis.table import Source


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name that says nothing."""
    numbers = count()

    def save(content):
        path = tmp_path / str(next(numbers))
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Source(path, "pasted")

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: read_table(saved(content), Options(**options))


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(5, 2, (12, 4)).round(2)
    return pd.DataFrame(values, pd.Index([f"s{i}" for i in range(12)], name="name"), list("abcd"))


@pytest.fixture
def analysed():
    """A table's variables, as a data frame."""

    def variables(table):
        names = [name for name in table.names if name not in table.guesses.roles]
        return pd.DataFrame({name: table.column(name) for name in names})

    return variables


@pytest.fixture
def said():
    return lambda table: " ".join(notice.text for notice in table.notices)
