"""Is a PCA worthwhile, and how many of its components should be kept?"""

from pcascope.analysis.retention.indices import Adequacy, Index, adequacy
from pcascope.analysis.retention.resampling import Bootstrap, bootstrap
from pcascope.analysis.retention.rules import (
    RULE_NAMES,
    RuleName,
    Rules,
    apply_rules,
    disagreement,
    rules_by_size,
)
from pcascope.analysis.retention.tiers import Tiers, find_tiers

__all__ = [
    "RULE_NAMES",
    "Adequacy",
    "Bootstrap",
    "Index",
    "RuleName",
    "Rules",
    "Tiers",
    "adequacy",
    "apply_rules",
    "bootstrap",
    "disagreement",
    "find_tiers",
    "rules_by_size",
]
