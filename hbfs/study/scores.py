"""A cell's stored scores, under the names of their columns."""

from collections.abc import Sequence
from itertools import groupby, permutations
from typing import Any

import numpy as np

from hbfs.scoring.measures import accuracy, neg_mae, task_measures
from hbfs.spec.scorings import measure_of
from hbfs.study.cell import Cell
from hbfs.study.record import Record, Scores

CLASS_MEASURES = ("accuracy", "balanced_accuracy", "f1", "auc", "mcc", "sensitivity", "specificity")
NUMBER_MEASURES = ("r2", "rmse", "mae")
ROW_MEASURES = ("accuracy", "mae")  # those that a single row defines


def score_columns(cell: Cell, records: Sequence[Record]) -> list[dict[str, float]]:
    """For each record: search_score, heldout_auc, a judge's heldout_auc_svm, and so on."""
    rows, twins = [], _twins(cell)
    for _, group in groupby(records, key=lambda record: record.run):
        folds = list(group)
        parts = {("search_", ""): [record.search for record in folds]}
        parts["heldout_", ""] = _pooled(cell, [record.heldout for record in folds])
        for judge in cell.judges:
            judged = [record.judged.get(cell.judge_key(judge), {}) for record in folds]
            parts["heldout_", f"_{judge}"] = _pooled(cell, judged)
        for turn in range(len(folds)):
            row: dict[str, float] = {}
            for (prefix, suffix), scores in parts.items():
                row |= {f"{prefix}{name}{suffix}": value for name, value in scores[turn].items()}
            rows.append(_completed(row, twins))
    return rows


def with_equal_scores(cell: Cell, row: dict[str, Any]) -> dict[str, Any]:
    """The score and the measure that it equals stand for each other where only one is known."""
    return _completed(row, _twins(cell))


def _twins(cell: Cell) -> list[tuple[str, str, int]]:
    """Each column that equals another, that other column, and the sign between them."""
    name, sign = measure_of(cell.settings.scoring, cell.dataset.classes) or ("score", 1)
    sides = [("search", ""), ("heldout", ""), *(("heldout", f"_{judge}") for judge in cell.judges)]
    return [
        (known, other, sign)
        for side, judge in sides
        for known, other in permutations([f"{side}_score{judge}", f"{side}_{name}{judge}"])
    ]


def _completed(row: dict[str, Any], twins: list[tuple[str, str, int]]) -> dict[str, Any]:
    return {other: sign * row[known] for known, other, sign in twins if known in row} | row


def _pooled(cell: Cell, folds: list[Scores]) -> list[Scores]:
    """Under leave-one-out each fold gets its run's measures, but for those that one row defines."""
    if not (answers := [row for scores in folds for row in scores.get("answers", ())]):
        return folds
    table = np.array(answers, dtype=np.float64)
    truth, predicted, weights = table[:, :3].T.copy()
    class_scores = table[:, 3:].copy() if table.shape[1] > 3 else None
    together = task_measures(truth, predicted, class_scores, cell.dataset.positive, weights)
    return [scores and together | _own_measure(cell, scores["answers"]) for scores in folds]


def _own_measure(cell: Cell, answers: list[Any]) -> Scores:
    truth, predicted, weights = np.array(answers, dtype=np.float64)[:, :3].T.copy()
    if cell.dataset.classes:
        return {"accuracy": float(accuracy(truth, predicted[None], weights)[0])}
    return {"mae": float(-neg_mae(truth, predicted[None], weights)[0])}
