"""One subset's answers for the folds' test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hbfs.arrays import Floats
from hbfs.scoring.measures import DECISIONS, PREDICT, PROBABILITIES, task_measures
from hbfs.scoring.metric import Rescore, ScoringMetric, average_blocks
from hbfs.scoring.targets import Targets, certain_answers


@dataclass(frozen=True, eq=False)
class Predictions:
    targets: Targets
    answers: dict[str, Floats]  # by method: predict, and predict_proba or decision_function
    metric: ScoringMetric

    @property
    def truth(self) -> Floats:
        return self.targets.truth

    @property
    def predicted(self) -> Floats:
        return self.answers[PREDICT]

    @property
    def class_scores(self) -> Floats | None:
        """(rows, classes). Of two classes, decision values come first: they do not saturate."""
        if not self.targets.classes:
            return None
        if DECISIONS in self.answers and (
            self.targets.classes == 2 or PROBABILITIES not in self.answers
        ):
            return self.answers[DECISIONS]
        return self.probabilities

    @property
    def probabilities(self) -> Floats:
        """The model's own, or else a stand-in that ranks two classes as its answers do."""
        if PROBABILITIES in self.answers:
            return self.answers[PROBABILITIES]
        if DECISIONS in self.answers:
            from hbfs.scoring.elementary import softmax

            return softmax(np.ascontiguousarray(self.answers[DECISIONS]))
        return certain_answers(self.predicted, PROBABILITIES, self.targets.classes)

    @cached_property
    def rescore(self) -> Rescore:
        return self.targets.rescore(self.metric, self.answers.__getitem__, tuple(self.answers))

    @cached_property
    def score(self) -> float:
        rows = np.arange(len(self.truth))
        return self.rescore(rows, rows)

    @cached_property
    def featureless(self) -> float:
        """The score of always answering the majority class, or the mean."""
        return self.targets.featureless(self.metric, tuple(self.answers))

    def measures(self) -> dict[str, float]:
        scores, blocks = self.class_scores, self.targets.each_block()
        each = [
            task_measures(
                block.truth,
                self.predicted[part],
                None if scores is None else scores[part],
                block.positive,
                block.weights,
            )
            for part, block in blocks
        ]
        if len(each) == 1:
            return each[0]
        table = [np.array(list(measures.values())) for measures in each]
        means = average_blocks(table, [block.weight for _, block in blocks])
        return dict(zip(each[0], means.tolist(), strict=True))

    def joined(self, parts: Sequence["Predictions"], targets: Targets) -> "Predictions":
        """`parts`, of which this is the first, as one."""
        answers = {
            method: np.concatenate([part.answers[method] for part in parts])
            for method in self.answers
            if all(method in part.answers for part in parts)
        }
        # Different models' decision values share no scale, as their probabilities do.
        if any(part.answers.keys() != answers.keys() for part in parts):
            chances = np.concatenate([part.probabilities for part in parts])
            answers = {PREDICT: answers[PREDICT], PROBABILITIES: chances}
        return Predictions(targets, answers, self.metric)


def join(parts: Sequence[Predictions], separate: bool) -> Predictions:
    """Outer folds as one: pooled, or each scored alone. Each may have its own mask and model."""
    truth = np.concatenate([part.truth for part in parts])
    weights = [part.targets.weights for part in parts if part.targets.weights is not None]
    targets = replace(
        parts[0].targets,
        truth=truth,
        weights=np.concatenate(weights) if weights else None,
        blocks=[size for part in parts for size in part.targets.blocks]
        if separate
        else [len(truth)],
    )
    return parts[0].joined(parts, targets)
