"""The permutation test: which components are larger than those of shuffled tables?"""

from pcascope.analysis.nulls.rounds import draw_rounds, permutation_test, plan_rounds
from pcascope.analysis.nulls.routes import shuffled_tables
from pcascope.analysis.nulls.scaling import standardised
from pcascope.analysis.nulls.summary import Band, PermutationTest, summarise, untested

__all__ = [
    "Band",
    "PermutationTest",
    "draw_rounds",
    "permutation_test",
    "plan_rounds",
    "shuffled_tables",
    "standardised",
    "summarise",
    "untested",
]
