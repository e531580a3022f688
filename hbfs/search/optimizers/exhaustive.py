"""Enumeration, pruned by the fact that no error is negative."""

from decimal import Decimal
from typing import Literal

import numpy as np

from hbfs.errors import HbfsError
from hbfs.search.optimizer import Optimizer, Problem, Search
from hbfs.search.subsets import count_subsets, enumerate_subsets

MOST_FEATURES = 22  # or as many subsets as these have, under a size cap
NOMINAL_RATE = 100_000  # subsets a second, for the estimate in a refusal


class Exhaustive(Optimizer):
    """The proven front and optimum, for up to 22 features; it ignores the budget.

    Subsets go from small to large, until one has no error. For the optimum alone, it stops once
    the size term reaches the best fitness.
    """

    title = "Exhaustive"
    proves_optimum = True
    revision = 2

    objectives: Literal[1, 2] = 2

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        return enumerate_subsets(problem, 1024, problem.max_features)

    def check(self, problem: Problem) -> None:
        subsets = count_subsets(problem.features, problem.max_features)
        if subsets >= 2**MOST_FEATURES:
            raise HbfsError(
                f"Exhaustive search takes at most {MOST_FEATURES} features, or as many subsets "
                f"under a size cap. These {problem.features} features give "
                f"{Decimal(subsets):.2g} subsets: {_duration(subsets // NOMINAL_RATE)} a run at "
                f"{NOMINAL_RATE:,} a second. Use auto instead."
            )


def _duration(seconds: int) -> str:
    units = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "years": 31_557_600}
    unit = [name for name, length in units.items() if seconds >= 2 * length][-1]
    # A Decimal, since thousands of features give more years than a float holds.
    amount = Decimal(seconds // units[unit])
    return f"about {amount:{',' if amount < 10**6 else '.2g'}} {unit}"
