import pytest

from pcascope.service.examples import EXAMPLES
from pcascope.service.jobs import queue
from tests.service.helpers import until


@pytest.mark.parametrize("example", ["wine", "made-up-visits"])
def test_a_newcomer_reaches_the_biplot_while_long_tests_take_every_place(product, example, monkeypatch):
    may_start = queue.Queue._may_start
    monkeypatch.setattr(
        queue.Queue, "_may_start", lambda self, lane: lane in queue.FIRST_LANES and may_start(self, lane)
    )
    client = product.test_client()
    url = client.post("/upload", data=EXAMPLES[example].csv()).json["url"]

    def slots():
        return client.post(f"{url}/panels", json={"panel": "biplot", "visitor": "newcomer"}).json["slots"]

    assert until(lambda: slots().get("biplot"))["figure"]["data"]
