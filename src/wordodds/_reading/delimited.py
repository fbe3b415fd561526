"""Lines of text become rows: which separator, and whether quotes count. `csv` does the parsing."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from statistics import fmean
from typing import Any, TextIO

from wordodds._reading.cells import filled, is_value, recurs
from wordodds._reading.header import has_known_name
from wordodds._support.checks import MAX_TEXT_BYTES
from wordodds.core.errors import InputError

NO_SEPARATOR = "\ud800"  # for a file of one column: half a character, which no text holds
SAMPLE_ROWS = 200

Lines = Iterator[tuple[int, list[str]]]  # each row, after the number of the line where it starts


def delimited_lines(
    text: Callable[[], TextIO], head: str, name: str, expect: Sequence[str]
) -> Callable[[], Lines]:
    """A way to read a CSV or the like. `text` opens it, and `head` is its beginning."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    declared = re.match(r'"?sep=(.)\W*?[\r\n]', head)  # Excel's first line
    separator = declared[1] if declared else _separator(head, expect)
    spaced = next((row[1][:1] == " " for row in _sample(head, separator) if row[1:]), False)
    lines = partial(_lines, text, bool(declared), delimiter=separator, skipinitialspace=spaced)
    bare_lines = separator == NO_SEPARATOR and name.lower().endswith(".txt")
    if bare_lines or (separator in ("\t", NO_SEPARATOR) and not _is_quoted(lines)):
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
            'single ones, and write each " in it twice'
        ) from error


def _is_quoted(lines: Callable[..., Lines]) -> bool:
    """Files of tabs or of one column often have no quoting, and then a stray " would merge rows.

    Quotes count if they all pair up, unless they join lines that are each a whole row.
    """
    try:
        rows = sum(1 for _, row in lines() if row)
    except InputError:
        return False
    bare = (row for _, row in lines(quoting=csv.QUOTE_NONE) if row)
    shapes = Counter((len(row), row[0] != "") for row in bare)
    return len(shapes) > 1 or shapes.total() == rows or (1, True) in shapes


def _separator(head: str, expect: Sequence[str]) -> str:
    fits = {separator: _fit(_sample(head, separator), separator, expect) for separator in "\t,;|"}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else NO_SEPARATOR


def _sample(head: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    return [row for row in islice(rows, SAMPLE_ROWS) if filled(row)]


def _fit(rows: list[list[str]], separator: str, expect: Sequence[str]) -> float:
    """The share of rows that it cuts into the same number of fields, plus 1 for a known header."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    even = max(Counter(map(len, split)).values()) / len(rows)
    if has_known_name(split[0], expect) and (len(rows[0]) > 1 or even > 0.5):
        return 1 + even
    if len(split) <= len(rows) / 2 or (separator != "\t" and has_known_name(rows[0], expect)):
        return 0
    # Prose has commas too, but with a space after them and no labels or numbers at either end.
    spaced = fmean(row[1][:1] == " " for row in split) >= 0.5
    ends = [row[0] for row in split], [row[-1] for row in split]
    keyed = any(recurs(end) or all(map(is_value, end[1:] or end)) for end in ends)
    return even if separator == "\t" or keyed or not spaced else 0
