"""Lines of text become a table: which separator, whether quotes count, and where the header is."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile, zip_longest
from statistics import fmean, mode
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from wordodds._support.limits import MAX_TEXT_BYTES
from wordodds.core.errors import InputError

BATCH_ROWS = 500
NO_SEPARATOR = "\ud800"  # for a file of one column: half a character, which no text holds
NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d*)?\s*")
ID = re.compile(r"\s?(?=\D*\d)[\w.-]+", re.ASCII)
TEXT_NAMES: tuple[str, ...] = ("text", "message", "sms", "review", "comment", "sentence", "tweet")
TEXT_NAMES += ("essay", "body", "content", "title", "headline", "subject", "description", "summary")
LABEL_NAMES = ("label", "class", "category", "generated", "target", "sentiment", "topic", "rating")

Row = list[str]
Line = tuple[int, Row]  # a row, and the number of the line where it starts
Reading = tuple[pa.Table, list[str]]  # a table, and notes for the user


class BadLine(InputError):
    """A line that breaks the table's shape."""

    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line} has {fault}")
        self.line = line


def read_delimited(text: TextIO, head: str, name: str, expect: Sequence[str]) -> Reading:
    """Read a CSV or the like. `head` is the start of `text`, and `name` the file's."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    declared = re.match(r'"?sep=(.)\W*?[\r\n]', head)  # Excel's first line
    fits = {separator: _fit(_sample(head, separator), separator, expect) for separator in "\t,;|"}
    best = max(fits, key=fits.__getitem__)
    separator = declared[1] if declared else best if fits[best] else NO_SEPARATOR
    spaced = next((row[1][:1] == " " for row in _sample(head, separator) if row[1:]), False)

    # Files of tabs or bare lines often have no quoting, and then a stray " would merge rows.
    # So read those both ways, and keep the reading with more rows.
    readings, faults = [], []
    bare_csv = separator == NO_SEPARATOR and ".csv" in name
    for quoting in csv.QUOTE_MINIMAL, csv.QUOTE_NONE:
        text.seek(0)
        lines = _lines(text, delimiter=separator, quoting=quoting, skipinitialspace=spaced)
        try:
            readings.append(from_rows(islice(lines, bool(declared), None), expect))
        except BadLine as fault:
            faults.append(fault)
        if separator not in ("\t", NO_SEPARATOR) or (bare_csv and readings):
            break
    if not readings:
        raise max(faults, key=lambda fault: fault.line)
    table, notes = max(readings, key=lambda reading: len(reading[0]))
    return table, notes + [f"taking each line for a row, as {f}" for f in faults if bare_csv]


def _lines(text: TextIO, **dialect: Any) -> Iterator[Line]:
    reader, line = csv.reader(text, strict=True, **dialect), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        fault = "a text of over 10 MB, or " if "limit" in str(error) else ""
        raise BadLine(line, fault + 'an unpaired quote (")') from error


def _sample(head: str, separator: str) -> list[Row]:
    rows = csv.reader(io.StringIO(head[:100_000], newline=""), delimiter=separator)
    return [row for row in islice(rows, 200) if _filled(row)]


def _fit(rows: list[Row], separator: str, expect: Sequence[str]) -> float:
    """How much these rows look like a table of several columns; 0 if they do not."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    even = max(Counter(map(len, split)).values()) / len(rows)
    if _known_names(split[0], expect) and (len(rows[0]) > 1 or even > 0.5):
        return 1 + even
    if len(split) <= len(rows) / 2 or (_known_names(rows[0], expect) and separator != "\t"):
        return 0
    # Prose has commas too. A table shows two of three signs: no space after the separator,
    # labels or ids at one edge, and rows of one length.
    tight = fmean(row[1][:1] != " " or row[-1][:1] != " " for row in split) > 0.5
    edges = [row[0] for row in split], [row[-1] for row in split]
    keyed = any(recurs(edge) or all(map(ID.fullmatch, edge)) for edge in edges)
    return even if separator == "\t" or tight + keyed + (even > 0.7 and len(rows) > 1) > 1 else 0


def from_rows(lines: Iterable[Line], expect: Sequence[str]) -> Reading:
    """Gather the rows of a file or a sheet under their header."""
    # Empty rows go, except "" alone on a line: that is how one column spells an empty text.
    lines = (line for line in lines if any(map(str.strip, line[1])) or line[1] == [""])
    top = list(islice(lines, BATCH_ROWS))
    if not top:
        raise InputError("it is empty")
    header = _find_header(top, expect)
    if header is None:
        width = mode([len(row) for _, row in top[:10] if len(row) > 1] or [1])
        names, needed = [""] * width, min(width, mode(_extent(row) for _, row in top))
        titles = len(list(takewhile(lambda i: width > 1 and _is_title(top, i), range(len(top)))))
    else:
        titles, names = header, top[header][1]
        needed = _extent(names)
    notes = [f"skipping line {line} as a title: {row[0][:40]}" for line, row in top[:titles]]

    rows = _even_rows(chain(top[titles + (header is not None) :], lines), needed, len(names))
    chunks: list[list[pa.Array]] = [[] for _ in names]
    while batch := list(islice(rows, BATCH_ROWS)):
        for chunk, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            chunk.append(pa.array(cells, pa.large_string()))
    columns = [pa.chunked_array(chunk, pa.large_string()) for chunk in chunks]

    # Unnamed columns at the end are repeated separators or, if mostly empty, text that spilled.
    spilled: set[int] = set()
    while len(columns) > max(1, _extent(names)):
        filled = pc.indices_nonzero(pc.binary_length(columns[-1]).combine_chunks())
        if len(filled) > (0 if header is None else len(columns[-1]) / 2):
            break
        spilled.update(filled.to_pylist())
        columns.pop()
    if spilled:
        notes.append(f"{len(spilled):,} row(s) spill into unnamed columns, which are left unread")
    return pa.table(columns, names[: len(columns)]), notes


def _even_rows(lines: Iterable[Line], needed: int, width: int) -> Iterator[Row]:
    """Add or drop empty fields past the `needed` ones. Any other difference is a fault."""
    for line, row in lines:
        if len(row) != width and (len(row) < needed or _extent(row) > width):
            raise BadLine(line, f"{len(row)} field(s) where the table has {width}")
        yield row if len(row) == width else (row + [""] * width)[:width]


def _find_header(top: list[Line], expect: Sequence[str]) -> int | None:
    """Which of the first rows names the columns? A label recurs in its column; a name does not."""
    rows, expected = [row for _, row in top], set(map(simplified, expect))
    full = mode(map(_filled, rows))
    candidates = []
    for i, row in enumerate(rows[:10]):
        known = _known_names(row, expect)
        after_titles = all(_filled(above) < _filled(row) for above in rows[:i])
        if not (after_titles or known > 1 or _gap_after(top, i - 1)):
            continue
        below = zip_longest(row, *(other for other in rows[i + 1 :] if other != row), fillvalue="")
        columns = [
            [simplified(cell[:100]) for cell in column] for column in below if column[0].strip()
        ]
        if any(_numeric([name]) or name in set(cells) - expected for name, *cells in columns):
            continue
        over_numbers = any(_numeric(cells) for _, *cells in columns) and not _has_sentence(row)
        over_labels = any(recurs(cells) for _, *cells in columns) and _like_names(row)
        if known or (len(columns) >= max(2, full - 1) and (over_numbers or over_labels)):
            candidates.append((known, len(columns), i))
    return max(candidates)[-1] if candidates else None


def _is_title(top: list[Line], i: int) -> bool:
    row = top[i][1]
    return len(row) == 1 or (_extent(row) == 1 and _gap_after(top, i))


def _gap_after(top: list[Line], i: int) -> bool:
    """Does an empty line follow row i?"""
    return i + 1 < len(top) and top[i + 1][0] > top[i][0] + 1 + "".join(top[i][1]).count("\n")


def _known_names(row: Row, expect: Sequence[str]) -> int:
    """How many cells are column names that the caller, or anyone, would know?"""
    known = {simplified(name) for name in expect if not name.isdecimal()}
    if _like_names(row):
        known.update(TEXT_NAMES, LABEL_NAMES, ["id"])
    return len(known.intersection(map(simplified, row)))


def _like_names(row: Row) -> bool:
    return not _has_sentence(row) and all(len(c) <= 40 and len(c.split()) <= 4 for c in row)


def _has_sentence(row: Row) -> bool:
    return any(len(cell) > 100 or cell.rstrip().endswith((".", "!", "。")) for cell in row)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _extent(row: Row) -> int:
    """The number of fields up to the last that holds something."""
    return max((i for i, cell in enumerate(row, 1) if cell.strip()), default=0)


def _numeric(cells: Sequence[str]) -> bool:
    return any(cells) and all(NUMBER.fullmatch(cell) for cell in cells if cell)


def recurs(cells: Sequence[str]) -> bool:
    """Do the same few values come again and again, as labels do?"""
    cells = [cell for cell in cells if cell]
    return 0 < len(set(cells)) <= 0.7 * len(cells)


def simplified(text: str) -> str:
    """One spelling for a name or a label, whatever its case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
