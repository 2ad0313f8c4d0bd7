import io
import math

import pandas as pd
import pytest

from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.counting import count_by
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.service.examples import EXAMPLES


def opened(product, name):
    table_id = product.test_client().post(f"/examples/{name}").json["url"].rpartition("/")[2]
    return product.extensions["pcascope"].analysis(table_id, Options(), visitor="test", wait=math.inf)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_downloaded_as_it_is_opened_and_has_the_shape_on_its_card(product, name):
    download, analysis = product.test_client().get(f"/examples/{name}"), opened(product, name)
    assert download.headers["Content-Disposition"] == f"attachment; filename={name}.csv"
    assert download.data == analysis.source().path.read_bytes()
    rows, measured = pd.read_csv(io.BytesIO(download.data)).select_dtypes("number").shape
    assert EXAMPLES[name].shape == f"{rows} × {measured}"
    assert len(analysis.get(PREPARATION).prepared.rows) == rows
    is_made_up = EXAMPLES[name].make.__module__.endswith("made_up")
    assert EXAMPLES[name].blurb.startswith("Made up") == is_made_up


@pytest.mark.parametrize(
    ("name", "planted"), [("made-up-questionnaire", 3), ("made-up-visits", 2), ("noise", 0)]
)
def test_the_defaults_find_what_was_planted(product, name, planted):
    assert count_by(opened(product, name), "clear").now(Options()) == planted
