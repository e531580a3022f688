"""k nearest neighbours, on the kernel."""

from collections.abc import Sequence

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.knn.search import Search
from hbfs.scoring.knn.tally import tally
from hbfs.scoring.measures import PREDICT, PROBABILITIES
from hbfs.scoring.samples import samples
from hbfs.scoring.targets import class_count
from hbfs.spec.settings import Settings


class Knn:
    """A fold with fewer than k rows uses them all. A neighbour's vote counts by its weight."""

    def __init__(
        self, dataset: Dataset, folds: Sequence[Fold], settings: Settings, robust: bool = False
    ) -> None:
        self.classes, self.leave_out = class_count(dataset), isinstance(folds, LeaveOneOut)
        self.methods = (PREDICT, PROBABILITIES) if self.classes else (PREDICT,)
        self.plain = dataset.weights is None
        kind = not self.classes, settings.distance == "manhattan", self.leave_out
        self.parts, self.rows = [], 0
        for train, test, feature, targets, weights, *_ in samples(dataset, folds, settings, robust):
            k = min(int(settings.k), len(train) - self.leave_out)
            search = Search(train, test, feature, targets, k, *kind)
            # No weight is zero, so that every vote has a total.
            self.parts.append((search, np.maximum(weights, 1e-300), self.rows))
            self.rows += len(test)
            del train, test  # the packed copy is enough, and a wide table needs the room
        for search, _, _ in self.parts:
            search.expect_search()

    def answers(self, masks: Masks, method: str) -> Floats:
        if not self.plain or method != PREDICT:
            return self.all_answers(masks, [method])[0]
        predictions = np.empty((len(masks), self.rows))
        for search, _, first in self.parts:
            search.predict(masks, predictions, first)
        return predictions

    def all_answers(self, masks: Masks, methods: Sequence[str]) -> list[Floats]:
        found: dict[str, list[Floats]] = {PREDICT: [], PROBABILITIES: []}
        for search, weights, _ in self.parts:
            voted = np.empty((len(masks), search.tested))
            shares = np.empty(
                (len(masks) * (PROBABILITIES in methods), search.tested, self.classes)
            )
            voters = search.neighbours(masks), search.k
            tally(*voters, search.targets, weights, not self.classes, voted, shares)
            found[PREDICT].append(voted)
            found[PROBABILITIES].append(shares)
        return [np.concatenate(found[method], axis=1) for method in methods]
