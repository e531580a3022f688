"""One fold's neighbours, each subset's by the way that suits its shape. All ways agree."""

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.knn import kernel
from hbfs.scoring.knn.gather import columns_of, survey
from hbfs.scoring.knn.keys import empty_keys, rows_of
from hbfs.scoring.knn.packing import pack
from hbfs.scoring.knn.products import WIDTHS
from hbfs.scoring.knn.sieve import sieve
from hbfs.scoring.knn.tally import tally
from hbfs.scoring.knn.tree import search_tree
from hbfs.scoring.knn.wide import Wide

_UNLISTED, _UNPREDICTED = np.empty(0, np.uint32), np.empty((0, 0))
_TREE = 0  # any other way is a sieve's width in bits
# Where each way draws level with the scan, as measured on normal columns.
_TREE_ROWS, _TREE_PAIRS_A_ROW, _TREE_PAIRS_A_TEST_ROW = 4096, 256, 2048
_SIEVE_ROWS, _SIEVE_ROWS_A_NEIGHBOUR, _SIEVE_ROWS_A_COLUMN, _SIEVE_TEST_ROWS = 500, 200, 12, 100
_WIDE_COLUMNS, _WIDE_TEST_ROWS, _WIDE_SUMS = 2000, 128, 2**15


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
        self._tall = self.rows >= _TREE_ROWS and self.tested >= _TREE_PAIRS_A_ROW
        self._widths: tuple[int, ...] = ()
        self._wide: Wide | None = None
        if manhattan:
            return
        if self.rows >= _SIEVE_ROWS + _SIEVE_ROWS_A_NEIGHBOUR * k and len(test) >= _SIEVE_TEST_ROWS:
            self._widths = WIDTHS if self._tall or not self._mostly_bits() else ()
        few = self.tested <= _WIDE_TEST_ROWS and self.rows * self.tested <= _WIDE_SUMS
        if few and len(feature) >= _WIDE_COLUMNS and not self._mostly_bits():
            wide = Wide(self.packed, feature, self.rows, self.tested)
            self._wide = wide if wide.usable else None

    def warm(self) -> None:
        """Compiles all that any subset may need, so that no run's clock counts that."""
        if self._wide or self._tall or self._widths:
            small = Search(np.eye(64, 2), np.eye(2), np.arange(2), np.zeros(64), 1, False, False)
            for way in [_TREE] * self._tall + list(self._widths[:1]):
                small._find(np.ones(2, np.bool_), [way])
            small._tally(np.zeros(2, np.uint32))
        if not self._wide and (self._tall or self._widths):
            self._scan(np.empty((0, 1), np.bool_), _UNPREDICTED, _UNLISTED, 0)

    def predict(self, masks: Masks, predictions: Floats, first: int = 0) -> None:
        """Each mask's plain votes or means, into the columns of `predictions` from `first` on."""
        if self._wide:
            keys = self._wide.keys(masks, self.k + self.leave_out, ordered=self.regression)
            answers = self._tally(rows_of(keys, self.k, self.leave_out))
            predictions[:, first : first + self.tested] = answers
        elif self._tall or self._widths:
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
        if self._tall or self._widths:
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
        sought = self.k + self.leave_out
        for way in ways:
            keys = empty_keys(1, len(test) // size, sought)
            if way == _TREE:
                search_tree(train, test, size, self.rows, sought, self.manhattan, keys.ravel())
            elif not sieve(train, test, size, self.rows, sought, way, keys.ravel()):
                continue
            return rows_of(keys[:, : self.tested], self.k, self.leave_out)
        return None

    def _tally(self, found: NDArray[np.uint32]) -> Floats:
        answers = np.empty((len(found) // (self.tested * self.k), self.tested))
        shares = np.empty((0, 0, 0 if self.regression else int(self.targets.max()) + 1))
        tally(found, self.k, self.targets, np.ones(self.rows), self.regression, answers, shares)
        return answers
