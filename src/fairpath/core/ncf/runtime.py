"""Compiled kernels on threads, with results that do not depend on the number of threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple, cast

import numba
import numpy as np

from fairpath.core.arrays import Ints

CHUNKS = 4  # fixed, because the order of a floating-point sum must not follow the machine


class Chunk(NamedTuple):
    """A range of people."""

    first: int
    stop: int


def kernel[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    compiler = partial(numba.njit, nogil=True, fastmath=True, error_model="numpy")
    try:
        compiled = compiler(cache=True)(function)
    except RuntimeError:  # Numba found no folder that it may write to
        compiled = compiler(cache=False)(function)
    return cast(Callable[Arguments, Result], compiled)


def thread_pool() -> ThreadPoolExecutor:
    """One pool for all of training: `side_by_side` would start threads for every short step."""
    return ThreadPoolExecutor(min(CHUNKS, _usable_cores()))


def chunks(starts: Ints) -> list[Chunk]:
    """Ranges of people with about equally many pairs each, from the offsets of their pairs."""
    inner = np.searchsorted(starts, np.linspace(0, starts[-1], CHUNKS + 1)[1:-1])
    edges = [0, *inner.tolist(), len(starts) - 1]
    return [Chunk(first, stop) for first, stop in pairwise(edges)]


def _usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
