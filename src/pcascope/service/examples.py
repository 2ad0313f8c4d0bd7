"""Example tables: data sets that ship with scikit-learn, and made-up ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcascope.service import made_up


@dataclass(frozen=True)
class Example:
    title: str
    shape: str
    blurb: str
    make: Callable[[], pd.DataFrame]

    def csv(self) -> bytes:
        return self.make().to_csv(index=False).encode()


def _bundled(name: str, group: str, **arguments: int) -> pd.DataFrame:
    from sklearn import datasets

    data = getattr(datasets, f"load_{name}")(as_frame=True, **arguments)
    names = [f"{group} {level}" if str(level).isdigit() else level for level in data.target_names]
    frame: pd.DataFrame = data.data.assign(**{group: np.array(names)[data.target]})
    return frame


EXAMPLES = {
    "breast-cancer": Example(
        "Breast cancer",
        "569 × 30",
        "Cell nuclei of benign and malignant tumours (Wolberg, Street and Mangasarian).",
        lambda: _bundled("breast_cancer", "diagnosis"),
    ),
    "wine": Example(
        "Wine",
        "178 × 13",
        "The chemistry of three Italian cultivars (Forina and others).",
        lambda: _bundled("wine", "cultivar"),
    ),
    "iris": Example(
        "Iris",
        "150 × 4",
        "Petals and sepals of three species (Anderson; Fisher).",
        lambda: _bundled("iris", "species"),
    ),
    "digits": Example(
        "Digits 0, 1, 2",
        "537 × 64",
        "Handwritten digits, 8 by 8 pixels (Alpaydin and Kaynak).",
        lambda: _bundled("digits", "digit", n_class=3),
    ),
    "made-up-questionnaire": Example(
        "Questionnaire",
        "300 × 12",
        "Made up: answers from 1 to 5, with three traits behind them.",
        made_up.questionnaire,
    ),
    "made-up-spectra": Example(
        "Spectra",
        "90 × 140",
        "Made up: near-infrared spectra of three flours, with scatter.",
        made_up.spectra,
    ),
    "made-up-visits": Example(
        "Repeated visits",
        "160 × 10",
        "Made up: blood markers of 40 patients, each seen four times.",
        made_up.repeated_visits,
    ),
    "noise": Example(
        "Pure noise",
        "200 × 12",
        "Made up: random numbers, to show what “no structure” looks like.",
        made_up.noise,
    ),
}
