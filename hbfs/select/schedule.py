"""Runs a selection's searches side by side, sharing out the time limit."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from typing import TypeAlias

from hbfs.select.search import Found

# Takes its deadline, and a function to tell the share that is done.
Job: TypeAlias = Callable[[float, Callable[[float], None]], Found]


def run_searches(
    jobs: Sequence[Job], threads: int, deadline: float, progress: Callable[[float], None]
) -> list[Found]:
    """`progress` hears how many jobs are done, fractions included."""
    shares = [0.0] * len(jobs)
    cancelled = False

    def run(turn: int) -> Found:
        def report(share: float) -> None:
            if cancelled:
                raise CancelledError
            shares[turn] = share
            progress(sum(shares))

        report(0)
        now, rounds_left = time.monotonic(), math.ceil(len(jobs) / threads) - turn // threads
        return jobs[turn](now + (deadline - now) / rounds_left, report)

    if threads == 1:
        return [run(turn) for turn in range(len(jobs))]
    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(run, turn) for turn in range(len(jobs))]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
            return [future.result() for future in futures]
        finally:
            cancelled = True  # after an error or Ctrl-C, the others stop at their next report
