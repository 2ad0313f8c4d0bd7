"""Write the fixture of the current storage format: python -m tests.service.make_fixture"""

import io
import json
import math
import shutil
import tempfile
from pathlib import Path

from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.testing import TEST
from pcascope.service import saved
from pcascope.service.core import Service
from pcascope.service.formats import FORMAT
from pcascope.service.saved import take_in
from pcascope.service.settings import Settings
from pcascope.service.versions import keep_version
from tests.service.helpers import numbers


def findings(service, table_id, options):
    analysis = service.analysis(table_id, options, visitor="fixture", wait=math.inf)
    fit = analysis.get(FIT)
    return {
        "eigenvalues": fit.eigenvalues.tolist(),
        "weights": fit.weights.ravel().tolist(),
        "p_values": analysis.get(TEST).p_values.tolist(),
    }


def main(scratch):
    service = Service(Settings(data_dir=scratch))
    rows = [f"s{row};{a};{b};{c};{d}".replace(".", ",") for row, (a, b, c, d) in enumerate(numbers(7))]
    table = "\n".join(["Measured in spring", "sample;size (µm);b;c;d", *rows, "s40;0,5;NA;1,5;2"])
    table_id = take_in(service.store, "spring.csv", io.BytesIO(table.encode("cp1252")))[0]
    folder = service.store.find(table_id)
    sheet = "\n".join(["sample,site", *(f"s{row},{'north' if row % 2 else 'south'}" for row in range(41))])
    reference = service.store.attach(folder, "sites.csv", io.BytesIO(sheet.encode()), None)
    options = Options(samples=reference, drop_rows=(3,) * 400, scale="pareto", seed=5, alpha=0.01)
    expected = {"link": service.link(table_id, options), "findings": findings(service, table_id, options)}
    keep_version(folder, "Pareto", "Without µ", service.to_query(table_id, options))
    folder.keep_record(folder.record.model_copy(update={"title": "Spring"}))
    expected["defaults"] = Options().model_dump(mode="json")

    target = Path(__file__).with_name(f"format_{FORMAT}")
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(scratch / "tables", target / "data/tables")
    shutil.copy(scratch / "format", target / "data")
    (target / "spring.pcascope").write_bytes(b"".join(saved.pack(folder, options)))
    (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch))
