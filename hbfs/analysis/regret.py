"""How far runs end from the best subset for their own objective, and how fast they approach it."""

import pandas as pd

from hbfs.analysis.ties import TOLERANCE


def with_regret(runs: pd.DataFrame) -> pd.DataFrame:
    """The searches that have something to be measured against, with four more columns.

    `reference` is the optimum of the run's objective where that is `proven`, and otherwise the
    lowest fitness that any of two or more runs reached on it. `regret` is the run's fitness above
    the reference, and `hit` says that there is none.
    """
    proofs = runs["proves_optimum"]
    fitness = runs.groupby("objective")["fitness"]
    optimum = runs["fitness"].where(proofs).groupby(runs["objective"]).transform("min")
    reference = optimum.fillna(fitness.transform("min"))
    regret = runs["fitness"] - reference
    regret = regret.mask(regret.abs() <= TOLERANCE, 0.0)
    measured = runs.assign(
        reference=reference, proven=optimum.notna(), regret=regret, hit=regret <= 0
    )
    return measured[~proofs & (fitness.transform("size") > 1)]


def at_equal_distinct(
    first: pd.DataFrame, second: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two searches' runs on the objectives that they share, with the fitness at an early stop.

    Each stops once it has scored as many distinct subsets as the one that scored fewer, so neither
    gains from the other's repeats.
    """
    scored = pd.concat(
        [runs.set_index("objective")["distinct"] for runs in (first, second)], axis=1
    )
    limits = scored.dropna().min(axis=1)

    def stopped(runs: pd.DataFrame) -> pd.DataFrame:
        shared = runs[runs["objective"].isin(limits.index)]
        reached = [
            min(fitness for _, distinct, fitness in curve if distinct <= limit)
            for curve, limit in zip(shared["curve"], limits[shared["objective"]], strict=True)
        ]
        return shared.assign(fitness=reached)

    return stopped(first), stopped(second)
