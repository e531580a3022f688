"""How well `SwarmSelector`'s columns predict, beside other selectors' on the same folds."""

import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import NamedTuple

import numpy as np

from benchmarks.bench import Bench, figure
from benchmarks.selection.judges import JUDGES, judge, outer_folds, read_table
from benchmarks.selection.peers import PEERS, SELECTORS
from benchmarks.selection.planted import CASES, plant
from hbfs import load_dataset
from hbfs.arrays import Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold

SEED, PLANTED_SEEDS = 1, (1, 2, 3)


class Outcome(NamedTuple):
    change: float  # from all columns, in points
    size: float
    seconds: float  # of CPU, for one fit

    def __str__(self) -> str:
        return f"{self.change:+.1f}, {self.size:.0f}"


def selection(bench: Bench) -> None:
    tables = _read(bench.tables) or [load_dataset("HeartEW"), load_dataset("SonarEW")]
    tables, apart = (tables[:1], []) if bench.quick else (tables, _read(bench.apart))
    for name in SELECTORS:  # imports and compiles
        select(name, plant("product", 0).table.take(np.arange(300)))
    results = [compare(table) for table in tables]
    means = {name: _mean([outcomes[name] for _, outcomes in results]) for name in SELECTORS}
    rows = [(table.name, *result) for table, result in zip(tables, results, strict=True)]
    rows.append(("**Mean; geometric mean**", None, means))
    rows += [(table.name, *compare(table)) for table in apart]
    bench.table(
        "Selectors on tables",
        "Five outer folds of at most 2,000 rows. A selector's columns go to 5-NN, a linear model "
        "and trees, and the best of the three means counts, in points of AUC or R². "
        "Cells are the change from all columns, and the columns kept.",
        ["Table", "All columns", *SELECTORS],
        [
            [name, f"{whole:.1f}" if whole else "", *map(str, row.values())]
            for name, whole, row in rows
        ],
    )
    bench.table(
        "CPU seconds of one fit",
        "The mean of the five folds.",
        ["Table", *SELECTORS],
        [[name, *(figure(each.seconds) for each in row.values())] for name, _, row in rows],
    )
    ours, worst = means["hbfs"], min(outcomes["hbfs"].change for _, outcomes in results)
    bench.at_least("Mean change from all columns", ours.change, -0.3, " points")
    bench.at_least("Worst change", worst, -2.5, " points")
    bench.at_most("Columns kept", ours.size, 14, "")
    bench.at_least("A fit against RFECV", means["RFECV"].seconds / ours.seconds, 1)
    bench.at_least("A fit against Boruta", means["Boruta"].seconds / ours.seconds, 15)


def planted_columns(bench: Bench) -> None:
    cases, seeds = (["faint"], PLANTED_SEEDS[:1]) if bench.quick else (CASES, PLANTED_SEEDS)
    found = {
        case: {
            name: np.mean([_recover(name, case, s) for s in seeds], axis=0) for name in SELECTORS
        }
        for case in cases
    }
    bench.table(
        "Selectors on planted columns",
        "True and false columns picked, then points of AUC or R² on fresh rows under the best of "
        f"the three models; the mean of {len(seeds)} seeds.",
        ["Case", *SELECTORS],
        [
            [case, *("{:.1f} and {:.1f}, {:.1f}".format(*cell) for cell in row.values())]
            for case, row in found.items()
        ],
    )
    for case, row in found.items():
        _, false, score = row["hbfs"]
        behind = max(row[peer][2] for peer in PEERS) - score
        bench.at_most(f"{case}, behind the best peer", behind, 2, " points")
        if case != "weak":  # its true columns cannot be told from the luckier false ones
            bench.at_most(f"{case}, false columns", false, 2, "")


def select(name: str, table: Dataset) -> tuple[Masks, float]:
    started = time.process_time()
    with warnings.catch_warnings(action="ignore"):  # the peers' solvers, on collinear columns
        return SELECTORS[name](table), time.process_time() - started


def compare(table: Dataset) -> tuple[float, dict[str, Outcome]]:
    """The score of all columns, and how each selector does."""
    folds, outcomes = list(outer_folds(table, SEED)), {}
    whole = worth(table, folds, [np.ones(table.X.shape[1], np.bool_)] * len(folds))
    for name in SELECTORS:
        masks, seconds = zip(*(select(name, table.take(fold.train)) for fold in folds), strict=True)
        change = worth(table, folds, masks) - whole
        outcomes[name] = Outcome(change, fmean(map(np.sum, masks)), fmean(seconds))
    return whole, outcomes


def worth(table: Dataset, folds: Sequence[Fold], masks: Sequence[Masks]) -> float:
    pairs = list(zip(folds, masks, strict=True))
    return max(fmean(judge(name, table, *pair) for pair in pairs) for name in JUDGES)


def _recover(name: str, case: str, seed: int) -> tuple[int, int, float]:
    table, fold, truth = plant(case, seed)
    mask, _ = select(name, table.take(fold.train))
    return (mask & truth).sum(), (mask & ~truth).sum(), worth(table, [fold], [mask])


def _mean(outcomes: Sequence[Outcome]) -> Outcome:
    changes, sizes, seconds = zip(*outcomes, strict=True)
    return Outcome(fmean(changes), geometric_mean(sizes), geometric_mean(seconds))


def _read(places: Sequence[Path]) -> list[Dataset]:
    files = (sorted(place.iterdir()) if place.is_dir() else [place] for place in places)
    return [read_table(path, SEED) for paths in files for path in paths]
