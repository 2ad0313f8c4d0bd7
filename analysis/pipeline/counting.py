"""How many components each rule keeps, and the one number that every later stage uses."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pcascope.analysis.options.inference import Rule, Thresholds
from pcascope.analysis.pipeline.design import DESIGN
from pcascope.analysis.pipeline.fitting import FIT
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.analysis.pipeline.testing import BOOTSTRAP, RULES, TEST, TIERS
from pcascope.analysis.retention import Rules, rules_by_size
from pcascope.analysis.retention.resampling import bootstrap_obstacle


@dataclass(frozen=True)
class Count:
    """A number of components, as a function of the threshold that it follows. None is undefined."""

    follows: Literal["alpha", "variance"]
    at: Callable[[float], int | None]

    def now(self, thresholds: Thresholds) -> int | None:
        return self.at(getattr(thresholds, self.follows))


def count_by(analysis: Analysis, rule: Rule | int) -> Count:
    """Asks only for the stages that this rule needs."""
    match rule:
        case int():
            return Count("alpha", lambda _: rule)
        case "variance":
            return Count("variance", analysis.get(FIT).count_for_variance)
        case "permutation" | "clear" | "weaker" if not _can_be_tested(analysis):
            return Count("alpha", lambda _: None)
        case "permutation":
            return Count("alpha", analysis.get(TEST).count)
        case "clear" | "weaker":
            tiers, depth = analysis.get(TIERS), 1 if rule == "clear" else 2
            return Count("alpha", lambda alpha: sum(tiers.counts(alpha)[:depth]))
        case "bootstrap_kaiser" if why_undefined(analysis, rule):
            return Count("alpha", lambda _: None)
        case "bootstrap_kaiser":
            return count_by(analysis, analysis.get(BOOTSTRAP).kaiser)
    rules = _rules(analysis, rule)
    return Count("alpha", lambda alpha: rules.count(rule, alpha))


def why_undefined(analysis: Analysis, rule: Rule) -> str | None:
    match rule:
        case "variance":
            return None
        case "permutation" | "clear" | "weaker":
            return None if _can_be_tested(analysis) else "It needs the sample size."
        case "bootstrap_kaiser":
            return bootstrap_obstacle(analysis.get(PREPARATION).prepared, analysis.get(DESIGN))
    return _rules(analysis, rule).undefined.get(rule)


def _can_be_tested(analysis: Analysis) -> bool:
    return analysis.get(PREPARATION).prepared.can_be_tested


def _rules(analysis: Analysis, rule: Rule) -> Rules:
    by_size = rules_by_size(analysis.get(PREPARATION).prepared, analysis.get(FIT))
    return by_size if rule in by_size.counts else analysis.get(RULES)


def kaiser_stands_in(analysis: Analysis) -> bool:
    """Where the chosen rule is a test, and none can be run."""
    return analysis.options.keep in ("permutation", "clear", "weaker") and not _can_be_tested(analysis)


def count_kept(analysis: Analysis) -> Count:
    return count_by(analysis, "kaiser" if kaiser_stands_in(analysis) else analysis.options.keep)


def usable(count: int | None, analysis: Analysis) -> int:
    """A rule may keep nothing, but the later stages need a component to work on."""
    return min(max(count or 0, 1), len(analysis.get(FIT).eigenvalues))


def number_kept(analysis: Analysis) -> int:
    return usable(count_kept(analysis).now(analysis.options), analysis)


def with_number_kept(analysis: Analysis, count: int | None = None) -> Analysis:
    """The analysis with a number in place of its rule, as the stages that depend on `keep` need it."""
    return analysis.under(analysis.options.changed(keep=count or number_kept(analysis)))
