"""PERMANOVA beside vegan::adonis2, and beside the component test: python -m benchmarks.permanova

It needs Rscript and vegan. Each side makes 999 permutations. Our time includes
the test of the spreads, which adonis2 does not make.
"""

import subprocess
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import analysed
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.groups import GROUPS
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.testing import TEST
from pcascope.analysis.progress import unwatched

PERMUTATIONS = 999
_IN_R = """
suppressMessages(library(vegan))
frame <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
x <- scale(frame[-1])
took <- system.time(found <- adonis2(x ~ site, frame, method = "euclidean", permutations = 999))
cat(took[["user.self"]] + took[["sys.self"]], format(c(found$F[1], found$R2[1]), digits = 12))
"""


def three_sites(rows: int, columns: int = 50) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    site = rng.integers(3, size=rows)
    values = rng.normal(size=(rows, columns)) + 0.05 * rng.normal(size=(3, columns))[site]
    names = pd.DataFrame({"site": np.array(["hill", "marsh", "wood"])[site]})
    return names.join(pd.DataFrame(values).add_prefix("x"))


def ready(frame: pd.DataFrame) -> LocalAnalysis:
    """Read, prepared and fitted, so that only the tests are timed."""
    analysis = analysed(frame, groups="site", permutations=PERMUTATIONS)
    analysis.get(FIT)
    analysis.get(DESIGN)
    return analysis


def beside_adonis2(folder: Path) -> None:
    frame = three_sites(2_000)
    analysis, start = ready(frame), time.process_time()
    ours = analysis.get(GROUPS).main
    seconds = time.process_time() - start
    frame.to_csv(path := folder / "sites.csv", index=False)
    printed = subprocess.run(["Rscript", "-e", _IN_R, path], check=True, capture_output=True, text=True)
    theirs, f, r2 = map(float, printed.stdout.split())
    print(f"2,000 × 50, CPU time: adonis2 {theirs:.1f} s, PCAscope {seconds:.3f} s ({theirs / seconds:.0f}×)")
    print(f"F differs by {abs(f - ours.f):.0e}, and R² by {abs(r2 - ours.r2):.0e}")


def beside_the_component_test() -> None:
    analysis = ready(three_sites(100_000))
    for stage in (TEST, GROUPS):
        wall, cpu = time.perf_counter(), time.process_time()
        analysis.get(stage)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"100,000 × 50, {stage.name}: {wall:.2f} s, and {cpu:.2f} s of CPU time")
    tracemalloc.start()
    GROUPS.compute(analysis, unwatched)
    print(f"Memory of the group test at its peak: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    beside_the_component_test()
    with tempfile.TemporaryDirectory() as temporary:
        beside_adonis2(Path(temporary))
