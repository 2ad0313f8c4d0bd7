"""Numbers in sentences and tables. The command line prints them too, so nothing here imports Dash."""

from pcascope.components.live import Live, Lookup


def with_minus(number: str) -> str:
    """A true minus sign in place of the hyphen."""
    return number.replace("-", "−")


def figures_of(statistic: float) -> str:
    return f"{statistic:,.0f}" if 100 <= abs(statistic) < 1e7 else f"{statistic:.3g}"


def p_text(p: float) -> str:
    """Enough digits to tell 0.0504 from 0.05."""
    return f"{p:.3g}" if p >= 0.001 else f"{p:.2g}"


def score_text(score: float, metric: str) -> str:
    """Of a model's predictions."""
    return f"{score:.1%}" if metric == "accuracy" else with_minus(f"{score:z.2f}")


def starred(text: str, p: float, live: Live) -> Lookup:
    """With a star at every α that the p-value reaches."""
    return live.by("alpha", lambda alpha: f"{text}*" if p <= alpha else text)
