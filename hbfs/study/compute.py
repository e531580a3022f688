"""One run of a cell becomes its record."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hbfs.data.dataset import Dataset
from hbfs.run.front import front_sizes
from hbfs.run.limits import Limits
from hbfs.run.narrowed import NarrowedScorer
from hbfs.run.run import run
from hbfs.run.splits import Split, protocol_split
from hbfs.run.streams import stream
from hbfs.scoring.folds import Fold
from hbfs.scoring.predictions import Predictions
from hbfs.search.optimizer import Optimizer
from hbfs.search.subsets import encode
from hbfs.spec.protocol import LOO, Protocol
from hbfs.study import format1
from hbfs.study.cell import Cell
from hbfs.study.record import Record, Scores

_CURVE_DECIMALS = 8


def run_split(dataset: Dataset, cell: Cell, number: int, fold: int) -> Split:
    """It depends on the seed, the data and the run's number alone."""
    rng = stream("split", cell.settings.seed, dataset.digest, number)
    return protocol_split(dataset, Protocol.named(cell.protocol), rng, fold)


def compute_records(
    entrant: Optimizer,
    cell: Cell,
    dataset: Dataset,
    number: int,
    fold: int,
    limits: Limits | None = None,
    searched: Record | None = None,
) -> Iterator[Record]:
    """The run, unless it is `searched` already; then again with each further judge's scores."""
    split = run_split(dataset, cell, number, fold)
    if not (record := searched):
        yield (record := _search(entrant, cell, dataset, split, number, fold, limits))
    for judge in cell.judges:
        if split.heldout and (key := cell.judge_key(judge)) not in record.judged:
            mask = np.isin(np.arange(dataset.X.shape[1]), record.selected)
            settings = replace(cell.effective, estimator=judge).unpacked()
            scorer = NarrowedScorer(dataset, [split.heldout], settings, [mask])
            scores = _scores(scorer.predictions(mask), cell, dataset, split.heldout)
            yield (record := record._replace(judged=record.judged | {key: scores}))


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
    labels += [fold] if fold else []  # so the first fold draws what a run without folds does
    settings = format1.as_computed(cell.effective.unpacked(), cell.revisions, dataset.regression)
    result = run(entrant, dataset, settings, split, stream("search", *labels), limits)
    if cell.revisions["driver"] == format1.FIRST_OF_EQUALS:
        result = replace(result, mask=result.best[result.first_size].mask)
    errors = {size: subset.error for size, subset in result.best.items()}
    front = [result.best[size] for size in front_sizes(errors)]
    masks = np.array([subset.mask for subset in front])
    heldout, heldout_errors = {}, [None] * len(front)
    if split.heldout:
        scorer = NarrowedScorer(dataset, [split.heldout], settings, [result.mask, *masks])
        heldout = _scores(scorer.predictions(result.mask), cell, dataset, split.heldout)
        heldout_errors = scorer.errors(masks).tolist()
    *steps, last = result.curve  # the last is not rounded, so that it equals the fitness
    curve = [(spent, distinct, round(best, _CURVE_DECIMALS)) for spent, distinct, best in steps]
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
        curve=[*curve, last[:]],
        front=[
            [subset.error, error, f"{code:x}"]
            for subset, error, code in zip(front, heldout_errors, encode(masks), strict=True)
        ],
    )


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
