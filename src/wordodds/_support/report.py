"""Telling the user what is going on, without mixing it into a command's results."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TextIO

from tqdm import tqdm

_narrating = ContextVar("narrating", default=False)


def printable(text: object) -> str:
    """Spell out control characters, so that users' text cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def _kernel_request() -> dict | None:
    """The message that asked for this cell to be run, if we are in a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "parent_header", None)


def _stream() -> TextIO:
    """Standard error, except in a notebook, which would paint it red."""
    return sys.stderr if _kernel_request() is None else sys.stdout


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


def progress(steps: Iterable[Any], what: str) -> Iterable[Any]:
    """Show a bar over slow steps, but only if someone is watching."""
    # Only a front end with a person behind it offers to answer input(); nbval and nbconvert don't.
    watched = sys.stderr.isatty() or (_kernel_request() or {}).get("content", {}).get("allow_stdin")
    return tqdm(steps, what, file=_stream(), leave=False, delay=0.5, disable=not watched)
