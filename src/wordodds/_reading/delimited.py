"""Lines of text become rows: which separator, and whether quotes count. `csv` does the parsing."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, TextIO

from wordodds._reading.cells import Names, extent, is_value, recurs
from wordodds._reading.header import has_known_name
from wordodds._support.checks import MAX_TEXT_BYTES
from wordodds.core.errors import InputError

NO_SEPARATOR = "\ud800"  # for a file of one column: half a character, which no text holds
SAMPLE_ROWS = 200
DOUBLED_QUOTE = re.compile(r'(^|\t)"[^"]*""', re.MULTILINE)  # only a program that quotes does that

Lines = Iterator[tuple[int, list[str]]]  # each row, after the number of the line where it starts


def delimited_lines(text: Callable[[], TextIO], head: str, name: str, expect: Names) -> Callable:
    """A way to read a CSV or the like. `text` opens it, and `head` is its beginning."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    declared = re.match(r'"?sep=(.)\W*?[\r\n]', head)  # Excel's first line
    fits = {mark: _fit(_sample(head, mark), mark, expect) for mark in [NO_SEPARATOR, *"\t,;|"]}
    separator = declared[1] if declared else max(fits, key=fits.__getitem__)
    spaced = next((row[1][:1] == " " for row in _sample(head, separator) if row[1:]), False)
    lines = partial(_lines, text, bool(declared), delimiter=separator, skipinitialspace=spaced)
    # Files of tabs or of one column often have no quoting, and then a stray " would merge rows.
    is_plain_text = separator == NO_SEPARATOR and name.lower().endswith(".txt")
    if is_plain_text or (separator in ("\t", NO_SEPARATOR) and not _is_quoted(lines(), head)):
        return partial(lines, quoting=csv.QUOTE_NONE)
    return lines


def _lines(text: Callable[[], TextIO], skip: int, **dialect: Any) -> Lines:
    reader, line = csv.reader(text(), strict=True, **dialect), 1 + skip
    try:
        for row in islice(reader, skip, None):
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        fault = "a text of over 10 MB, or " if "limit" in str(error) else ""
        raise InputError(
            f'line {line} has {fault}an unpaired quote ("); put the text in double quotes, not '
            'single ones, and write each " in it twice, not with a backslash'
        ) from error


def _is_quoted(lines: Lines, head: str) -> bool:
    """Do the quotes all pair up? If a pair joins lines that could each be a row, ask."""
    try:
        joining = [line for line, row in lines if _hides_a_row(row)]
    except InputError:
        return False
    if joining and not DOUBLED_QUOTE.search(head):
        raise InputError(
            f'the quote (") on line {joining[0]} may be a stray one, or may join several lines '
            "into one text; delete it, or save the table with commas"
        )
    return True


def _hides_a_row(row: list[str]) -> bool:
    later_lines = re.split(r"[\r\n]+", "\t".join(row))[1:]
    return any(line.lstrip().count("\t") >= max(1, extent(row) - 1) for line in later_lines)


def _sample(head: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    return [row for row in islice(rows, SAMPLE_ROWS) if extent(row)]


def _fit(rows: list[list[str]], separator: str, expect: Names) -> float:
    """The share of rows that it cuts into the same number of fields, plus 1 for a known header."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    even = max(Counter(map(len, split)).values()) / len(rows)
    if has_known_name(split[0], expect) and (len(rows[0]) > 1 or even > 0.5):
        return 1 + even
    if len(split) <= len(rows) / 2 or (separator != "\t" and has_known_name(rows[0], expect)):
        return 0
    # Prose has commas too, but before a space or in a number, and no labels or ids at either end.
    in_prose = [bool(re.fullmatch(r". |\d\d", row[0][-1:] + row[1][:1])) for row in split]
    ends = [row[0] for row in split], [row[-1] for row in split]
    keyed = any(recurs(end) or all(map(is_value, end[1:] or end)) for end in ends)
    is_prose = separator != "\t" and in_prose[0] and sum(in_prose) >= len(split) / 2 and not keyed
    return 0 if is_prose else even
