"""How a second table is read like the first. Each row is judged by itself, never by the other new rows."""

import numpy as np

from pcascope.analysis.arrays import Mask
from pcascope.analysis.reading import header, vocabulary
from pcascope.analysis.reading.header import Top
from pcascope.analysis.reading.numerals import is_number, is_word
from pcascope.analysis.reading.roles import Roles
from pcascope.analysis.table import Table


def guess_skip(top: Top, training: Table) -> int:
    """The table starts at the latest where the first table's header, or a row of its width, is found."""
    skip, head = header.guess_skip(top), top.head
    for row in np.flatnonzero(head.lines <= skip).tolist():
        wide = head.widths[row] >= len(training.names) and is_number(top.kinds[row]).any()
        if _repeats_header(head.rows[row], training) if training.header else wide:
            return int(head.lines[row]) - 1
    return skip


def guess_header_rows(top: Top, training: Table) -> int:
    """`top` starts at the table. Header rows repeat the first table's, or have words where it has numbers."""
    count = int(bool(training.header))
    while count < min(len(top.head.rows) - 1, 10) and _heads(top, count, training):
        count += 1
    return count


def _heads(top: Top, row: int, training: Table) -> bool:
    cells, numeric = top.head.rows[row], _numeric_columns(top, row, training)
    kinds = top.kinds[row, numeric]
    names = (is_word(top.kinds[row]) & numeric & [not cell[:1].isdigit() for cell in cells]).sum()
    if not is_number(kinds).any() and 2 * names > len(kinds):
        return not (row and header.is_class_row(cells, numeric))
    rule = not "".join(cells).strip("-=:")
    labelled = any(cells[0] == known[0] != "" for known in training.header[1:])
    return rule or labelled or _repeats_header(cells, training)


def _numeric_columns(top: Top, header_rows: int, training: Table) -> Mask:
    width, reading = len(top.numeric), training.guesses.reading
    if reading.observations == "columns":
        return np.arange(width) >= (reading.annotation_columns or 0)
    naming = header.column_names if training.guesses.revision == 1 else header.full_names
    names = naming(top.head.rows[:header_rows], width)
    if top.head.widths[0] == top.width - 1:  # R leaves out the name above its row names
        names = ["", *names[:-1]]
    return ~typed_like(header.distinct_names(names), np.ones(width, bool), training)


def _repeats_header(cells: list[str], training: Table) -> bool:
    known = ({*row} - {""} for row in training.header if not vocabulary.LIMITS_ROW.fullmatch(row[0]))
    return any(len(names & {*cells}) > max(1, 0.75 * len(names)) for names in known)


def typed_like(names: tuple[str, ...], guessed: Mask, training: Table) -> Mask:
    """Columns of the training table keep their type, unless it says little: row numbers may be names here."""
    known = training.long_columns if training.guesses.reading.pivot_columns in names else training.names
    reasons = training.guesses.reasons
    is_text = {
        name: False for name in known if reasons.get(name) not in ("identifier", "row number", "empty")
    }
    is_text |= dict.fromkeys([*training.levels, *training.guesses.text_columns], True)
    is_text = {name.casefold(): text for name, text in is_text.items()} | is_text
    types = (is_text.get(name, is_text.get(name.casefold())) for name in names)
    return np.array([guess if text is None else text for text, guess in zip(types, guessed, strict=True)])


def roles_like(table: Table, guessed: Roles, training: Table) -> Roles:
    """Only columns that the training table lacks keep their guessed roles."""
    roles = {name: role for name, role in guessed.roles.items() if name not in training.positions}
    roles |= {name: role for name, role in training.guesses.roles.items() if name in table.positions}
    return Roles(roles, {name: why for name, why in training.guesses.reasons.items() if name in roles})
