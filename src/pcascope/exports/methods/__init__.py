"""The methods paragraph. Each module here gives the sentences on one topic, and the works that they cite."""

from importlib.metadata import version

from pcascope.analysis.notices import counted
from pcascope.analysis.pipeline.optional import Quick
from pcascope.analysis.pipeline.preparing import PREPARATION
from pcascope.analysis.pipeline.stage import Analysis
from pcascope.exports.methods import components, groups, preparing, testing

_EARLY_TOPICS = (preparing, testing)
_LATER_TOPICS = (components, groups)
_REFERENCES = {
    "Pedregosa et al. 2011": "Pedregosa F et al. (2011) Scikit-learn: machine learning in Python. Journal of "
    "Machine Learning Research 12, 2825–2830.",
}


def methods(analysis: Analysis) -> str:
    """A paragraph for a paper, followed by the references that it cites."""
    prepared = analysis.get(PREPARATION).prepared
    analysed = counted(len(prepared.variables), "variable")
    if prepared.has_rows:
        analysed = f"{counted(len(prepared.rows), 'observation')} and {analysed}"
    sentences = [
        f"We ran a principal component analysis of {analysed} in PCAscope {version('pcascope')}, which "
        f"uses NumPy {version('numpy')} and scikit-learn {version('scikit-learn')} (Pedregosa et al. 2011)."
    ]
    references = dict(_REFERENCES)
    for topic in _EARLY_TOPICS if isinstance(analysis, Quick) else (*_EARLY_TOPICS, *_LATER_TOPICS):
        sentences += topic.sentences(analysis)
        references |= topic.REFERENCES
    paragraph = " ".join(sentences)
    cited = [entry for citation, entry in sorted(references.items()) if citation in paragraph]
    return "\n".join([paragraph, "", *cited])
