"""Visits the sizes below a search's result, which a search for the optimum passes by."""

import numpy as np

from hbfs.run.limits import Meter
from hbfs.search.driver import Driver

_SHARE = 0.15  # of the budget, which each walk may spend on top of it
_POOL = 30  # best-ranked features that the walk up may add, beside the chosen ones


def visit_smaller_sizes(driver: Driver, meter: Meter) -> None:
    """Walks down by dropping the least useful feature, then up by adding the most useful."""
    problem, top = driver.problem, driver.size
    fewest = problem.min_features
    promising = driver.mask.copy()
    promising[problem.ranking()[:_POOL]] = True
    for sizes in (range(top, fewest, -1), range(fewest if fewest > 1 else 0, top - 1)):
        most_evaluations = driver.evaluations + _SHARE * problem.budget
        meter.most_work = meter.work + _SHARE * meter.limits.work
        for size in sizes:
            if meter.should_stop() or (size and size not in driver.best):
                break
            start = driver.best[size][0] if size else np.zeros_like(promising)
            flips = np.flatnonzero(start if sizes.step < 0 else promising & ~start)
            if driver.evaluations + len(flips) > most_evaluations:
                break
            driver.evaluate(start ^ (flips[:, None] == np.arange(len(start))))
