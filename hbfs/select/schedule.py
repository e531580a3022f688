"""Runs a selection's searches side by side, sharing out the time limit."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait

from hbfs.run.limits import Limits
from hbfs.run.run import Result


def run_searches(
    searches: Sequence[Callable[[Limits], Result]],
    threads: int,
    processes: int,
    deadline: float,
    progress: Callable[[float], None],
) -> list[Result]:
    """`progress` hears how many searches are done, fractions included."""
    shares = [0.0] * len(searches)
    cancelled = False

    def run(turn: int) -> Result:
        def report(share: float) -> None:
            if cancelled:
                raise CancelledError
            shares[turn] = share
            progress(sum(shares))

        report(0)
        now, rounds_left = time.monotonic(), math.ceil(len(searches) / threads) - turn // threads
        ends = now + (deadline - now) / rounds_left
        result = searches[turn](Limits(deadline=ends, report=report, jobs=processes))
        report(1)
        return result

    if threads == 1:
        return [run(turn) for turn in range(len(searches))]
    with ThreadPoolExecutor(threads) as pool:
        try:
            futures = [pool.submit(run, turn) for turn in range(len(searches))]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
            return [future.result() for future in futures]
        finally:
            cancelled = True  # after an error or Ctrl-C, the others stop at their next report
