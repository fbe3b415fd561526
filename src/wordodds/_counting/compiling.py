"""Compiling an inner loop with numba, on its first call."""

import threading
from collections.abc import Callable
from typing import Any

import numba

_compiled: dict[Callable, Callable] = {}
_one_at_a_time = threading.Lock()


def run(loop: Callable, *arguments: Any) -> Any:
    """Call the compiled form of a loop."""
    with _one_at_a_time:
        if loop not in _compiled:
            try:
                _compiled[loop] = numba.njit(loop, nogil=True, cache=True)
                _compiled[loop].compile(tuple(map(numba.typeof, arguments)))  # type: ignore
            except Exception:  # an unwritable or damaged cache fails in many ways
                _compiled[loop] = numba.njit(loop, nogil=True)
    return _compiled[loop](*arguments)
