"""Checking the notebooks' exercises. It prints and never raises, so that Run All goes on."""

from collections.abc import Callable
from typing import Any

import numpy as np


def check(answer: Callable, *examples: tuple) -> None:
    """Try the reader's function. An example is its arguments, and last what it should return.

    >>> check(abs, (-2, 2), (3, 3))
    Right!
    >>> check(abs, (-2, -2))
    Not yet: abs(-2) gives 2, and should give -2.
    """
    print(_verdict(answer, examples))


def _verdict(answer: Callable, examples: tuple[tuple, ...]) -> str:
    for *arguments, expected in examples:
        shown = (repr(a) if len(repr(a)) < 70 else "..." for a in arguments)
        call = f"{answer.__name__}({', '.join(shown)})"
        try:
            result = answer(*arguments)
        except Exception as error:  # the reader's code may fail in any way
            return f"Not yet: {call} raises {type(error).__name__}: {error}"
        if result is None or result is ...:
            return f"Not solved yet: {answer.__name__} returns nothing."
        result = result.tolist() if hasattr(result, "tolist") else result
        if not _same(result, expected):
            return f"Not yet: {call} gives {result!r}, and should give {expected!r}."
    return "Right!"


def _same(result: Any, expected: Any) -> bool:
    """Equal, with numbers to two decimal places."""
    if isinstance(expected, list):
        same_length = isinstance(result, list | tuple) and len(result) == len(expected)
        return same_length and all(map(_same, result, expected))
    if isinstance(expected, int | float):
        return isinstance(result, int | float | np.number) and abs(result - expected) <= 0.005
    return bool(result == expected)
