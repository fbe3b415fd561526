"""The one reader: a file of any supported format becomes a table of strings."""

import codecs
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from charset_normalizer import from_bytes
from pandas.arrays import ArrowStringArray

from wordodds._reading.delimited import BATCH_ROWS, Reading, from_rows, read_delimited
from wordodds._support.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES
from wordodds._support.report import printable, say
from wordodds.core.errors import InputError

BLOCK = 2**20
ZIP, GZIP, PARQUET = b"PK\3\4", b"\x1f\x8b", b"PAR1\x15"  # how such files begin
NOT_A_TABLE = re.compile(r"/$|(^|/)(\.|readme|licen[cs]e)[^/]*$", re.IGNORECASE)
ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
# What the libraries raise over a damaged file. A workbook's broken XML gives the first.
DAMAGE = (SyntaxError, ValueError, LookupError, RuntimeError, EOFError, zlib.error)


def read_table(
    path: str | Path,
    *,
    encoding: str | None = None,
    member: str | None = None,
    expect: Sequence[str] = (),
) -> pd.DataFrame:
    """Read every cell as a string. Columns without a name are called "1", "2" and so on.

    `member` picks a file in a zip. `expect` is column names, which mark the header row.
    """
    try:
        data, name = _unpack(Path(path), member)
        if data.startswith(ZIP):
            table, notes = _read_workbook(data, expect)
        elif data.startswith(PARQUET):
            table, notes = _read_parquet(data), []
        else:
            table, notes = _read_text(data, name.lower(), encoding, expect)
        longest = (pc.max(pc.binary_length(column)).as_py() or 0 for column in table.columns)
        if max(longest, default=0) > MAX_TEXT_BYTES:
            raise InputError("it has a text of over 10 MB")
    except (OSError, BadZipFile, *DAMAGE) as error:
        reason = getattr(error, "strerror", None) or str(error).split("\n")[0] or "it is damaged"
        if isinstance(error, UnicodeDecodeError):
            reason = f"not all of it is {error.encoding}; give its --encoding"
        raise InputError(printable(f"Cannot read {path}: {reason.rstrip('.')}.")) from error
    for note in notes:
        say(f"{name}: {note}.")
    names = [name.strip() or str(n) for n, name in enumerate(table.column_names, 1)]
    names = [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
    # The strings stay in Arrow's memory, where a short one takes half the room of a Python str.
    columns = (column.fill_null("") if column.null_count else column for column in table.columns)
    return pd.DataFrame(dict(zip(names, map(ArrowStringArray, columns), strict=True)), copy=False)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError("it holds more than 4 GB unpacked")


def _unpack(path: Path, member: str | None) -> tuple[bytes, str]:
    """The table's bytes and file name, out of any zip or gzip around it."""
    if path.exists() and not path.is_file():
        raise InputError("it is a folder" if path.is_dir() else "it is not a plain file")
    _check_size(path.stat().st_size)
    data, name = path.read_bytes(), path.name
    zipped = ZipFile(io.BytesIO(data)) if data.startswith(ZIP) else None
    if zipped and "xl/workbook.xml" not in zipped.namelist():
        files = [file for file in zipped.namelist() if not NOT_A_TABLE.search(file)]
        chosen = [zipped.getinfo(file) for file in files if member in (None, Path(file).name)]
        if len(chosen) != 1:
            listed = ", ".join(files[:10]) or "none"
            raise InputError(f"it should hold one {member or 'table'}, and holds {listed}")
        _check_size(size := chosen[0].file_size)
        data, name = zipped.open(chosen[0]).read(size), Path(chosen[0].filename).name
    return (_gunzip(data) if data.startswith(GZIP) else data), name


def _gunzip(packed: bytes) -> bytes:
    # A gzip's size is known only by unpacking it. Past a usual ratio, count first and keep nothing.
    stream = pa.input_stream(pa.py_buffer(packed), compression="gzip")
    data = stream.read(min(10 * len(packed), MAX_FILE_BYTES))
    size = len(data)
    while block := stream.read(BLOCK):
        _check_size(size := size + len(block))
    if size == len(data):
        return data
    return pa.input_stream(pa.py_buffer(packed), compression="gzip").read(size)


def _read_workbook(data: bytes, expect: Sequence[str]) -> Reading:
    _check_size(sum(info.file_size for info in ZipFile(io.BytesIO(data)).infolist()))
    sheets = pd.read_excel(io.BytesIO(data), None, header=None, dtype=str, na_filter=False)
    longest = max(sheets, key=lambda sheet: len(sheets[sheet]))
    table, notes = from_rows(enumerate(sheets[longest].fillna("").to_numpy().tolist(), 1), expect)
    if others := [sheet for sheet in sheets if sheet != longest and len(sheets[sheet])]:
        notes.append(f"reading the longest sheet, {longest}, and not {', '.join(others)}")
    return table, notes


def _read_parquet(data: bytes) -> pa.Table:
    from pyarrow.parquet import ParquetFile

    file, parts, size = ParquetFile(pa.py_buffer(data)), [], 0
    flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    strings = pa.schema(dict.fromkeys(flat, pa.large_string()))
    for batch in file.iter_batches(BATCH_ROWS, columns=flat):
        parts.append(batch.cast(strings))
        _check_size(size := size + parts[-1].nbytes)  # a repeated value is stored only once
    return pa.Table.from_batches(parts, strings)


def _read_text(data: bytes, name: str, encoding: str | None, expect: Sequence[str]) -> Reading:
    codec = codecs.lookup(encoding or _encoding(data)).name.replace("utf-8-sig", "utf-8")
    text = io.TextIOWrapper(io.BytesIO(data), codec.replace("utf-8", "utf-8-sig"), newline="")
    head = text.read(BLOCK)
    text.seek(0)
    if not head.strip():
        raise InputError("it is empty")
    if len(re.findall(r"[\0-\x08\x0e-\x1a]", head)) > 2 + len(head) / 25:
        raise InputError("it is binary data, or text that needs an --encoding")
    notes: list[str] = []
    if not (re.search(r"\.jsonl?(\.gz)?$", name) or re.match(r'\s*(\[\s*)?\{\s*"', head)):
        table, notes = read_delimited(text, head, name, expect)
    elif head.lstrip().startswith("["):
        table = _from_records(iter(json.load(text, parse_int=str, parse_float=str)))
    elif codec != "utf-8" or (table := _read_regular_json_lines(data, head)) is None:
        table = _from_records(_json_lines(text))
    if codec != "utf-8" and not encoding:
        notes.insert(0, f"reading it as {codec}; --encoding chooses another")
    return table, notes


def _encoding(data: bytes) -> str:
    # A whole file as one str can take four times its size, so the library sees one block: the
    # first that is not plain ASCII, ended between two characters.
    start = next((i for i in range(0, len(data), BLOCK) if not data[i : i + BLOCK].isascii()), 0)
    end = next((i for i in range(start + BLOCK, len(data), 2) if data[i - 1] < 128), None)
    # Next to no scoring for "mess": by that score, untidy text in UTF-8 can lose to cp1252.
    plain: dict[str, Any] = {"steps": 1, "chunk_size": 1, "threshold": 100}
    found = from_bytes(data[start:end], cp_isolation=ENCODINGS, preemptive_behaviour=False, **plain)
    return found[0].encoding


def _read_regular_json_lines(data: bytes, head: str) -> pa.Table | None:
    """Arrow is much quicker than `json`, if every line has the first one's keys and types."""
    try:
        first = dict(json.loads(head.partition("\n")[0]))
        types = {key: pa.int64() if type(first[key]) is int else pa.large_string() for key in first}
        options = pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="error")
        table = pyarrow.json.read_json(pa.BufferReader(data), parse_options=options)
        table.validate(full=True)
    except (ValueError, TypeError):
        return None
    return table.cast(pa.schema(dict.fromkeys(types, pa.large_string())))


def _json_lines(lines: Iterable[str]) -> Iterator[Any]:
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode  # numbers stay as written
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield decode(line)
        except json.JSONDecodeError as error:
            raise InputError(f"line {number} is not valid JSON ({error.msg})") from error


def _from_records(records: Iterator[Any]) -> pa.Table:
    parts = [pa.table({})]
    while batch := list(islice(records, BATCH_ROWS)):
        if not all(isinstance(record, dict) for record in batch):
            raise InputError('each JSON record should be an object, like {"text": "Hello"}')
        keys = dict.fromkeys(chain.from_iterable(batch))
        parts.append(pa.table({key: [_cell(record.get(key)) for record in batch] for key in keys}))
    return pa.concat_tables(parts, promote_options="default")


def _cell(value: object) -> str:
    if value is None or value != value:  # only NaN differs from itself
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
