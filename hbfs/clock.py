"""The clock that times a run. It stands still while its thread compiles or loads compiled code."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Pauses(threading.local):
    depth = 0  # they nest, and only the outermost counts
    seconds = 0.0


_pauses = _Pauses()


def now() -> float:
    return time.perf_counter() - _pauses.seconds


def pause() -> None:
    if not _pauses.depth:
        _pauses.seconds -= time.perf_counter()
    _pauses.depth += 1


def resume() -> None:
    _pauses.depth -= 1
    if not _pauses.depth:
        _pauses.seconds += time.perf_counter()


@contextmanager
def paused() -> Iterator[None]:
    pause()
    try:
        yield
    finally:
        resume()
