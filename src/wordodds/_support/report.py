"""Telling the user what is going on, without mixing it into a command's results."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, TextIO, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")

_narrating = ContextVar("narrating", default=False)


def printable(text: object) -> str:
    """Spell out control characters, so that users' text cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def _kernel_shell() -> Any:
    """The shell of the Jupyter kernel that we run in, or None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def _stream() -> TextIO:
    """Standard error, except in a notebook, which would paint it red."""
    return sys.stdout if _kernel_shell() else sys.stderr


def say(message: str) -> None:
    """Print one line for the user."""
    print(printable(message), file=_stream())


def tally(counts: Counter, most: int = 12) -> str:
    """The commonest values and their counts, on one line."""
    shown = [f'"{value[:40]}" {count:,}' for value, count in counts.most_common(most)]
    return ", ".join(shown) + (f" and {len(counts) - most:,} more" if len(counts) > most else "")


def narrate(message: str) -> None:
    """Worth a line in a command or a submission, but not in a lesson or in every fold."""
    if _narrating.get():
        say(message)


@contextmanager
def narrating() -> Iterator[None]:
    """Within this block, `narrate` prints."""
    before = _narrating.set(True)
    try:
        yield
    finally:
        _narrating.reset(before)


def progress(steps: Iterable[Item], what: str) -> Iterable[Item]:
    """Show a bar over slow steps, but only if someone is watching."""
    return tqdm(steps, what, file=_stream(), leave=False, delay=0.5, disable=not _watched())


def working(what: str) -> AbstractContextManager:
    """Name one slow step while it lasts, but only if someone is watching."""
    return tqdm(bar_format=f"{what}...", file=_stream(), leave=False, disable=not _watched())


def _watched() -> bool:
    # Only a front end with a person behind it offers to answer input(); nbval and nbconvert don't.
    request = getattr(_kernel_shell(), "parent_header", None) or {}
    return sys.stderr.isatty() or bool(request.get("content", {}).get("allow_stdin"))
