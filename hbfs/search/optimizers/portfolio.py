"""hbfs's own selector: several models each order the features, and unseen rows pick a prefix.

Every ordering is rebuilt in each fold, so the model and the size are chosen on rows that had no
part in it. docs/portfolio.md has the method.
"""

import numpy as np

from hbfs.arrays import Indices
from hbfs.scoring.folds import Fold, SeparateFolds
from hbfs.scoring.traits import scorer_traits
from hbfs.search.portfolio.judges import named_model, own_model
from hbfs.search.portfolio.path import Sample, merge
from hbfs.search.portfolio.race import Race
from hbfs.search.portfolio.routes import routes
from hbfs.search.portfolio.rows import first_folds, fresh_folds, sample_rows
from hbfs.search.portfolio.table import Table
from hbfs.search.selector import Choice, Selector, Task

LADDER = np.array([*range(1, 13), 14, 16, 18, 20, 22, 25, 28, 32, 40, 50, 64, 80, 128, 180])
OFFERED = (1, 2, 3, 5, 8, 12, 20, 32, 64)
# Folds are drawn again until about so many rows have been tested, within the limits that follow.
TESTED_ROWS, MOST_REPEATS, REPEATED_CELLS = 4000, 5, 400_000


class Portfolio(Selector):
    title = "Portfolio"

    def select(self, task: Task, rng: np.random.Generator) -> Choice:
        rows, weights = sample_rows(task, rng)
        folds = first_folds(task, rows, rng)
        table = Table(task.dataset.take(rows), weights, folds)
        sizes, kept = _sizes(task, table), np.flatnonzero(task.keep)

        def sample(fold: Fold) -> Sample:
            return Sample(table, fold, kept, sizes[0], sizes[-1])

        free = task.settings.estimator == "auto"
        quick = free or scorer_traits(table.dataset, task.settings).compiled
        judge = own_model if free else named_model(task.settings, quick, getattr(task, "jobs", 1))
        entrants = [
            route if quick else route._replace(quick=False) for route in routes(table, free)
        ]
        race = Race(entrants, sizes, judge, task.deadline)
        effective = table.rows / np.square(table.weights).mean()
        race.run(map(sample, folds), effective * len(folds[0].test) / table.rows)
        race.narrow()
        if race.leader.route.quick and not isinstance(task.folds, SeparateFolds):
            cells = table.rows * min(table.features, 512)
            for _ in range(
                1, min(MOST_REPEATS, round(TESTED_ROWS / effective), REPEATED_CELLS // cells)
            ):
                race.run(map(sample, fresh_folds(task, rows, rng)), 0)

        winner, everything = race.leader, np.arange(table.rows)
        whole = sample(Fold(everything, everything[:0]))
        ranking = merge(winner.route.path(whole).order, whole.ranking())
        prefixes = np.argsort(ranking) < winner.sizes[:, None]
        details = {
            "ranking": ranking,
            "fold_rankings": winner.orders[: len(folds)],
            "sizes": winner.sizes,
            "losses": winner.losses,
            "models": [winner.route.model if free else task.settings.estimator] * len(prefixes),
            "path": winner.route.name,
        }
        best = winner.costs(race.noise).argmin()
        # The run scores each candidate afresh, so they are few.
        offered = np.isin(winner.sizes, OFFERED) & (winner.sizes < winner.sizes[best])
        return Choice(
            prefixes[best], prefixes[offered], winner.route.model if free else None, details
        )


def _sizes(task: Task, table: Table) -> Indices:
    fewest = max(1, task.min_features, task.keep.sum())
    ample = min(256, max(100, table.rows // 4))
    if table.features <= 128 or table.features <= ample:
        ample = table.features
    most = min(task.max_features, table.features, max(ample, 2 * fewest))
    steps = np.concatenate([[fewest, most], LADDER, fewest + np.arange(4)])
    return np.unique(steps.clip(fewest, max(fewest, most)))
