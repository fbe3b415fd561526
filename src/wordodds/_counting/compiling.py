"""Running an inner loop: compiled by numba, or by the interpreter if that is sooner done."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from wordodds._counting import loops

FEW_PAGES = 50_000  # characters or tokens, which the interpreter finishes before numba could load

_compiled: dict[Callable, Callable] = {}
_one_at_a_time = threading.Lock()


def run(loop: Callable, *arguments: Any, size: int | None = None) -> Any:
    """Call a loop. The `size` of its work is the length of its first argument, unless given."""
    if not worth_compiling(size or len(arguments[0])):
        return loop(*(a.data if isinstance(a, np.ndarray) else a for a in arguments))
    with _one_at_a_time:
        if loop not in _compiled:
            _compiled[loop] = _compile(loop, arguments)
    return _compiled[loop](*arguments)


def worth_compiling(size: int) -> bool:
    """Once numba is loaded, it always is."""
    return size > FEW_PAGES or "numba" in sys.modules


@cache
def load_numba() -> Any:
    """Import numba. From then on every loop runs compiled."""
    import numba.extending

    numba.extending.register_jitable(loops.first_slot)
    return numba


def _compile(loop: Callable, arguments: tuple) -> Callable:
    numba = load_numba()
    try:
        compiled = numba.njit(loop, nogil=True, cache=True)
        compiled.compile(tuple(map(numba.typeof, arguments)))
        return compiled
    except Exception:  # an unwritable or damaged cache fails in many ways, and only costs time
        return numba.njit(loop, nogil=True)
