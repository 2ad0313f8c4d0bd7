"""The comparison of the groups, in words."""

from pcascope.analysis.design import Design
from pcascope.analysis.groups.permanova import Comparison, TermTest
from pcascope.analysis.notices import counted, listed
from pcascope.components.numbers import figures_of, p_text


def comparison_sentence(found: Comparison, design: Design, removed: tuple[str, ...], alpha: float) -> str:
    test = found.main
    share = f"{test.r2:.2f}" if test.r2 >= 0.1 else f"{test.r2:.3f}"
    numbers = f"PERMANOVA, R² = {share}, pseudo-F = {figures_of(test.f)}, p = {p_text(test.chance.p)}"
    if test.chance.p <= alpha:
        claim = "The groups of “{}” differ" if found.groups else "The rows change with “{}”"
    elif test.chance.smallest_p > alpha:
        claim = "There are too few samples to test “{}” by shuffling"
    else:
        claim = "The groups of “{}” do not differ" if found.groups else "The rows do not change with “{}”"
        claim += " beyond chance"
    sentence = f"{claim.format(test.name)}{_allowing(found, design, removed)} ({numbers})."
    return " ".join(filter(None, [sentence, _limit(test, alpha), _spread(found, alpha)]))


def left_out_sentence(found: Comparison) -> str:
    return f"Left out {counted(found.left_out, 'row')} without a value." if found.left_out else ""


def subject_noun(design: Design) -> str:
    return "subject" if design.by_stem or not design.subject else design.subject


def _allowing(found: Comparison, design: Design, removed: tuple[str, ...]) -> str:
    subject = subject_noun(design)
    how = {
        "rows": "",
        "within": f" within each {subject}",
        "between": f", counting each {subject} once",
        "series": ", allowing for the series",
    }[found.main.shuffled]
    earlier = [name for name in removed if not (how and name == design.subject)]
    earlier += [term.name for term in found.terms[1:2]]
    return how + (f", after {listed(earlier)}" if earlier else "")


def _limit(test: TermTest, alpha: float) -> str:
    chance = test.chance
    if chance.smallest_p <= alpha:
        return ""
    if chance.exact:
        return (
            f"Only {chance.arrangements:,} arrangements exist, so p cannot be below {chance.smallest_p:.3g}. "
            "The tests of single variables assume normal noise instead, and have no such floor."
        )
    return f"With {chance.arrangements:,} permutations, p cannot be below {chance.smallest_p:.2g}."


def _spread(found: Comparison, alpha: float) -> str:
    spread = found.dispersion
    if not spread or max(spread.p, found.main.chance.p) > alpha:
        return ""
    wider = f"“{spread.widest}” is also more spread out (p = {p_text(spread.p)})"
    return f"{wider}, which may explain some of this."
