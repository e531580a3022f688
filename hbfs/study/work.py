"""Runs to be computed, with all that another process needs to compute them."""

import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import dropwhile

import numpy as np

from hbfs.data.dataset import Dataset
from hbfs.resources import PACKAGE
from hbfs.run.front import front_sizes
from hbfs.run.limits import Limits
from hbfs.run.run import heldout_scorer, run
from hbfs.run.splits import Split, protocol_split
from hbfs.run.streams import stream
from hbfs.scoring.folds import Fold
from hbfs.scoring.predictions import Predictions
from hbfs.scoring.scorer import make_scorer
from hbfs.search.subsets import encode
from hbfs.spec.estimators import unpacked
from hbfs.spec.protocol import LOO, Protocol
from hbfs.study import format1
from hbfs.study.cell import Cell
from hbfs.study.cost import estimated_seconds
from hbfs.study.plan import typical_split
from hbfs.study.record import Entry, Failure, Record, RunId, Scores

LONG_RUN = 5.0  # estimated seconds, from which a run tells of its progress
_JUDGING = 0.02  # estimated seconds
_CURVE_DECIMALS = 8
# Between quotes a folder's name may hold spaces.
_FOLDERS = re.compile(
    r"""(?<=["']) (?:[A-Za-z]:)? [/\\] (?:[^"'/\\\n]* [/\\])+
    | (?<=[\s(=]) (?:[A-Za-z]:)? [/\\] (?:[^\s"'/\\]+ [/\\])+""",
    re.VERBOSE,
)


def run_split(dataset: Dataset, cell: Cell, number: int, fold: int) -> Split:
    """It depends on the seed, the data and the run's number alone."""
    rng = stream("split", cell.settings.seed, dataset.digest, number)
    return protocol_split(dataset, Protocol.named(cell.protocol), rng, fold)


@dataclass(frozen=True)
class Workload:
    cells: dict[str, Cell]  # by key
    datasets: dict[str, Dataset]  # by digest
    searched: dict[RunId, Record] = field(default_factory=dict)  # that lack only a judge's scores

    @classmethod
    def of(
        cls,
        cells: Iterable[Cell],
        datasets: Mapping[str, Dataset],
        searched: Mapping[RunId, Record] = {},
    ) -> "Workload":
        by_key = {cell.key: cell for cell in cells}
        digests = {cell.dataset.digest for cell in by_key.values()}
        return cls(by_key, {digest: datasets[digest] for digest in digests}, dict(searched))

    @cached_property
    def _costs(self) -> dict[str, float]:
        """Of one run of each cell."""
        splits = {
            (digest, protocol): typical_split(self.datasets[digest], protocol)
            for digest, protocol in {(c.dataset.digest, c.protocol) for c in self.cells.values()}
        }
        return {
            key: estimated_seconds(
                cell, self.datasets[cell.dataset.digest], splits[cell.dataset.digest, cell.protocol]
            )
            for key, cell in self.cells.items()
        }

    def cost(self, run: RunId) -> float:
        return _JUDGING if run in self.searched else self._costs[run[0]]

    def is_foreign(self, run: RunId) -> bool:
        """Whether it runs code from outside hbfs, which may take its process down."""
        return bool(self.cells[run[0]].algorithm.source)

    def warm(self) -> None:
        """Compiles each scorer once, for workers to load, and refuses a model that cannot work."""
        needs = {
            (cell.dataset.digest, replace(cell.effective, estimator=estimator)): cell
            for cell in self.cells.values()
            for estimator in (cell.settings.estimator, *cell.judges)
        }
        for (digest, settings), cell in needs.items():
            dataset = self.datasets[digest]
            make_scorer(dataset, typical_split(dataset, cell.protocol).inner, settings.unpacked())

    def compute(self, run: RunId, report: Callable[[float], None] | None = None) -> Entry:
        """`report` hears what share of a long run is done."""
        key, number, fold = run
        cell = self.cells[key]
        try:
            dataset = self.datasets[cell.dataset.digest]
            split = run_split(dataset, cell, number, fold)
            limits = Limits(report=report) if report and self.cost(run) > LONG_RUN else None
            record = self.searched.get(run) or _search(cell, dataset, split, number, fold, limits)
            return _judged(record, cell, dataset, split.heldout) if split.heldout else record
        except (Exception, SystemExit) as error:
            return Failure(*run, _traceback_of(error))


def _search(
    cell: Cell, dataset: Dataset, split: Split, number: int, fold: int, limits: Limits | None
) -> Record:
    labels: list[int | str] = [cell.settings.seed, dataset.digest, number, cell.algorithm.name]
    labels += [fold] if fold else []
    settings = format1.as_computed(cell.effective.unpacked(), cell.revisions, dataset.regression)
    result = run(
        cell.algorithm.build(), dataset, settings, split, stream("search", *labels), limits
    )
    errors = {size: subset.error for size, subset in result.best.items()}
    front = [result.best[size] for size in front_sizes(errors)]
    masks = np.array([subset.mask for subset in front])
    heldout, heldout_errors = {}, [None] * len(front)
    if split.heldout:
        scorer, narrowed = heldout_scorer(dataset, split.heldout, settings, [result.mask, *masks])
        heldout = _scores(scorer.predictions(narrowed[0]), cell, dataset, split.heldout)
        heldout_errors = scorer.errors(narrowed[1:]).tolist()
    *steps, last = result.curve
    curve = [[spent, distinct, round(best, _CURVE_DECIMALS)] for spent, distinct, best in steps]
    accuracy = {} if dataset.regression else {"accuracy": result.search_accuracy}
    return Record(
        cell=cell.key,
        run=number,
        fold=fold,
        split=split.digest,
        selected=np.flatnonzero(result.mask).tolist(),
        fitness=float(result.fitness),
        search={"score": float(result.search_score), **accuracy},
        heldout=heldout,
        judged={},
        evaluations=result.evaluations,
        distinct=result.distinct,
        seconds=round(result.seconds, 6),
        curve=[*curve, list(last)],
        front=[
            [subset.error, error, f"{code:x}"]
            for subset, error, code in zip(front, heldout_errors, encode(masks), strict=True)
        ],
    )


def _judged(record: Record, cell: Cell, dataset: Dataset, fold: Fold) -> Record:
    mask, judged = np.zeros(dataset.X.shape[1], dtype=np.bool_), dict(record.judged)
    mask[record.selected] = True
    for judge in cell.judges:
        if str(judge) not in judged:
            settings = replace(cell.effective.unpacked(), estimator=unpacked(judge))
            scorer, [narrowed] = heldout_scorer(dataset, fold, settings, [mask])
            judged[str(judge)] = _scores(scorer.predictions(narrowed), cell, dataset, fold)
    return record._replace(judged=judged)


def _scores(predictions: Predictions, cell: Cell, dataset: Dataset, fold: Fold) -> Scores:
    """One row defines hardly any measure, so leave-one-out stores the answers, to be pooled."""
    if Protocol.named(cell.protocol).outer != LOO:
        measures = {"score": predictions.score, **predictions.measures()}
        return {name: float(value) for name, value in measures.items()}
    weights = np.ones(len(fold.test)) if dataset.weights is None else dataset.weights[fold.test]
    columns = [predictions.truth, predictions.predicted, weights]
    if predictions.class_scores is not None:
        columns.append(predictions.class_scores)
    return {"answers": np.column_stack(columns).tolist()}


def _traceback_of(error: BaseException) -> str:
    """From the first frame outside hbfs, if there is one. A shared study names no folder."""
    trace = traceback.TracebackException.from_exception(error)
    if foreign := list(dropwhile(lambda f: f.filename.startswith(str(PACKAGE)), trace.stack)):
        trace.stack[:] = foreign
    return _FOLDERS.sub("", "".join(trace.format()))
