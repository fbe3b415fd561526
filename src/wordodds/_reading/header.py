"""Which of a file's first rows are titles, and whether the next one names the columns."""

from collections.abc import Sequence

from wordodds._reading import cells
from wordodds._reading.cells import filled, is_sentence, is_value, last_word, recurs, simplified

KNOWN_NAMES = cells.TEXT_NAMES | cells.LABEL_NAMES | {"id"}
MOST_TITLES = 10

Rows = list[list[str]]


def count_titles(rows: Rows, expect: Sequence[str]) -> int:
    """Rows above one that has a name we know, or else the first rows that fill only one cell."""
    for number, row in enumerate(rows[:MOST_TITLES]):
        is_full = filled(row) > 1 or max(map(filled, rows)) == 1
        if has_known_name(row, expect) and is_full and not _has_label(rows[number:]):
            return number
        if is_full and (_has_label(rows[number:]) or max(map(filled, rows)) == 1):
            break
    for number, row in enumerate(rows[:MOST_TITLES]):
        if cells.extent(row) > 1 or _has_label(rows[number:]):
            return number
    return 0


def starts_with_header(rows: Rows, expect: Sequence[str]) -> bool:
    """The first row is the header, unless it is plainly data."""
    first = rows[0]
    if set(map(simplified, first)) & _names(expect):
        return True
    if list(filter(None, first)) == list(map(str, range(max(2, filled(first))))):
        return True  # pandas numbers the columns that have no names
    columns = [(cell, _below(rows, place)) for place, cell in enumerate(first) if cell.strip()]
    for cell, below in columns:
        if last_word(cell) in KNOWN_NAMES and not is_sentence(cell) and cell not in below:
            return not any(len(other) > 100 for other in first)
    if any(map(is_value, first)) or _has_label(rows):
        return False
    for cell, below in columns:
        if below and all(map(is_value, below)) and simplified(cell) not in cells.MISSING_LABELS:
            return True
    return not any(map(is_sentence, first))


def has_known_name(row: list[str], expect: Sequence[str]) -> bool:
    """Is one cell a name that the caller, or anyone, would know, and no cell a sentence?"""
    names = set(map(simplified, row))
    is_long = any(len(cell.split()) > 4 for cell in row)
    return bool(names & _names(expect)) or (bool(names & KNOWN_NAMES) and not is_long)


def _names(expect: Sequence[str]) -> set[str]:
    return {simplified(name) for name in expect if not name.isdecimal()}


def _has_label(rows: Rows) -> bool:
    """Does a cell of the first row come again below it, in a column of labels?"""
    columns = ((cell, _below(rows, place)) for place, cell in enumerate(rows[0]))
    return any(cell in below and recurs([cell, *below]) for cell, below in columns)


def _below(rows: Rows, place: int) -> list[str]:
    """The filled cells under the first row's. Files joined end to end repeat their header."""
    others = (row for row in rows[1:] if row != rows[0] or any(map(is_sentence, row)))
    return [row[place] for row in others if place < len(row) and row[place].strip()]
