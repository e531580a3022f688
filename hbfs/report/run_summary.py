"""What `hbfs run` prints. It avoids pandas, which takes longer to load than a small study."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar

from tabulate import tabulate

from hbfs.analysis.metrics import Metric, scoring_metric
from hbfs.messages import one_line
from hbfs.spec.protocol import Protocol
from hbfs.study.cell import Cell
from hbfs.study.record import Record
from hbfs.study.scores import score_columns
from hbfs.study.store import Stored

MOST_ROWS = 40  # beyond this, a row is a mean over datasets
MOST_SUBSETS = 8  # that are spelt out
LONGEST_SUBSET = 160  # characters
_IMBALANCED = 0.75  # the largest class's share
T = TypeVar("T")


class _Finished(NamedTuple):
    cell: Cell
    records: list[Record]
    scores: list[dict[str, float]]


def summarise(cells: Iterable[Cell], stored: Stored) -> Iterator[str]:
    """Paragraphs: a table for each setting, since runs under different ones are never mixed."""
    finished = [
        _Finished(cell, records, score_columns(cell, records))
        for cell in cells
        if (records := stored.records_of(cell))
    ]
    for group in _grouped(finished, lambda done: done.cell.settings):
        yield f"Settings: {group[0].cell.settings.label}"
        yield _table(group)
        if baselines := _majorities(group):
            yield baselines
        if len(finished) <= MOST_SUBSETS and (subsets := list(_best_subsets(group))):
            yield "\n".join(["Features of the fittest run:", *subsets])
    if finished and not any(Protocol.named(done.cell.protocol).holds_out for done in finished):
        yield (
            "The search was scored on the very rows that it chose features by, so its figure is "
            "optimistic.\n--protocol heldout or nested scores rows that it never saw."
        )
    elif finished:
        yield "The search figure is optimistic; the held-out one is from rows the search never saw."


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _table(finished: list[_Finished]) -> str:
    if len(finished) > MOST_ROWS:
        rows = _grouped(finished, lambda done: (done.cell.protocol, done.cell.algorithm.label))
    else:
        by_dataset = _grouped(finished, lambda done: done.cell.dataset.name)
        rows = [[done] for group in by_dataset for done in group]
    scoring = str(finished[0].cell.settings.scoring)
    metric = scoring_metric(scoring)
    measure = metric.title
    columns = {"search_score": f"Search\n{measure}", "heldout_score": f"Held-out\n{measure}"}
    # Where one class is most of the rows, accuracy alone says little.
    imbalanced = any((done.cell.dataset.majority or 0) >= _IMBALANCED for done in finished)
    if imbalanced and scoring == "accuracy":
        columns["heldout_balanced_accuracy"] = "Balanced\naccuracy"
    for judge in (judge for done in finished for judge in done.cell.judges):
        columns[f"heldout_score_{judge}"] = f"Held-out by\n{judge}"
    header = ["Dataset", "Algorithm", "Protocol", "Runs", *columns.values()]
    header += ["Features", "Seconds\na run"]
    return tabulate(
        [_row(group, columns, metric) for group in rows],
        header,
        disable_numparse=True,
        colalign=["left"] * 3 + ["right"] * (len(header) - 3),
    )


def _row(group: Sequence[_Finished], columns: Iterable[str], metric: Metric) -> list[str]:
    def mean(value: Callable[[Record], float]) -> float:
        return fmean(fmean(map(value, done.records)) for done in group)

    def score(column: str) -> str:
        value = metric.sign * fmean(_mean_score(done.scores, column) for done in group)
        return "-" if math.isnan(value) else metric.format(value) + metric.unit

    cell = group[0].cell
    features = fmean(len(done.cell.dataset.feature_names) for done in group)
    runs = sum(len({record.run for record in done.records}) for done in group)
    return [
        one_line(cell.dataset.name) if len(group) == 1 else f"mean of {len(group)}",
        cell.algorithm.label,
        cell.protocol,
        f"{runs} × {cell.folds}" if len(group) == 1 and cell.folds > 1 else str(runs),
        *map(score, columns),
        f"{mean(lambda record: len(record.selected)):.1f} of {features:.0f}",
        f"{mean(lambda record: record.seconds):.3f}",
    ]


def _mean_score(scores: list[dict[str, float]], column: str) -> float:
    """Over the folds whose rows define it."""
    values = [row.get(column, math.nan) for row in scores]
    return fmean([value for value in values if not math.isnan(value)] or [math.nan])


def _majorities(finished: list[_Finished]) -> str:
    datasets = {done.cell.dataset.name: done.cell.dataset.majority for done in finished}
    shares = {name: share for name, share in datasets.items() if share}
    parts = [f"{share:.2%} on {name}" for name, share in shares.items()]
    if len(parts) > MOST_SUBSETS:
        parts = [f"{fmean(shares.values()):.2%} on average"]
    text = f"Always guessing the majority class has an accuracy of {', '.join(parts)}."
    return one_line(text) if parts else ""


def _best_subsets(finished: list[_Finished]) -> Iterator[str]:
    for cell, records, _ in finished:
        best = min(records, key=lambda record: record.fitness)
        names = ", ".join(cell.names_of(best.selected))
        if len(names) <= LONGEST_SUBSET:
            yield one_line(f"  {cell.describe(best.run, best.fold)}: {names}")
