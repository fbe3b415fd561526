"""Which of a file's first rows are titles, and whether the next one names the columns."""

import re
from collections import Counter

from wordodds._reading import cells
from wordodds._reading.cells import KNOWN_NAMES, Names, extent, is_sentence, is_value, recurs
from wordodds._support.checks import MISSING_LABELS, simplified

MOST_TITLES = 10
LONGEST_NAME = 100  # characters; a survey names its columns with whole questions
DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")

Rows = list[list[str]]


def count_titles(rows: Rows, expect: Names) -> int:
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


def starts_with_header(rows: Rows, expect: Names) -> bool:
    """The first row is the header, unless it is plainly data."""
    first = rows[0]
    if _holds_any(first, expect):
        return True
    columns = [(cell, _below(rows, place)) for place, cell in enumerate(first) if cell.strip()]
    if list(filter(None, first)) == list(map(str, range(max(2, len(columns))))):
        return True  # pandas numbers the columns that have no names
    for cell, below in columns:
        if cells.last_word(cell) in KNOWN_NAMES and not is_sentence(cell) and cell not in below:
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


def has_known_name(row: list[str], expect: Names) -> bool:
    """Is one cell a name that the caller, or anyone, would know, and no cell a sentence?"""
    is_short = all(len(cell.split()) <= 4 for cell in row)
    return _holds_any(row, [*expect, *KNOWN_NAMES] if is_short else expect)


def _holds_any(row: list[str], names: Names) -> bool:
    return bool({simplified(n) for n in names if not n.isdecimal()} & set(map(simplified, row)))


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
