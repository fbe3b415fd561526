"""Writing an output so that a failure never damages the one before it."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory
from uuid import uuid4

from wordodds._support.report import say
from wordodds.core.errors import InputError

# What a spreadsheet would run. After +, - or @ that takes more than words and numbers.
FORMULA = re.compile(r"\s*(=|[-+@](?![\w .,%$€£/-]*\Z|[\d.]+[eE]\+\d+\Z))")
NOT_CSV = {".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".tsv", ".gz", ".zip"}


def check_output(path: Path, *inputs: Path) -> None:
    """Refuse, before any slow work, an output that cannot be written or is one of the inputs."""
    with _naming(path):
        if path.exists():
            if not path.is_file():
                raise InputError(f"Cannot write {path}: it is not a plain file.")
            if any(source.exists() and path.samefile(source) for source in inputs):
                raise InputError(f"Cannot write {path}: it is one of the input files.")
            path.open("ab").close()  # fails if it is read-only, or open in Excel
        nearest_folder = next(folder for folder in path.resolve().parents if folder.exists())
        # One attempt: on Windows, `tempfile` would retry for hours where it may not write.
        probe = nearest_folder / f".wordodds-{uuid4().hex}"
        probe.mkdir()
        probe.rmdir()


def check_csv_output(path: Path, *inputs: Path) -> None:
    if path.suffix.lower() in NOT_CSV:
        raise InputError(f"Cannot write {path}: the output is CSV, so end its name in .csv.")
    check_output(path, *inputs)


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Give a draft path to write to. It replaces `path` in one step, if the block ends well."""
    check_output(Path(path))
    target = Path(path).resolve()
    with _naming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".wordodds-") as folder:
            draft = Path(folder) / target.name
            yield draft
            if target.exists():
                copymode(target, draft)
            draft.replace(target)


def write_csv(path: Path, names: list[str], rows: Iterable[list[str]], exact: bool = False) -> None:
    """Write a table in UTF-8. Unless it must be `exact`, a FORMULA gets a ' in front."""
    n_rows, n_guarded = -1, 0
    options: dict = {"encoding": "utf-8", "errors": "replace", "newline": ""}
    with replacing(path) as draft, draft.open("w", **options) as file:
        writer = csv.writer(file)
        for row in chain([names], rows):
            if not exact and (formulas := sum(map(bool, map(FORMULA.match, row)))):
                row = ["'" + cell if FORMULA.match(cell) else cell for cell in row]
                n_guarded += formulas
            writer.writerow(row)
            n_rows += 1
    say(f"Wrote {n_rows:,} rows to {path}.")
    if n_guarded:
        say(f"Guarded {n_guarded:,} cell(s) with a ' in front, or a spreadsheet would run them.")


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    """The system's own message would name a temporary file that the user has never heard of."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
