"""The rows of JSON, Excel and Parquet files, and what to say of the formats that we don't read."""

import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, TextIO
from zipfile import ZipFile

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from wordodds._reading.cells import KNOWN_NAMES, Names, extent
from wordodds._reading.delimited import Lines
from wordodds._reading.unpacking import AS_CSV, check_size
from wordodds._support.checks import simplified
from wordodds.core.errors import InputError

KEY_RECORDS = 1000  # the JSON records whose keys become the columns
ORANGE = rb".*\t.*\n(([cdst]|continuous|discrete|string|time)\b\t?){2,}\r?\n"
NO_STORED_VALUE = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")
MERGED_ROWS = re.compile(rb'<mergeCell ref="([A-Z]+(\d+):[A-Z]+(?!\2")\d+)"')
NOT_PLAIN = re.compile("binary|extension|interval|list|map|struct|union")  # in an Arrow type
UNREAD = {  # how a file begins -> what it is, and the way out
    rb"\xd0\xcf\x11\xe0": "it is an old Office file (.xls or .doc); save it as .xlsx or CSV",
    rb"%PDF|\{\\rtf|<\?xml|(?i:<!doctype html)": f"it is a document and not a table; {AS_CSV}",
    rb"7z\xbc|Rar!\x1a|BZh\d1AY|\xfd7zXZ": "only zip and gzip archives are read; unpack it first",
    rb"(?i)(%.*\n|\s)*@relation": "it is in Weka's ARFF format; save it from Weka as CSV",
    rb"__label__\S+ ": "it is in fastText's format; put a tab after each line's __label__ word",
    ORANGE: "it is in Orange's format; delete lines 2 and 3, which describe the columns",
}


def workbook_rows(data: bytes, note: Callable[[str], None]) -> list[tuple[int, list[str]]]:
    """The rows of the longest visible sheet."""
    import openpyxl  # slow to import, and seldom needed

    archive = ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(f"it is a document or archive that holds no Excel sheet; {AS_CSV}")
    check_size(sum(entry.file_size for entry in archive.infolist()))
    sheets = (archive.read(n) for n in archive.namelist() if re.match(r"xl/worksheets/\w+\.xml", n))
    if as_typed := any(map(NO_STORED_VALUE.search, sheets)):
        note("reading its formulas as typed, as they have no stored value; saving in Excel adds it")
    try:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=not as_typed)
        rows = {s.title: _sheet_rows(s) for s in book.worksheets if s.sheet_state == "visible"}
        longest = max(rows, key=lambda title: len(rows[title]))
    except Exception as error:  # broken XML fails in many ways
        raise InputError("the workbook is damaged") from error
    if merged := MERGED_ROWS.search(book[longest]._get_source().read()):
        raise InputError(f"the cells {merged[1].decode()} are merged; unmerge them, and fill each")
    if others := [title for title in book.sheetnames if title != longest and rows.get(title, 1)]:
        note(f"reading the longest visible sheet, {longest}, and not {', '.join(others)}")
    if rows[longest] and (empty := rows[longest][-1][0] - len(rows[longest])):
        note(f"skipping {empty:,} empty row(s)")
    return rows[longest]


def _sheet_rows(sheet: Any) -> list[tuple[int, list[str]]]:
    from openpyxl.utils.escape import unescape  # Excel writes a carriage return as _x000D_

    sheet.reset_dimensions()  # or one stray cell pads every row to its column
    rows = (["" if cell is None else unescape(str(cell)) for cell in row] for row in sheet.values)
    kept = [(number, row) for number, row in enumerate(rows, 1) if extent(row)]
    width = max((len(row) for _, row in kept[:KEY_RECORDS]), default=0)
    return [(number, row + [""] * (width - len(row))) for number, row in kept]


def parquet_lines(data: bytes, expect: Names, note: Callable[[str], None]) -> Lines:
    """The names, and then the rows. A column that is not plain is read only if we know its name."""
    wanted = KNOWN_NAMES.union(map(simplified, expect))
    try:
        file, size, line = ParquetFile(pa.py_buffer(data)), 0, 1
        odd = [field.name for field in file.schema_arrow if NOT_PLAIN.search(str(field.type))]
        if unread := [name for name in odd if simplified(name) not in wanted]:
            note(f"leaving unread the lists, records or bytes in {', '.join(unread)}")
        names = [name for name in file.schema_arrow.names if name not in unread]
        yield 0, names
        for batch in file.iter_batches(KEY_RECORDS, columns=names):
            columns = [batch[n] if n in odd else batch[n].cast(pa.large_string()) for n in names]
            size += sum(column.nbytes for column in columns)
            check_size(size)  # a repeated value is stored only once
            rows = zip(*(map(_cell, column.to_pylist()) for column in columns), strict=True)
            yield from enumerate(map(list, rows), line)
            line += len(batch)
    except pa.ArrowException as error:
        raise InputError(f"it is damaged ({str(error).splitlines()[0]})") from error


def json_lines(text: TextIO, note: Callable[[str], None]) -> Lines:
    """The keys of the first records, and then each record's values."""
    records = map(_as_record, _json_records(text))
    first = list(islice(records, KEY_RECORDS))
    keys = dict.fromkeys(chain.from_iterable(first))
    yield 0, list(keys)
    for number, record in enumerate(chain(first, records), 1):
        if not record.keys() <= keys.keys():
            note(f"leaving unread the keys that none of the first {KEY_RECORDS:,} records has")
        yield number, [_cell(record.get(key)) for key in keys]


def _json_records(text: TextIO) -> Iterator[dict]:
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode  # numbers stay as written
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    first, number = list(islice(lines, 2)), 0
    try:
        if len(first) == 2 and first[0][1].strip()[0] + first[0][1].strip()[-1] == "{}":
            for number, line in chain(first, lines):  # noqa: B007 - an error names the number
                yield decode(line)
        else:
            text.seek(0)
            yield from _records_in(decode(text.read()))
    except json.JSONDecodeError as error:
        number = number or error.lineno
        raise InputError(f"line {number} is not valid JSON ({error.msg})") from error
    except RecursionError:
        raise InputError("its JSON is nested too deeply to be a table") from None


def _records_in(document: Any) -> list:
    """An array of records, an object that wraps one, or an object of columns as pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    parts = list(document.values())
    arrays = [part for part in parts if isinstance(part, list) and part]
    if wrapped := [array for array in arrays if isinstance(array[0], dict)]:
        if len(wrapped) > 1:
            raise InputError("it holds several arrays of records; save the one you want alone")
        return wrapped[0]
    if not parts or not all(isinstance(part, dict) for part in parts):
        return [None if arrays == parts else document]
    inner = dict.fromkeys(chain(max(parts, key=len), *parts))
    if _like_names(inner) > _like_names(document):
        return parts  # as with orient="index"
    if _like_names(inner) == _like_names(document):
        return [None]  # either could be the rows, so ask for records
    return [{name: cells.get(row) for name, cells in document.items()} for row in inner]


def _like_names(keys: dict) -> tuple[bool, bool]:
    return not all(map(str.isdecimal, keys)), not KNOWN_NAMES.isdisjoint(map(simplified, keys))


def _as_record(record: Any) -> dict:
    if not isinstance(record, dict):
        raise InputError('each record should be an object, as to_json(orient="records") writes')
    return record


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:  # only NaN differs from itself
        return ""
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode() if isinstance(value, bytes) else str(value)
