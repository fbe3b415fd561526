"""A user's file as named columns and a stream of rows, so that only what is needed is kept."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path
from statistics import mode
from zipfile import BadZipFile

from wordodds._reading import formats
from wordodds._reading.cells import Names, extent
from wordodds._reading.delimited import delimited_lines
from wordodds._reading.header import count_titles, has_second_header, repeats_of, starts_with_header
from wordodds._reading.unpacking import ZIP, as_stream, encoding_of, unpack
from wordodds._support.checks import simplified
from wordodds._support.report import narrate, printable, say
from wordodds.core.errors import InputError

PARQUET = b"PAR1\x15"  # how such a file begins
HEAD_CHARACTERS = 100_000
HEAD_ROWS = 500
UNEVEN = (
    "line {} has {} field(s) where the table has {}; a text that holds the separator or a line "
    'break needs double quotes ("), not single ones'
)
ASSUMED = {True: "the header (if not, give --no-header)", False: "data (if not, give --header)"}


@dataclass
class Table:
    """`names` has one name for each column, and `head` the first rows. `rows()` gives them all.

    Every cell is a string. Columns without a name are called "1", "2" and so on.
    `member` picks a file in a zip. `expect` is column names, which mark the header row.
    """

    path: str | Path
    encoding: str | None = None
    header: bool | None = None
    member: str | None = None
    expect: Names = ()

    def __post_init__(self) -> None:
        self._said: set[str] = set()
        with self._reading():
            data, self.name = unpack(Path(self.path), self.member)
            self._lines, has_names = self._open(data, self.encoding, self.expect)
            self._find_columns(has_names or self.header, self.expect)
        ids = (place for place, name in enumerate(self.names) if simplified(name) == "id")
        self.id_place = next(ids, None)

    def rows(self) -> Iterator[list[str]]:
        """Every row under the header, each with one cell for each name."""
        width, notes = len(self.names), Counter[str]()
        with self._reading():
            for line, row in dropwhile(lambda found: found[0] < self._first_line, self._lines()):
                if _is_empty(row):
                    notes["skipping {:,} empty row(s)"] += 1
                elif row in self._repeats:
                    notes["skipping {:,} row(s) that repeat the header"] += 1
                elif len(row) == width:
                    yield row
                elif len(row) < self._fewest or extent(row) > self._most:
                    raise InputError(UNEVEN.format(line, len(row), self._most))
                else:
                    notes["{:,} row(s) spill into unnamed, unread columns"] += extent(row) > width
                    yield (row + [""] * width)[:width]
        for note in filter(notes.get, notes):
            self._note(note.format(notes[note]))

    def texts(self, columns: list[str]) -> Iterator[tuple[str, str, list[str]]]:
        """Each row's id (or else its number from 1), those columns as one text, and the row."""
        places = [self.names.index(name) for name in columns]
        for number, row in enumerate(self.rows(), 1):
            text = " ".join([row[place] for place in places])
            yield str(number) if self.id_place is None else row[self.id_place], text, row

    def say_columns(self, choice: str) -> None:
        """Say which columns are read, and what was assumed of the first row."""
        say(f"{self.name}: {choice}.")
        if self._assumed:
            narrate(f"The first row is {self._assumed}.")

    def _open(self, data: bytes, encoding: str | None, expect: Names) -> tuple[Callable, bool]:
        """A way to read the rows, and whether the format has names of its own."""
        for beginning, advice in formats.UNREAD.items():
            if re.match(beginning, data[:10_000]):
                raise InputError(advice)
        if data.startswith(ZIP):
            return formats.workbook_rows(data, self._note).__iter__, False
        if data.startswith(PARQUET):
            return partial(formats.parquet_lines, data, expect, self._note), True
        codec = encoding or encoding_of(data)
        if codec not in (encoding, "utf-8"):
            self._note(f"reading it as {codec}; --encoding chooses another")
        text = partial(as_stream, data, codec)
        head = text().read(HEAD_CHARACTERS)
        is_named_json = head.strip() and re.search(r"(?i)\.jsonl?(\.gz)?$", self.name)
        if is_named_json or re.match(r'\s*(\[\s*)?\{\s*"', head):
            return lambda: formats.json_lines(text(), self._note), True
        return delimited_lines(text, head, self.name, expect), False

    def _find_columns(self, header: bool | None, expect: Names) -> None:
        top = list(islice((line for line in self._lines() if not _is_empty(line[1])), HEAD_ROWS))
        if not top:
            raise InputError("it is empty")
        titles = count_titles([row for _, row in top], expect) if header is None else 0
        for line, row in top[:titles]:
            self._note(f"skipping line {line} as a title: {row[0][:40]}")
        first_line, rows = top[titles][0], [row for _, row in top[titles:]]

        self.has_header = starts_with_header(rows, expect) if header is None else header
        self._assumed = ASSUMED[self.has_header] if header is None else ""
        if header is None and has_second_header(rows):
            raise InputError(
                f"line {top[titles + 1][0]} looks like a second header, as in a survey; keep only "
                "the column names above the first row of data, or give --header if it is data"
            )
        self._repeats = repeats_of(rows[0]) if self.has_header else []
        if self.has_header:
            names, rows = rows[0], [row for row in rows[1:] if row not in self._repeats]
            self._fewest = extent(names)
        else:
            names = [""] * mode(map(len, rows))
            self._fewest = min(len(names), mode(map(extent, rows)))
        self._first_line, self._most = first_line + self.has_header, len(names)

        # Unnamed columns at the end are spare separators or, if mostly empty, text that spilled.
        extents = sorted(map(extent, rows)) or [0]
        used = extents[len(extents) // 2] if self.has_header else extents[-1]
        names = names[: max(1, extent(names), used)]
        names = [name.strip() or str(place) for place, name in enumerate(names, 1)]
        self.names = [f"{n} ({at})" if names.count(n) > 1 else n for at, n in enumerate(names, 1)]
        self.head = [(row + [""] * len(names))[: len(names)] for row in rows]

    def _note(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            say(f"{self.name}: {note}.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError, EOFError, BadZipFile, zlib.error, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or str(error)
            if isinstance(error, UnicodeDecodeError):
                reason = "it is binary data, or in another encoding; give its --encoding"
            raise InputError(printable(f"Cannot read {self.path}: {reason}.")) from error


def _is_empty(row: list[str]) -> bool:
    """An empty line, or only separators. But "" is how one column spells an empty text."""
    return not "".join(row).strip() and row != [""]
