"""How often rating scales get a component that is not there, by the correlations that are analysed.

python -m benchmarks.ratings [TABLES]
"""

import sys
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pcascope.analysis.limits import Limits
from pcascope.analysis.options import Options
from pcascope.analysis.options.recipe import Correlation
from pcascope.analysis.pipeline.local import LocalAnalysis
from pcascope.analysis.pipeline.testing import TIERS
from pcascope.analysis.table import Source

ITEMS = 12
_SKEWED, _RARE_YES = (0.6, 0.22, 0.1, 0.05, 0.03), (0.85, 0.15)


@dataclass(frozen=True)
class Survey:
    people: int
    shares: tuple[float, ...]  # of each answer; every other item has them in reverse
    factors: int = 0
    missing: float = 0

    def answers(self, rng: np.random.Generator) -> pd.DataFrame:
        latent = rng.normal(size=(self.people, ITEMS))
        if self.factors:
            traits = rng.normal(size=(self.people, self.factors))
            latent = 0.7 * np.repeat(traits, ITEMS // self.factors, axis=1) + np.sqrt(1 - 0.7**2) * latent
        cuts = ndtri(np.cumsum(self.shares[:-1]))
        answers = 1.0 + np.where(
            np.arange(ITEMS) % 2, np.digitize(latent, cuts), np.digitize(latent, -cuts[::-1])
        )
        answers[rng.random(answers.shape) < self.missing] = np.nan
        return pd.DataFrame(answers).add_prefix("item")


SURVEYS = {
    "Skewed noise, 300 people": Survey(300, _SKEWED),
    "Skewed noise, 60 people, 10% missing": Survey(60, _SKEWED, missing=0.1),
    "Yes or no, noise, 300 people": Survey(300, _RARE_YES),
    "1 trait, skewed, 1,000 people": Survey(1000, _SKEWED, 1),
}


def rates(survey: Survey, correlation: Correlation, tables: int) -> tuple[float, float, float]:
    """The shares of tables with too many clear components, too many with the weaker ones, and too few."""
    options, counts = Options(correlation=correlation, permutations=99), []
    for seed in range(tables):
        answers = Source(survey.answers(np.random.default_rng(seed)), "answers")
        counts.append(LocalAnalysis(answers, options, Limits()).get(TIERS).counts(options.alpha))
    clear, weaker = np.transpose(counts)
    wrong = clear > survey.factors, clear + weaker > survey.factors, clear < survey.factors
    return tuple(np.mean(wrong, axis=1).tolist())


if __name__ == "__main__":
    print("| Answers | Correlations | A false clear component | Clear or weaker | A trait missed |")
    print("|---|---|--:|--:|--:|")
    for name, each in SURVEYS.items():
        for kind in get_args(Correlation):
            found = rates(each, kind, int(sys.argv[1]) if sys.argv[1:] else 100)
            print(f"| {name} | {kind} | {' | '.join(f'{rate:.1%}' for rate in found)} |", flush=True)
