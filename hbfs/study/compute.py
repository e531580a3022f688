"""One run of a cell becomes its record."""

from dataclasses import replace

import numpy as np

from hbfs.data.dataset import Dataset
from hbfs.run.front import front_sizes
from hbfs.run.limits import Limits
from hbfs.run.run import heldout_scorer, run
from hbfs.run.splits import Split, protocol_split
from hbfs.run.streams import stream
from hbfs.scoring.folds import Fold
from hbfs.scoring.predictions import Predictions
from hbfs.search.optimizer import Optimizer
from hbfs.search.subsets import encode
from hbfs.spec.estimators import unpacked
from hbfs.spec.protocol import LOO, Protocol
from hbfs.study import format1
from hbfs.study.cell import Cell
from hbfs.study.record import Record, Scores

_CURVE_DECIMALS = 8


def run_split(dataset: Dataset, cell: Cell, number: int, fold: int) -> Split:
    """It depends on the seed, the data and the run's number alone."""
    rng = stream("split", cell.settings.seed, dataset.digest, number)
    return protocol_split(dataset, Protocol.named(cell.protocol), rng, fold)


def compute_record(
    entrant: Optimizer,
    cell: Cell,
    dataset: Dataset,
    number: int,
    fold: int,
    limits: Limits | None = None,
    searched: Record | None = None,
) -> Record:
    """A run that is `searched` already gains only the scores of the judges that it lacks."""
    split = run_split(dataset, cell, number, fold)
    record = searched or _search(entrant, cell, dataset, split, number, fold, limits)
    return _judged(record, cell, dataset, split.heldout) if split.heldout else record


def _search(
    entrant: Optimizer,
    cell: Cell,
    dataset: Dataset,
    split: Split,
    number: int,
    fold: int,
    limits: Limits | None,
) -> Record:
    labels: list[int | str] = [cell.settings.seed, dataset.digest, number, cell.algorithm.name]
    labels += [fold] if fold else []
    settings = format1.as_computed(cell.effective.unpacked(), cell.revisions, dataset.regression)
    result = run(entrant, dataset, settings, split, stream("search", *labels), limits)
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
