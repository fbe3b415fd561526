"""A file's bytes, out of any zip or gzip around them, and its text."""

import codecs
import gzip
import io
import re
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import chardet

from wordodds._support.checks import MAX_FILE_BYTES
from wordodds.core.errors import InputError

BLOCK = 2**20
SAMPLE = 200_000  # bytes for chardet
ZIP, GZIP = b"PK\3\4", b"\x1f\x8b"  # how such files begin
NOT_A_TABLE = re.compile(r"(?i)(^|/)(\.[^/]*|(readme|licen[cs]e)[\w-]*(\.txt|\.md|\.pdf)?|)$")
AS_CSV = "save it as CSV, with a column of texts and a column of labels"


def unpack(path: Path, member: str | None = None) -> tuple[bytes, str]:
    """The table's bytes and file name. `member` picks a file in a zip."""
    if path.exists() and not path.is_file():
        raise InputError("it is a folder, or not a plain file; name one table")
    check_size(path.stat().st_size)
    name, tables = path.name, tables_in_zip(path)
    if tables:
        chosen = [table for table in tables if member in (None, table, Path(table).name)]
        if len(chosen) != 1:
            held = ", ".join(tables[:10])
            raise InputError(f"it holds {held}, not one {member or 'table'}; unzip it")
        with ZipFile(path) as archive:
            check_size(archive.getinfo(chosen[0]).file_size)
            try:
                data, name = archive.read(chosen[0]), Path(chosen[0]).name
            except RuntimeError as error:  # a password, or a rare kind of compression
                raise InputError("it cannot be unpacked here; unzip it first") from error
    else:
        data = path.read_bytes()
    return (_gunzip(data) if data.startswith(GZIP) else data), name


def tables_in_zip(path: Path) -> list[str]:
    """The names of its tables, if it is a zip. Office documents are zips too, but hold none."""
    names = []
    if path.is_file():
        with suppress(BadZipFile, OSError), ZipFile(path) as archive:  # reading names any fault
            names = archive.namelist()
    is_document = "[Content_Types].xml" in names or "mimetype" in names
    return [] if is_document else [name for name in names if not NOT_A_TABLE.search(name)]


def _gunzip(packed: bytes) -> bytes:
    unpacked = io.BytesIO()
    with gzip.open(io.BytesIO(packed)) as stream:
        while block := stream.read(BLOCK):  # a gzip's size is known only by unpacking it
            unpacked.write(block)
            check_size(unpacked.tell())
    return unpacked.getvalue()


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError("it holds more than 4 GB unpacked, which is the limit")


def encoding_of(data: bytes) -> str:
    """UTF-8 if it is that, and otherwise what chardet says of the part that is not."""
    with suppress(UnicodeDecodeError), as_stream(data, "utf-8") as stream:
        while stream.read(BLOCK):  # a block at a time, to spare memory
            pass
        if data.count(0, 0, BLOCK) <= min(len(data), BLOCK) / 10:  # UTF-16 is half zeros
            return "utf-8"
    text = data.decode(errors="replace")
    first_bad, not_ascii = text.find("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    if 0 < text.count("\ufffd") <= not_ascii / 2:  # so it is UTF-8, with some damage
        line = text.count("\n", 0, first_bad) + 1
        raise InputError(f"line {line} is not UTF-8; mend it, or give --encoding")
    start = max(0, first_bad - SAMPLE // 2) // 4 * 4  # between two characters, even in UTF-32
    if encoding := chardet.detect(data[start : start + SAMPLE])["encoding"]:
        return encoding
    raise InputError(f"it is binary data, or needs its --encoding; {AS_CSV}")


def as_stream(data: bytes, encoding: str) -> io.TextIOWrapper:
    """The text, without a byte-order mark and with its line ends as they are."""
    try:
        codec = codecs.lookup(encoding).name
        codec = "utf-8-sig" if codec == "utf-8" else codec
        return io.TextIOWrapper(io.BytesIO(data), codec, newline="")
    except LookupError:
        raise InputError(f"unknown encoding: {encoding}") from None
