"""The methods say what was done to the table."""

import numpy as np
import pandas as pd
import pytest

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.table import Source
from pcascope.exports.methods.preparing import sentences
from tests.preparing.tables import factor_data, with_gaps

NAMES = [f"w{900 + k}" for k in range(8)]
PLAIN = pd.DataFrame(factor_data(48, 8), columns=NAMES)
STUDY = PLAIN.assign(batch=list("uvw") * 16, tube=np.repeat([f"t{k}" for k in range(24)], 2))
ANSWERS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
RATED = PLAIN.apply(lambda column: pd.qcut(column, 5, labels=ANSWERS).astype(str))


@pytest.mark.parametrize(
    ("frame", "options", "said"),
    [
        (STUDY, {"remove": ["batch"]}, "removed, by least squares, the means of the 3 levels of batch."),
        (STUDY, {"average_by": "tube"}, "Replicates, identified by tube, were averaged"),
        (STUDY, {"changes": True, "subject": "batch"}, "left out 3: the first of a series"),
        (PLAIN, {"wavelength_from": 902}, "wavelengths from 902 to 907."),
        (PLAIN, {"smooth": 5, "derivative": 2}, "differentiated twice with a filter of 5 points"),
        (PLAIN, {"msc": True}, "multiplicative scatter correction"),
        (PLAIN, {"correlation": "spearman"}, "replaced by their ranks"),
        (PLAIN.assign(w900=[99, *PLAIN.w900[1:]]), {"missing_in": ["w900=99"]}, "read 99 in w900 as missing"),
        (pd.DataFrame(with_gaps(PLAIN.to_numpy(), 0.2), columns=NAMES), {}, "by regularised iterative PCA"),
        (RATED, {}, "disagree = 1, "),
        (PLAIN.corr(), {"sample_size": 48}, "a correlation matrix of 48 observations."),
    ],
)
def test_each_step_is_told(frame, options, said):
    analysis = LocalAnalysis(Source(frame, "table"), Options(**options), Limits())
    assert said in " ".join(sentences(analysis))
