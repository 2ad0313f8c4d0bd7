"""The permutation test: which components are larger than those of shuffled tables?"""

from pcascope.analysis.nulls.glance import FirstLook, first_look
from pcascope.analysis.nulls.rounds import Rounds, permutation_test, pilot_draws
from pcascope.analysis.nulls.routes import shuffled_tables
from pcascope.analysis.nulls.scaling import standardised
from pcascope.analysis.nulls.summary import Band, PermutationTest, observed_eigenvalues, untested

__all__ = [
    "Band",
    "FirstLook",
    "PermutationTest",
    "Rounds",
    "first_look",
    "observed_eigenvalues",
    "permutation_test",
    "pilot_draws",
    "shuffled_tables",
    "standardised",
    "untested",
]
