import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from tests.page.driver import Server, Visitor


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture(scope="session")
def resting():
    """Visitors of earlier tests. Their tabs have the scripts compiled, which is most of a first visit."""
    return []


@pytest.fixture
def make_visitor(browser, server, resting):
    """Every visitor must end with an empty console, and without a request to another host."""
    usual, special = [], []

    def make(url=server.url, **context):
        if url != server.url or context:
            special.append(Visitor(browser, url, **context))
            return special[-1]
        usual.append(resting.pop() if resting else Visitor(browser, url))
        return usual[-1]

    yield make
    complaints = [text for visitor in usual + special for text in visitor.complaints()]
    for visitor in special:
        visitor.page.context.close()
    resting += [visitor.forget_everything() for visitor in usual]
    assert complaints == []


@pytest.fixture
def visitor(make_visitor):
    return make_visitor()


@pytest.fixture(scope="session")
def cancer():
    """As it is usually saved: a numeric identifier and the diagnosis before the measurements."""
    data = load_breast_cancer(as_frame=True)
    ids = np.random.default_rng(0).choice(900_000, len(data.data), replace=False) + 100_000
    return pd.concat(
        [pd.DataFrame({"id": ids, "diagnosis": np.array(["M", "B"])[data.target]}), data.data], axis=1
    )


@pytest.fixture
def opened(visitor, cancer):
    return visitor.upload(cancer, "cancer.csv")


@pytest.fixture(scope="session")
def plots():
    """Three sites of twelve plots with two real components, and a subtotal below each site."""
    rng = np.random.default_rng(0)
    values = 20 + rng.normal(size=(36, 2)) @ rng.normal(size=(2, 6)) + 0.4 * rng.normal(size=(36, 6))
    frame = pd.DataFrame(values.round(2), index=[f"plot {n}" for n in range(1, 37)]).add_prefix("v")
    parts = []
    for start in (0, 12, 24):
        site = frame[start : start + 12]
        parts += [site, site.sum().round(2).to_frame("Subtotal").T]
    return pd.concat(parts).rename_axis("plot").reset_index()
