"""Which of a file's first rows are titles, and whether the next one names the columns."""

import re
from collections import Counter
from collections.abc import Sequence

from wordodds._reading.cells import KNOWN_NAMES, extent, is_sentence, is_value, last_word, recurs
from wordodds._support.labels import MISSING_LABELS, simplified

MOST_TITLES = 10
LONGEST_NAME = 100  # characters; a survey names its columns with whole questions
DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")

Rows = list[list[str]]


def count_titles(rows: Rows, expect: Sequence[str]) -> int:
    """The rows above an unmistakable header, or else the first rows that fill only one cell."""
    widths = list(map(extent, rows[:MOST_TITLES]))
    for number, (row, width) in enumerate(zip(rows, widths, strict=False)):
        is_first_full = number == widths.index(max(widths))
        is_all_names = width > 1 and KNOWN_NAMES.issuperset(map(simplified, row[:width]))
        if is_all_names or (is_first_full and has_known_name(row, expect)):
            return number
        if _has_label(rows[number:]):
            break
    in_table = (n for n, width in enumerate(widths) if width > 1 or _has_label(rows[n:]))
    return next(in_table, 0)


def has_second_header(rows: Rows) -> bool:
    """A survey puts its questions in the second row, even where every answer below has a date."""
    columns = (column for column in zip(*rows, strict=False) if len(column) > 5)
    return any(all(map(DATE.match, c[3:])) and not DATE.match(c[1]) for c in columns)


def starts_with_header(rows: Rows, expect: Sequence[str]) -> bool:
    """The first row is the header, unless it is plainly data."""
    first = rows[0]
    if set(map(simplified, first)) & _names(expect):
        return True
    columns = [(cell, _below(rows, place)) for place, cell in enumerate(first) if cell.strip()]
    if list(filter(None, first)) == list(map(str, range(max(2, len(columns))))):
        return True  # pandas numbers the columns that have no names
    for cell, below in columns:
        if last_word(cell) in KNOWN_NAMES and not is_sentence(cell) and cell not in below:
            return not any(len(other) > LONGEST_NAME for other in first)
    if any(map(is_value, first)) or _has_label(rows):
        return False
    for cell, below in columns:
        if below and all(map(is_value, below)) and simplified(cell) not in MISSING_LABELS:
            return True
    if len(columns) > 1 and any(_names_labels(cell, below) for cell, below in columns):
        return not any(cell.endswith((".", "!")) or len(cell) > LONGEST_NAME for cell in first)
    return not any(map(is_sentence, first))


def repeats_of(header: list[str]) -> Rows:
    """The header as it comes again in files joined end to end, perhaps after a byte order mark."""
    if extent(header) < 2 or any(map(is_value, header)):
        return []  # a lone word, or a row of numbers, could as well be data
    return [header, ["\ufeff" + header[0], *header[1:]]]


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


def _names_labels(cell: str, below: list[str]) -> bool:
    """Is this cell the only one of its kind, above labels that all come more than once?"""
    counts = Counter(map(simplified, below))
    is_new = simplified(cell) not in MISSING_LABELS.union(counts)
    return is_new and min(counts.values(), default=0) > 1 and not any(map(is_sentence, counts))


def _below(rows: Rows, place: int) -> list[str]:
    """The filled cells under the first row's. Files joined end to end repeat their header."""
    repeats = [rows[0], *repeats_of(rows[0])]
    others = (row for row in rows[1:] if row not in repeats or any(map(is_sentence, row)))
    return [row[place] for row in others if place < len(row) and row[place].strip()]
