"""One fold's neighbours, each subset's by the way that suits its shape. All ways agree.

Every number here is where two ways drew level on normal columns, and decides only the speed.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.knn import kernel
from hbfs.scoring.knn.gather import columns_of, survey
from hbfs.scoring.knn.keys import empty_keys, rows_of
from hbfs.scoring.knn.packing import pack
from hbfs.scoring.knn.products import WIDTHS
from hbfs.scoring.knn.ranking import rank_all
from hbfs.scoring.knn.sieve import sieve
from hbfs.scoring.knn.tally import tally
from hbfs.scoring.knn.tree import search_tree
from hbfs.scoring.knn.wide import Wide

_UNLISTED, _UNPREDICTED = np.empty(0, np.uint32), np.empty((0, 0))
_TREE, _RANKING = 0, 1  # any other way is a sieve's width in bits


class Search:
    def __init__(
        self,
        train: Floats,
        test: Floats,
        feature: Indices,
        targets: Floats,
        k: int,
        regression: bool,
        manhattan: bool,
        leave_out: bool = False,
    ) -> None:
        """With `leave_out`, test row i is training row i, and no neighbour of its own."""
        self.packed, self.feature = pack(train, test, manhattan), feature
        self.targets, self.k, self.regression, self.manhattan = targets, k, regression, manhattan
        self.rows, self.tested, self.leave_out = len(train), len(test), leave_out
        self._scanned = *self.packed, feature, targets, k, regression, leave_out, manhattan or None
        rows, tested = self.rows, self.tested
        self._open = []  # the ways that some subset may take
        if rows >= 4096 and tested >= 256 and k * k < 11 * rows:
            self._open.append(_TREE)
        if k >= 64 and 500 <= rows <= k * k // 2:
            self._open.append(_RANKING)
        sieves = rows >= max(1200, 500 + 200 * k) and tested >= 100 and not manhattan
        if sieves and (self._open or not self._mostly_bits()):
            self._open += WIDTHS
        self._wide: Wide | None = None

    def settle(self) -> None:
        """What pays only over a whole search. It also compiles, so that no run's clock does."""
        few = self.tested <= 128 and self.rows * self.tested <= 2**15 and self.k < 16
        if few and len(self.feature) >= 2000 and not self.manhattan and not self._mostly_bits():
            wide = Wide(self.packed, self.feature, self.rows, self.tested)
            self._wide = wide if wide.usable else None
        if self._open and not self._wide:
            small = Search(np.eye(64, 2), np.eye(2), np.arange(2), np.zeros(64), 1, False, False)
            for way in self._open:
                small._find(np.ones(2, np.bool_), [way])
            small._tally(np.zeros(2, np.uint32))
            self._scan(np.empty((0, 1), np.bool_), _UNPREDICTED, _UNLISTED, 0)

    def predict(self, masks: Masks, predictions: Floats, first: int = 0) -> None:
        """Each mask's plain votes or means, into the columns of `predictions` from `first` on."""
        if self._wide:
            keys = self._wide.keys(masks, self.k + self.leave_out, ordered=self.regression)
            answers = self._tally(rows_of(keys, self.k, self.leave_out))
            predictions[:, first : first + self.tested] = answers
        elif self._open:
            for subset, ways in enumerate(self._plans(masks)):
                one = slice(subset, subset + 1)
                if (found := self._find(masks[subset], ways)) is None:
                    self._scan(masks[one], predictions[one], _UNLISTED, first)
                else:
                    predictions[one, first : first + self.tested] = self._tally(found)
        else:
            self._scan(masks, predictions, _UNLISTED, first)

    def neighbours(self, masks: Masks) -> NDArray[np.uint32]:
        """Training rows, flat: by mask, test row and rank."""
        if self._wide:
            keys = self._wide.keys(masks, self.k + self.leave_out, ordered=True)
            return rows_of(keys, self.k, self.leave_out)
        lists = np.empty((len(masks), self.tested * self.k), np.uint32)
        if self._open:
            for subset, ways in enumerate(self._plans(masks)):
                if (found := self._find(masks[subset], ways)) is None:
                    self._scan(masks[subset : subset + 1], _UNPREDICTED, lists[subset], 0)
                else:
                    lists[subset] = found
        else:
            self._scan(masks, _UNPREDICTED, lists.ravel(), 0)
        return lists.ravel()

    def _scan(self, masks: Masks, answers: Floats, lists: NDArray[np.uint32], first: int) -> None:
        kernel.predict(*self._scanned, masks, answers, lists, first, self.tested)

    def _mostly_bits(self) -> bool:
        return bool(np.mean((self.packed.reach == 1) & (self.packed.grain == 1)) >= 0.5)

    def _plans(self, masks: Masks) -> list[list[int]]:
        shapes = survey(*self.packed[1:], self.feature, masks, self.tested)
        return [self._ways(*shape) if shape[0] else [] for shape in shapes.tolist()]

    def _ways(self, size: int, depth: int, distinct: int) -> list[int]:
        """Those to try before the scan, which counts bits and skips repeated test rows."""
        rows, repeats = self.rows, 3 * distinct < 2 * self.tested
        widths = [way for way in self._open if way in WIDTHS]
        # Where rows repeat, the scan soon has k neighbours at no distance, and stops.
        pairs = distinct * (min(rows, 4 * self.k * distinct) if repeats else rows)
        repays = pairs >= 256 * rows + 2048 * self.tested and size < rows.bit_length()
        tree = [_TREE] if repays and _TREE in self._open else []
        if tree and rows >> size >= (1000 if widths else 400):
            return tree
        if _RANKING in self._open and 8 * distinct > self.tested:
            return [_RANKING]
        if not widths or repeats or 2 * depth <= size or not 1 < size <= rows // 12:
            return []
        # Bytes leave more rows to measure. A sieve that gives up has met few columns that matter.
        coarse = rows >= 500 * self.k and size <= 64
        return [width for width in widths if coarse or width > 8] + tree

    def _find(self, mask: Masks, ways: list[int]) -> NDArray[np.uint32] | None:
        if not ways:
            return None
        train, test, size = columns_of(*self.packed[:3], self.feature, mask)
        sought = self.k + self.leave_out
        for way in ways:
            keys = empty_keys(1, len(test) // size, sought)
            if way in (_TREE, _RANKING):
                search = search_tree if way == _TREE else rank_all
                search(train, test, size, self.rows, sought, self.manhattan, keys.ravel())
            elif not sieve(train, test, size, self.rows, sought, way, keys.ravel()):
                continue
            return rows_of(keys[:, : self.tested], self.k, self.leave_out)
        return None

    def _tally(self, found: NDArray[np.uint32]) -> Floats:
        answers = np.empty((len(found) // (self.tested * self.k), self.tested))
        weights, shares = self._plain
        tally(found, self.k, self.targets, weights, self.regression, answers, shares)
        return answers

    @cached_property
    def _plain(self) -> tuple[Floats, Floats]:
        """Equal weights, and no room for the classes' shares."""
        classes = 0 if self.regression else int(self.targets.max()) + 1
        return np.ones(self.rows), np.empty((0, 0, classes))
