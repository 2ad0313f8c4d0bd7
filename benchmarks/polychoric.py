"""Polychoric correlations beside psych::polychoric, and the time of their permutation test.

python -m benchmarks.polychoric [ITEMS.csv]

Without a file it makes up answers in the shape of psych's bfi: 2,800 people, 25 items, six choices. It needs
Rscript and psych. Both sides get one core, and only the estimation is timed, in processor time.
"""

import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.testing import TEST
from pcascope.analysis.variables.polychoric import polychoric
from pcascope.analysis.variables.ratings import answers_of

_IN_R = """
options(mc.cores = 1)
library(psych)
answers <- read.csv(commandArgs(TRUE)[1])
seconds <- replicate(3, sum(system.time(found <<- polychoric(answers)$rho)[c(1, 2, 4, 5)]))
cat(min(seconds), found)
"""


def made_up() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    latent = 0.65 * np.repeat(rng.normal(size=(2800, 5)), 5, axis=1) + 0.76 * rng.normal(size=(2800, 25))
    answers = 1.0 + np.digitize(latent + rng.uniform(-0.7, 0.7, 25), [-1.4, -0.7, -0.2, 0.4, 1.1])
    answers[rng.random(answers.shape) < 0.007] = np.nan
    return pd.DataFrame(answers).add_prefix("item")


def main(folder: Path) -> None:
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else folder / "answers.csv"
    if len(sys.argv) == 1:
        made_up().to_csv(path, index=False)
    analysis = LocalAnalysis(path, Options(correlation="polychoric"), Limits())
    prepared = analysis.get(PREPARATION).prepared
    with threadpool_limits(1):
        timer = timeit.Timer(lambda: polychoric(answers_of(prepared)), timer=time.process_time)
        ours = min(timer.repeat(repeat=3, number=1))

    answers = answers_of(prepared)
    pd.DataFrame(answers.T + 1).replace(0, np.nan).to_csv(coded := folder / "coded.csv", index=False)
    printed = subprocess.run(
        ["Rscript", "-e", _IN_R, coded], check=True, capture_output=True, text=True
    ).stdout
    theirs, *correlations = map(float, printed.split())
    difference = np.abs(polychoric(answers).ravel() - correlations).max()
    print(f"psych {theirs:.2f} s, PCAscope {1000 * ours:.1f} ms: {theirs / ours:.0f} times as fast")
    print(f"The correlations differ by at most {difference:.0e}")

    start, busy = time.perf_counter(), time.process_time()
    test = analysis.get(TEST)
    waited, busy = time.perf_counter() - start, time.process_time() - busy
    print(f"{test.permutations} permutations: {waited:.1f} s ({busy:.1f} s of processor time)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
