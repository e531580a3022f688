from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numba

import hbfs.scoring.jit  # noqa: F401
from hbfs import clock


class Watch:
    seconds = 0.0

    def perf_counter(self):
        return self.seconds


def in_a_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result()


def test_nested_pauses_count_once_and_stop_no_other_thread():
    def work():
        watch.seconds += 1
        with clock.paused():
            watch.seconds += 10
            with clock.paused():
                watch.seconds += 100
        return clock.now()

    with patch.object(clock, "time", watch := Watch()):
        assert (in_a_thread(work), in_a_thread(clock.now)) == (1, 111)


def test_the_clock_stands_while_numba_compiles():
    def slow():
        pass

    @numba.extending.overload(slow)
    def _():
        watch.seconds += 60
        return lambda: None

    def work():
        numba.njit(lambda: slow())()
        return clock.now()

    with patch.object(clock, "time", watch := Watch()):
        assert in_a_thread(work) == 0
        assert watch.seconds >= 60
