"""Writing an output so that a failure never damages the one before it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory, TemporaryFile

from wordodds.core.errors import InputError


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
        TemporaryFile(dir=nearest_folder).close()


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


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    """The system's own message would name a temporary file that the user has never heard of."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
