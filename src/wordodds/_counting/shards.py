"""Plumbing for the compiled loops: running them, a shard for each thread, and growing tables."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numba
import numpy as np

from wordodds._counting import loops

BLOCK = 2**17  # items a loop takes at a time: few enough to stay in the CPU's cache
SHARD = 2**24  # items a thread takes at a time: this bounds its scratch memory
THREADS = numba.config.NUMBA_NUM_THREADS  # type: ignore  # by default, every core that we may use
EMPTY = np.zeros(0, np.int32)
_compiled: dict[Callable, Callable] = {}
_one_at_a_time = threading.Lock()


def in_parallel(work: Callable, *arguments: Iterable) -> list:
    """`map` on threads. The loops and numpy let go of the interpreter's lock while they work."""
    jobs = list(zip(*arguments, strict=True))
    if len(jobs) == 1:
        return [work(*jobs[0])]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda job: work(*job), jobs))


def bounds_of(sizes: Iterable[int]) -> np.ndarray:
    """Sizes 2, 0, 3 give the bounds 0, 2, 2, 5."""
    return np.concatenate([[0], np.fromiter(sizes, np.int64).cumsum()])


def cut(bounds: np.ndarray, pieces: int) -> list[slice]:
    """Slices of whole texts, of about equal size."""
    inner = np.searchsorted(bounds, np.linspace(bounds[0], bounds[-1], pieces + 1)[1:-1])
    edges = [0, *sorted(set(inner.tolist()) - {0, len(bounds) - 1}), len(bounds) - 1]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def blocks(bounds: np.ndarray) -> list[slice]:
    """Slices of the texts, one for each call of a loop."""
    return cut(bounds, (bounds[-1] - bounds[0]) // BLOCK + 1)


def shards(bounds: np.ndarray) -> list[slice]:
    """Slices of the texts, the same number for each thread."""
    each = bounds[-1] // (THREADS * SHARD) + 1
    return cut(bounds, THREADS * each if bounds[-1] > BLOCK else 1)


def edges(bounds: np.ndarray, texts: slice) -> np.ndarray:
    """The bounds of some of the texts, as a view."""
    return bounds[texts.start : texts.stop + 1]


def stack(parts: list[np.ndarray]) -> np.ndarray:
    """Concatenate on all cores. Empties the list, to free each part as soon as it is copied."""
    bounds = bounds_of(map(len, parts))
    whole = np.empty(bounds[-1], parts[0].dtype)

    def move(i: int) -> None:
        whole[bounds[i] : bounds[i + 1]], parts[i] = parts[i], EMPTY

    in_parallel(move, range(len(parts)))
    return whole


def stack_bounds(parts: Iterable[np.ndarray]) -> np.ndarray:
    """The bounds of the texts, once their shards are stacked."""
    return np.concatenate([[0], *map(np.diff, parts)]).cumsum()


def grown(array: np.ndarray, size: int) -> np.ndarray:
    """The array itself if it has `size` places, or else a copy padded with zeros."""
    if len(array) >= size:
        return array
    larger = np.zeros(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


class HashTable:
    """The arrays of a loop's hash table. It hands out numbers from `first` upwards."""

    def __init__(self, first: int = 0) -> None:
        self.first = self.size = first
        self.slots = np.zeros(0, np.int32)
        self.keys = np.zeros(0, np.int64)

    def with_room(self, more: int) -> tuple[np.ndarray, np.ndarray, int]:
        """Slots, keys and size, such that `more` new keys leave half of the slots free."""
        needed = 2 * (self.size - self.first + more) + 1
        if len(self.slots) < needed:
            self.slots = np.zeros(2 ** needed.bit_length(), np.int32)
            if self.size > self.first:
                run(loops.fill_slots, self.slots, self.keys, self.first, self.size)
        self.keys = grown(self.keys, self.size + more)
        return self.slots, self.keys, self.size


def run(loop: Callable, *arguments: Any) -> Any:
    """Call a loop, which numba compiles on its first call."""
    with _one_at_a_time:
        if loop not in _compiled:
            try:
                _compiled[loop] = numba.njit(loop, nogil=True, cache=True)
                _compiled[loop].compile(tuple(map(numba.typeof, arguments)))  # type: ignore
            except Exception:  # an unwritable or damaged cache fails in many ways
                _compiled[loop] = numba.njit(loop, nogil=True)
    return _compiled[loop](*arguments)
