"""hbfs's own selector: several models each order the features, and unseen rows pick a prefix.

Every ordering is rebuilt in each fold, so the model and the size are chosen on rows that had no
part in it. docs/portfolio.md has the method.
"""

import numpy as np

from hbfs.arrays import Indices
from hbfs.scoring.folds import Fold, SeparateFolds
from hbfs.scoring.traits import scorer_traits
from hbfs.search.portfolio.linear import POOL
from hbfs.search.portfolio.losses import named_model_loss, own_model_loss
from hbfs.search.portfolio.path import TableFold, merge
from hbfs.search.portfolio.race import Race
from hbfs.search.portfolio.routes import routes
from hbfs.search.portfolio.rows import first_folds, fresh_folds, sample_rows
from hbfs.search.portfolio.table import Table
from hbfs.search.selector import Choice, Selector, Task

LADDER = np.array([*range(1, 13), 14, 16, 18, 20, 22, 25, 28, 32, 40, 50, 64, 80, 128, 180])
OFFERED = (1, 2, 3, 5, 8, 12, 20, 32, 64)  # few, since the run scores each of them afresh
# Folds are drawn again until about so many rows have been tested, within the two limits.
TESTED_ROWS, MOST_DRAWS, MOST_CELLS = 4000, 5, 400_000


class Portfolio(Selector):
    """Linear, additive, tree and neighbour models order the features; unseen rows pick a size."""

    title = "Portfolio"

    def select(self, task: Task, rng: np.random.Generator) -> Choice:
        rows, weights = sample_rows(task, rng)
        folds = first_folds(task, rows, rng)
        table = Table(task.dataset.take(rows), weights, folds)
        sizes, kept = _sizes(task, table), np.flatnonzero(task.keep)

        def of_table(fold: Fold) -> TableFold:
            return TableFold(table, *fold, kept, sizes[0], sizes[-1])

        race = _race(task, table, sizes)
        race.run(map(of_table, folds), fresh=True)
        race.narrow()
        if race.leader.route.quick and not isinstance(task.folds, SeparateFolds):
            for _ in range(1, _draws(table)):
                race.run(map(of_table, fresh_folds(task, rows, rng)), fresh=False)

        winner, every_row = race.leader, np.arange(table.rows)
        whole = of_table(Fold(every_row, every_row[:0]))
        ranking = merge(winner.route.path(whole).order, whole.ranking())
        model = winner.route.model if task.settings.estimator == "auto" else None
        details = {
            "ranking": ranking,
            "fold_rankings": winner.orders[: len(folds)],
            "sizes": winner.sizes,
            "losses": winner.losses,
            "models": [model or task.settings.estimator] * len(winner.sizes),
            "path": winner.route.name,
        }
        places, size = np.argsort(ranking), winner.best_size(race.noise)
        smaller = [places < each for each in OFFERED if sizes[0] <= each < size]
        return Choice(places < size, smaller, model, details)


def _race(task: Task, table: Table, sizes: Indices) -> Race:
    if task.settings.estimator == "auto":
        return Race(routes(table, own_models=True), sizes, own_model_loss, task.deadline)
    quick = scorer_traits(table.dataset, task.settings).compiled
    loss = named_model_loss(task.settings, smooth=quick, jobs=task.jobs)
    quick &= task.settings.estimator != "trees"
    entrants = routes(table, own_models=False)
    entrants = [each._replace(quick=each.quick and quick) for each in entrants]
    return Race(entrants, sizes, loss, task.deadline)


def _sizes(task: Task, table: Table) -> Indices:
    """Those that are tried: up to all of 128 features, or up to 100 to 256 of more."""
    fewest = max(1, task.min_features, task.keep.sum())
    ample = table.features if table.features <= 128 else min(256, max(100, table.rows // 4))
    most = min(task.max_features, table.features, max(ample, 2 * fewest))
    steps = np.concatenate([[most], LADDER, fewest + np.arange(4)])
    return np.unique(steps.clip(fewest, max(fewest, most)))


def _draws(table: Table) -> int:
    cells = table.rows * (min(table.features, POOL) + table.features // 16)
    return min(MOST_DRAWS, round(TESTED_ROWS / table.effective_rows), MOST_CELLS // cells)
