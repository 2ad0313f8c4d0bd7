"""Answers in words, such as "Strongly agree", as the steps of their scale."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from pcascope.analysis.arrays import Mask
from pcascope.analysis.notices import Notice, Remedy, counted, listed
from pcascope.analysis.options.reading import ReadOptions
from pcascope.analysis.reading import vocabulary
from pcascope.analysis.reading.columns import Tally, reclassify
from pcascope.analysis.reading.frame import Frame
from pcascope.analysis.reading.header import among
from pcascope.analysis.reading.numerals import Kind, is_word

Ratings = dict[str, dict[str, int]]  # by column, the number for each answer as vocabulary.words gives it

_FEWEST_ITEMS = 3
_FEWEST_STEPS = 4  # fewer may as well be categories
_MOST_COLUMNS = 1000
_NEUTRAL = "neutr(al|e|o)|undecided|indiff?erente?|(neither|ni|nem|weder) .*|teils teils|netral|ragu ragu"
_STRONGLY = "strongly|very|extremely|completely|totally|highly|definitely"
_SLIGHTLY = "somewhat|slightly|rather|mildly|partly|partially|a little|tend to"
_QUALITY = "( (important|likely|satisfied|concerned|confident|interested|useful))?"


def _bipolar(no: str, yes: str, strongly: str = _STRONGLY, slightly: str = _SLIGHTLY) -> list[str]:
    def side(word: str) -> list[str]:
        most, least = (f"(i )?(({how}) ({word})|({word}) ({how}))" for how in (strongly, slightly))
        return [most, f"(i )?(moderately )?({word})", least]

    return [*side(no), _NEUTRAL, *side(yes)[::-1]]


def _scale(steps: str, frame: str = "{}") -> list[str]:
    return [frame.format(step) if step != "~" else _NEUTRAL for step in steps.split(" < ")]


# The steps of each scale, from low to high; ~ is the neutral one. A questionnaire uses some of them.
_SCALES = (
    _bipolar(
        "disagree|dissatisfied|unsatisfied|unlikely|unimportant|inaccurate|uncomfortable",
        "agree|satisfied|likely|important|accurate|comfortable",
    ),
    _bipolar(
        "en desacuerdo|discordo|en desaccord|tidak setuju|insatisfecho",
        "de acuerdo|concordo|d accord|setuju|satisfecho",
        "totalmente|muy|completamente|fortemente|tout a fait|totalement|sangat",
        "algo|parcialmente|plutot|agak",
    ),
    _scale("pas du tout  < pas  < plutot pas  < ~ < plutot  <  < tout a fait ", "{}d accord"),
    _scale("(uberhaupt|gar) nicht  < nicht  < eher nicht  < ~ < eher  <  < voll.* ", "(stimme|trifft) {}zu"),
    _scale(
        "never|nunca|jamais|nie < almost never|very rarely|casi nunca"
        " < rarely|seldom|raramente|rarement|selten < occasionally"
        " < sometimes|a veces|as vezes|parfois|manchmal < often|frequently|frequentemente|souvent|oft"
        " < very often|usually|almost always|most of the time|casi siempre < always|si?empre|toujours|immer"
    ),
    _scale("very (poor|bad) < poor|bad < fair|average|neutral < good < very good < excellent"),
    _scale(
        "not( at all)?|none < slightly|a little( bit)? < somewhat < moderately|fairly < quite( a bit)?"
        " < very( much)?|a lot < extremely|a great deal",
        "({})" + _QUALITY,
    ),
)
_NO_ANSWER = re.compile(r"(i )?(don t|do not) know|not (applicable|sure)|no (opinion|answer)|prefer not.*")


def guess_ratings(frame: Frame, tally: Tally, options: ReadOptions) -> tuple[Ratings, list[Notice]]:
    """Columns whose answers lie on one scale, which several share. Its steps in use are numbered from 1."""
    columns = np.flatnonzero((tally.words > 0) & (tally.numbers == 0))[:_MOST_COLUMNS]
    asked = options.ratings == "numbers"
    if len(columns) < (1 if asked else _FEWEST_ITEMS):
        return {}, []
    answers = {}
    for column, cells in frame.spell(columns).items():
        if len(cells[:2000].unique()) <= 20 and frame.names[column] not in options.text_columns:
            spellings = cells.filter(is_word(frame.kinds[:, column])).unique().to_pylist()
            words = {*map(vocabulary.words, spellings)}
            answers[frame.names[column]] = {word for word in words if not _NO_ANSWER.fullmatch(word)}
    found: Ratings = {}
    notices = []
    for scale in _SCALES:
        steps = {name: _steps(words, scale) for name, words in answers.items() if name not in found}
        items = [name for name, places in steps.items() if places and -1 not in places.values()]
        if len(items) < (1 if asked else _FEWEST_ITEMS):
            continue
        places = {word: place for name in items for word, place in steps[name].items()}
        used = sorted({*places.values()})
        low, high = min(places, key=places.__getitem__), max(places, key=places.__getitem__)
        what = f"the answers in {counted(len(items), 'column')} ({listed(items, 1)})"
        numbers = f"from 1 for “{low}” to {len(used)} for “{high}”"
        if asked or len(used) >= _FEWEST_STEPS:
            found |= {name: {word: used.index(at) + 1 for word, at in places.items()} for name in items}
            remedy = Remedy("Keep them as text", {"ratings": "text"})
            notices.append(Notice(f"Read {what} as ratings, {numbers}.", (remedy,)))
        elif len(used) > 2:
            remedy = Remedy("Read them as ratings", {"ratings": "numbers"})
            notices.append(Notice(f"Not analysed: {what}. They could be ratings, {numbers}.", (remedy,)))
            answers = {name: words for name, words in answers.items() if name not in items}
    return found, notices


def _steps(words: Iterable[str], scale: list[str]) -> dict[str, int]:
    """Each answer's step, or -1."""
    places = {word: [at for at, step in enumerate(scale) if re.fullmatch(step, word)] for word in words}
    return {word: min(found, default=-1) for word, found in places.items()}


def read_ratings(frame: Frame, tally: Tally, ratings: Mapping[str, Mapping[str, int]]) -> Mask:
    """Returns which columns hold ratings. "Don't know" is missing."""
    rated = among(frame.names, ratings)
    for column, cells in frame.spell(np.flatnonzero(rated)).items():
        scale, encoded = ratings[frame.names[column]], cells.dictionary_encode()
        words = [*map(vocabulary.words, encoded.dictionary.to_pylist())]
        positions, worded = encoded.indices.to_numpy(), is_word(frame.kinds[:, column])
        values = np.array([scale.get(word, np.nan) for word in words])[positions]
        unanswered = np.array([bool(_NO_ANSWER.fullmatch(word)) for word in words])[positions]
        rows = np.flatnonzero(~np.isnan(values))
        reclassify(frame, tally, rows, column, Kind.TRANSLATED, values[rows])
        reclassify(frame, tally, np.flatnonzero(worded & unanswered), column, Kind.UNMEASURED, np.nan)
    return rated
