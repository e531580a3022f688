"""One fold's neighbours, each subset's by the way that suits its shape. All ways agree."""

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.knn import kernel
from hbfs.scoring.knn.gather import columns_of, survey
from hbfs.scoring.knn.keys import empty_keys
from hbfs.scoring.knn.packing import pack
from hbfs.scoring.knn.products import WIDTHS
from hbfs.scoring.knn.sieve import sieve
from hbfs.scoring.knn.tally import tally
from hbfs.scoring.knn.tree import search_tree

_UNLISTED, _UNPREDICTED = np.empty(0, np.uint32), np.empty((0, 0))
_TREE = 0  # any other way is a sieve's width in bits
# Where each way draws level with the scan, as measured on normal columns.
_TREE_ROWS, _TREE_PAIRS_A_ROW, _TREE_PAIRS_A_TEST_ROW = 4096, 256, 2048
_SIEVE_ROWS, _SIEVE_ROWS_A_NEIGHBOUR, _SIEVE_ROWS_A_COLUMN, _SIEVE_TEST_ROWS = 500, 200, 12, 100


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
    ) -> None:
        self.packed, self.feature = pack(train, test, manhattan), feature
        self.targets, self.k, self.regression, self.manhattan = targets, k, regression, manhattan
        self.rows, self.tested = len(train), len(test)
        self._scanned = *self.packed, feature, targets, k, regression, manhattan or None
        self._tall = self.rows >= _TREE_ROWS and self.tested >= _TREE_PAIRS_A_ROW
        self._widths: tuple[int, ...] = ()
        enough = self.rows >= _SIEVE_ROWS + _SIEVE_ROWS_A_NEIGHBOUR * k
        if enough and self.tested >= _SIEVE_TEST_ROWS and not manhattan:
            binary = (self.packed.reach == 1) & (self.packed.grain == 1)
            self._widths = WIDTHS if self._tall or binary.mean() < 0.5 else ()

    def warm(self) -> None:
        """Compiles the ways that only some subsets take, so that no run's clock counts that."""
        if self._tall or self._widths:
            small = Search(np.eye(64, 2), np.eye(2), np.arange(2), np.zeros(64), 1, False, False)
            for way in [_TREE] * self._tall + list(self._widths[:1]):
                small._find(np.ones(2, np.bool_), [way])
            small._tally(np.zeros(2, np.uint32), np.empty((1, 2)))

    def predict(self, masks: Masks, predictions: Floats, first: int = 0) -> None:
        """Each mask's plain votes or means, into the columns of `predictions` from `first` on."""
        if not (self._tall or self._widths):
            kernel.predict(*self._scanned, masks, predictions, _UNLISTED, first, self.tested)
            return
        for subset, ways in enumerate(self._plans(masks)):
            mask, answers = masks[subset : subset + 1], np.empty((1, self.tested))
            found = self._find(mask[0], ways)
            if found is None:
                kernel.predict(*self._scanned, mask, answers, _UNLISTED, 0, self.tested)
            else:
                self._tally(found, answers)
            predictions[subset, first : first + self.tested] = answers

    def neighbours(self, masks: Masks) -> NDArray[np.uint32]:
        """Training rows, flat: by mask, test row and rank."""
        lists = np.empty((len(masks), self.tested * self.k), np.uint32)
        if not (self._tall or self._widths):
            kernel.predict(*self._scanned, masks, _UNPREDICTED, lists.ravel(), 0, self.tested)
            return lists.ravel()
        for subset, ways in enumerate(self._plans(masks)):
            mask, found = masks[subset : subset + 1], self._find(masks[subset], ways)
            if found is None:
                kernel.predict(*self._scanned, mask, _UNPREDICTED, lists[subset], 0, self.tested)
            else:
                lists[subset] = found
        return lists.ravel()

    def _plans(self, masks: Masks) -> list[list[int]]:
        shapes = survey(*self.packed[1:], self.feature, masks, self.tested)
        return [self._ways(*shape) for shape in shapes.tolist()]

    def _ways(self, size: int, depth: int, distinct: int) -> list[int]:
        """Those to try before the scan, which counts bits and skips repeated test rows."""
        rows, repeats = self.rows, 3 * distinct < 2 * self.tested
        # Where rows repeat, the scan soon has k neighbours at no distance, and stops.
        pairs = distinct * (min(rows, 4 * self.k * distinct) if repeats else rows)
        worth = _TREE_PAIRS_A_ROW * rows + _TREE_PAIRS_A_TEST_ROW * self.tested
        tree = [_TREE] if self._tall and pairs >= worth and 0 < size < rows.bit_length() else []
        if tree and rows >> size >= (1000 if self._widths else 400):
            return tree
        if repeats or 2 * depth <= size or rows < _SIEVE_ROWS_A_COLUMN * size:
            return []
        # Bytes leave more rows to measure. A sieve that gives up has met few columns that matter.
        coarse = rows >= 500 * self.k and size <= 64
        return [width for width in self._widths if coarse or width > 8] + tree * bool(self._widths)

    def _find(self, mask: Masks, ways: list[int]) -> NDArray[np.uint32] | None:
        if not ways:
            return None
        train, test, size = columns_of(*self.packed[:3], self.feature, mask)
        for way in ways:
            keys = empty_keys(len(test) // size, self.k)
            if way == _TREE:
                search_tree(train, test, size, self.rows, self.k, self.manhattan, keys.ravel())
            elif not sieve(train, test, size, self.rows, self.k, way, keys.ravel()):
                continue
            return keys[: self.tested, : self.k].astype(np.uint32).ravel()
        return None

    def _tally(self, found: NDArray[np.uint32], answers: Floats) -> None:
        shares = np.empty((0, 0, 0 if self.regression else int(self.targets.max()) + 1))
        equal = np.ones(self.rows)
        tally(found, self.k, False, self.targets, equal, self.regression, answers, shares)
