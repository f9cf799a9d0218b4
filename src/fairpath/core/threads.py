"""Parallel work whose result does not depend on the number of cores.

BLAS splits sums differently for each thread count, and the offsets' search would turn those
last-bit differences into different lists. So BLAS gets one thread, and we run fixed pieces of work
side by side and combine them in order.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def repeatable() -> Iterator[None]:
    with threadpool_limits(limits=1, user_api="blas"):
        yield


def blocks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def side_by_side[Piece, Result](
    work: Callable[[Piece], Result], pieces: Sequence[Piece]
) -> Iterator[Result]:
    """Yield `work(piece)` for each piece, in order."""
    if len(pieces) < 2:
        yield from map(work, pieces)
        return
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        yield from pool.map(work, pieces)
