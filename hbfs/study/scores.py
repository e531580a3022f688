"""A cell's stored scores, under the names of their columns."""

import math
from collections.abc import Sequence
from itertools import groupby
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
        for judge in map(str, cell.judges):
            parts["heldout_", f"_{judge}"] = _pooled(cell, [r.judged.get(judge, {}) for r in folds])
        rows += [
            {
                f"{prefix}{name}{suffix}": value
                for (prefix, suffix), scores in parts.items()
                for name, value in _completed(cell, scores[turn]).items()
                if prefix == "heldout_" or name in ("score", "accuracy")
            }
            for turn in range(len(folds))
        ]
    return rows


def _completed(cell: Cell, scores: Scores) -> Scores:
    """The score and the measure that it equals stand for each other where only one is stored."""
    name, sign = measure_of(cell.settings.scoring, cell.dataset.classes) or ("score", 1)
    if not scores or (name in scores and "score" in scores):
        return scores
    value = scores.get("score", sign * scores.get(name, math.nan))
    return {"score": value, name: sign * value} | scores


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
