"""A cell's stored scores, under the names of their columns."""

from collections.abc import Sequence
from itertools import groupby, permutations
from typing import Any

import numpy as np

from hbfs.spec.estimators import measure_of
from hbfs.study.cell import Cell
from hbfs.study.record import Record, Scores

CLASS_MEASURES = ("accuracy", "balanced_accuracy", "f1", "auc", "mcc", "sensitivity", "specificity")
NUMBER_MEASURES = ("r2", "rmse", "mae")
_OF_ONE_ROW = ("accuracy", "mae")


def score_columns(cell: Cell, records: Sequence[Record]) -> list[dict[str, float]]:
    """For each record: search_score, heldout_auc, a judge's heldout_auc_svm, and so on."""
    rows = []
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
            rows.append(with_equal_scores(cell, row))
    return rows


def with_equal_scores(cell: Cell, row: dict[str, Any]) -> dict[str, Any]:
    """The score and the measure that it equals stand for each other where only one is known."""
    name, sign = measure_of(cell.settings.scoring, cell.dataset.classes) or ("score", 1)
    sides = [("search", ""), ("heldout", ""), *(("heldout", f"_{judge}") for judge in cell.judges)]
    implied = {}
    for side, judge in sides:
        for known, other in permutations([f"{side}_score{judge}", f"{side}_{name}{judge}"]):
            if known in row:
                implied[other] = sign * row[known]
    return implied | row


def _pooled(cell: Cell, folds: list[Scores]) -> list[Scores]:
    """Under leave-one-out each fold gets its run's measures, but for those that one row defines."""
    if not (answers := [row for scores in folds for row in scores.get("answers", ())]):
        return folds
    together = _measures(cell, answers)
    apart = [_measures(cell, scores["answers"]) if scores else {} for scores in folds]
    return [own and together | {n: own[n] for n in _OF_ONE_ROW if n in own} for own in apart]


def _measures(cell: Cell, answers: list[Any]) -> Scores:
    from hbfs.scoring.measures import task_measures

    table = np.array(answers, dtype=np.float64)
    truth, predicted, weights = table[:, :3].T.copy()
    class_scores = table[:, 3:].copy() if table.shape[1] > 3 else None
    return task_measures(truth, predicted, class_scores, cell.dataset.positive, weights)
