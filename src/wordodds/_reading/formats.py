"""The rows of JSON, Excel and Parquet files, and what to say of the formats that we don't read."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TextIO
from zipfile import ZipFile

from wordodds._reading.cells import filled
from wordodds._reading.delimited import Lines
from wordodds._reading.header import KNOWN_NAMES
from wordodds._reading.unpacking import AS_CSV, check_size
from wordodds._support.labels import simplified
from wordodds.core.errors import InputError

KEY_RECORDS = 1000  # the JSON records whose keys become the columns
ORANGE_TYPE = rb"(?:[cdst]|continuous|discrete|string|time)"
UNREAD = {  # how a file begins -> what it is, and the way out
    rb"\xd0\xcf\x11\xe0": "it is an old Office file (.xls or .doc); save it as .xlsx or CSV",
    rb"%PDF|\{\\rtf|<\?xml|(?i:<!doctype html)": f"it is a document and not a table; {AS_CSV}",
    rb"7z\xbc|Rar!\x1a|BZh\d1AY|\xfd7zXZ": "only zip and gzip archives are read; unpack it first",
    rb"(?i)(%.*\n|\s)*@relation": "it is in Weka's ARFF format; save it from Weka as CSV",
    rb"__label__\S+ ": "it is in fastText's format; put a tab after each line's __label__ word",
    rb".*\t.*\n" + ORANGE_TYPE + rb"(\t" + ORANGE_TYPE + rb")+\r?\n": (
        "it is in Orange's format; delete lines 2 and 3, which describe the columns"
    ),
}


def refuse_other_formats(data: bytes) -> None:
    for beginning, advice in UNREAD.items():
        if re.match(beginning, data[:10_000]):
            raise InputError(advice)


def workbook_rows(data: bytes, note: Callable[[str], None]) -> list[tuple[int, list[str]]]:
    """The filled rows of the longest visible sheet."""
    import openpyxl

    archive = ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(f"it is a document or archive that holds no Excel sheet; {AS_CSV}")
    check_size(sum(entry.file_size for entry in archive.infolist()))
    try:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in visible:
            sheet.reset_dimensions()  # or one stray cell pads every row to its column
        sheets = {s.title: [line for line in enumerate(s.values, 1) if line[1]] for s in visible}
    except Exception as error:  # broken XML fails in many ways
        raise InputError("the workbook is damaged") from error
    rows = {title: _sheet_rows(lines) for title, lines in sheets.items()}
    longest = max(rows, key=lambda title: len(rows[title]), default="")
    if others := [title for title in book.sheetnames if title != longest and rows.get(title, 1)]:
        note(f"reading the longest visible sheet, {longest}, and not {', '.join(others)}")
    return rows.get(longest, [])


def _sheet_rows(lines: list[tuple[int, tuple]]) -> list[tuple[int, list[str]]]:
    from openpyxl.utils.escape import unescape  # Excel writes a carriage return as _x000D_

    rows = ((n, ["" if c is None else unescape(str(c)) for c in row]) for n, row in lines)
    kept = [(number, row) for number, row in rows if filled(row)]
    width = max((len(row) for _, row in kept[:KEY_RECORDS]), default=0)
    return [(number, row + [""] * (width - len(row))) for number, row in kept]


def parquet_lines(data: bytes, expect: Sequence[str], note: Callable[[str], None]) -> Lines:
    """The names, and then the rows. Lists and records are not read, nor bytes unless asked for."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    def is_read(field: Any) -> bool:
        wanted = simplified(field.name) in KNOWN_NAMES.union(map(simplified, expect))
        return not pa.types.is_nested(field.type) and (wanted or "binary" not in str(field.type))

    try:
        file, size, line = ParquetFile(pa.py_buffer(data)), 0, 1
        names = [field.name for field in file.schema_arrow if is_read(field)]
        if unread := [name for name in file.schema_arrow.names if name not in names]:
            note(f"leaving unread the lists, records or bytes in {', '.join(unread)}")
        yield 0, names
        for batch in file.iter_batches(KEY_RECORDS, columns=names):
            columns = [column.cast(pa.large_string()).fill_null("") for column in batch.columns]
            size += sum(column.nbytes for column in columns)
            check_size(size)  # a repeated value is stored only once
            rows = zip(*(column.to_pylist() for column in columns), strict=True)
            yield from enumerate(map(list, rows), line)
            line += len(batch)
    except pa.ArrowException as error:
        raise InputError(f"it is damaged ({str(error).splitlines()[0]})") from error


def json_lines(text: TextIO, note: Callable[[str], None]) -> Lines:
    """The keys of the first records, and then each record's values."""
    records = _json_records(text)
    first = list(islice(records, KEY_RECORDS))
    keys = dict.fromkeys(chain.from_iterable(first))
    yield 0, list(keys)
    for number, record in enumerate(chain(first, records), 1):
        if not record.keys() <= keys.keys():
            note(f"leaving unread the keys that none of the first {KEY_RECORDS:,} records has")
        yield number, [_json_cell(record.get(key)) for key in keys]


def _json_records(text: TextIO) -> Iterator[dict]:
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode  # numbers stay as written
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    first, above = list(islice(lines, 2)), 0
    try:
        if len(first) == 2 and first[0][1].strip()[0] + first[0][1].strip()[-1] == "{}":
            for number, line in chain(first, lines):
                above = number - 1
                yield _json_object(decode(line))
        else:
            text.seek(0)
            yield from map(_json_object, _records_in(decode(text.read())))
    except json.JSONDecodeError as error:
        line_number = above + 1 if above else error.lineno
        raise InputError(f"line {line_number} is not valid JSON ({error.msg})") from error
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
    if parts and all(isinstance(part, dict) for part in parts):
        if all(map(str.isdecimal, document)) and not all(map(str.isdecimal, parts[0])):
            return parts  # the rows are the numbered ones, as with orient="index"
        return [{name: cells.get(row) for name, cells in document.items()} for row in parts[0]]
    return [_json_object(None if arrays == parts else document)]


def _json_object(record: Any) -> dict:
    if not isinstance(record, dict):
        raise InputError(
            'each JSON record should be an object, like {"text": "Hello"}, '
            'as pandas writes with to_json(orient="records")'
        )
    return record


def _json_cell(value: object) -> str:
    if isinstance(value, str):
        return value
    missing = value is None or value != value  # only NaN differs from itself
    return "" if missing else json.dumps(value, ensure_ascii=False)
