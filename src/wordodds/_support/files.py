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

from wordodds.core.errors import InputError

FORMULA = re.compile(r"[\t\r]|\s*(?![-+]\d*\.?\d+\Z)[-+=@]")  # a signed number is no formula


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


def write_csv(path: Path, names: list[str], rows: Iterable[list[str]], exact: bool = False) -> int:
    """Write a table in UTF-8, and return how many rows it has.

    Unless it must be `exact`, a cell that a spreadsheet would run as a formula gets a ' in front.
    """
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer, n_rows = csv.writer(file), -1
        for row in chain([names], rows):
            writer.writerow(row if exact else ["'" + c if FORMULA.match(c) else c for c in row])
            n_rows += 1
    return n_rows


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    """The system's own message would name a temporary file that the user has never heard of."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
