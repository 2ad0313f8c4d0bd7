"""Columns of text, as positions in their distinct values."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pcascope.analysis.arrays import Mask, Vector
from pcascope.analysis.labels import Labels, string_buffers
from pcascope.analysis.parallel import parallel_map
from pcascope.analysis.reading.frame import Frame
from pcascope.analysis.reading.vocabulary import unaccented

# In a column of text "NA" may be Namibia and "None" an answer. Only programs write these.
_NO_LABEL = ("", "#N/A", "<NA>", "NaN", "nan", "NULL", "\\N")
_MOST_SORTED = 2000  # more levels are names, which no legend lists
_NUMBER = re.compile(r"((?:^-)?\d+(?:\.\d+)?)")


def encode_text(
    frame: Frame, text: Mask, missing_codes: Collection[str], own_codes: Mapping[str, Collection[str]]
) -> dict[str, Sequence[str]]:
    """Replace the values of the text columns by positions in their levels, which are returned."""
    spelled = frame.spell(np.flatnonzero(text))

    def encode(column: int) -> tuple[str, Sequence[str]]:
        name = frame.names[column]
        absent = pa.array([*_NO_LABEL, *missing_codes, *own_codes.get(name, ())])
        frame.values[:, column], levels = _factorise(spelled[column], absent)
        return name, levels

    return dict(parallel_map(encode, spelled))


def _factorise(cells: pa.StringArray, absent: pa.StringArray) -> tuple[Vector, Sequence[str]]:
    if string_buffers(cells)[1].max() > 127:
        # Arrow's own normalisation leaves accents apart from their letters.
        spellings = cells.dictionary_encode()
        composed = [unicodedata.normalize("NFC", level) for level in spellings.dictionary.to_pylist()]
        cells = pa.array(composed).take(spellings.indices)
    encoded = cells.dictionary_encode()
    levels = encoded.dictionary
    present = ~pc.is_in(levels, absent).to_numpy(zero_copy_only=False)
    kept, positions = np.flatnonzero(present), np.full(len(levels), np.nan)
    if len(kept) > _MOST_SORTED:
        found: Sequence[str] = Labels.of(levels if present.all() else levels.take(kept))
    else:
        spelled = levels.to_pylist()
        kept = np.array(sorted(kept, key=lambda at: natural(spelled[at])), np.intp)
        found = tuple(spelled[at] for at in kept)
    positions[kept] = np.arange(len(kept))
    return positions.take(encoded.indices), found


def natural(level: str) -> tuple[list[str | float], str]:
    """Sorts 2 before 10, and takes no account of case or accents but to break ties."""
    parts = _NUMBER.split(unaccented(level.casefold()))
    return [float(part) if at % 2 else part for at, part in enumerate(parts)], level
