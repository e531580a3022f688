"""One fold's neighbours, each subset's by the way that suits its shape. All ways agree.

Every number here is where two ways drew level on normal columns, and decides only the speed.
"""

from functools import cached_property

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.knn import repeats
from hbfs.scoring.knn.gather import columns_of, count_distinct
from hbfs.scoring.knn.keys import Rows, empty_keys, rows_of
from hbfs.scoring.knn.packing import GRAIN, REACH, pack
from hbfs.scoring.knn.products import WIDTHS
from hbfs.scoring.knn.ranking import rank_all
from hbfs.scoring.knn.scan import scan
from hbfs.scoring.knn.sieve import sieve
from hbfs.scoring.knn.tally import tally
from hbfs.scoring.knn.tree import search_tree
from hbfs.scoring.knn.votes import ballots_of
from hbfs.scoring.knn.wide import Wide

TREE, RANKING = 0, 1  # any other way is a sieve's width in bits
_NO_ROWS, _NO_VOTES, _NO_BALLOTS = np.empty(0, np.uint32), np.empty((0, 0)), np.empty(0, np.float32)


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
        self.targets, self.k, self.manhattan = targets, k, manhattan
        self.rows, self.tested, self.leave_out = len(train), len(test), leave_out
        self._classes = 0 if regression else int(targets[targets.argmax()]) + 1
        self._ways = self._open_ways()
        self._wide: Wide | None = None
        ballots = ballots_of(targets, self._classes, k)
        self._scan_votes = ballots is not None
        shape = self.rows, self.tested, k, leave_out, manhattan or None, self._classes
        self._fold = *self.packed, feature, _NO_BALLOTS if ballots is None else ballots, *shape

    def expect_search(self) -> None:
        """Subsets will resemble earlier ones, which pays on a wide table."""
        few = self.tested <= 128 and self.rows * self.tested <= 2**15 and self.k < 16
        if few and len(self.feature) >= 2000 and not self.manhattan and not self._mostly_bits():
            wide = Wide(self.packed, self.feature, self.targets, self.tested)
            if wide.usable:
                self._wide, self._scan_votes = wide, False

    def predict(self, masks: Masks, predictions: Floats, first: int = 0) -> None:
        """Each mask's plain votes or means, into the columns of `predictions` from `first` on."""
        if not self._scan_votes:
            self._tally(self.neighbours(masks, not self._classes), predictions, first)
        elif not self._ways:
            scan(*self._fold, masks, predictions, first, _NO_ROWS, False)
        else:
            for subset, mask in enumerate(masks):
                one = slice(subset, subset + 1)
                if (found := self._find(mask, self._plan(mask))) is None:
                    scan(*self._fold, masks[one], predictions[one], first, _NO_ROWS, False)
                else:
                    self._tally(found, predictions[one], first)

    def neighbours(self, masks: Masks, ordered: bool = True) -> Rows:
        """Nearest first. Without `ordered`, any rows with the same targets, which is quicker."""
        if self._wide:
            keys = self._wide.keys(masks, self.k + self.leave_out, ordered)
            return rows_of(keys, self.k, self.leave_out)
        lists = np.empty((len(masks), self.tested * self.k), np.uint32)
        if not self._ways:
            scan(*self._fold, masks, _NO_VOTES, 0, lists.ravel(), ordered)
            return lists.ravel()
        for subset, mask in enumerate(masks):
            if (found := self._find(mask, self._plan(mask))) is None:
                scan(*self._fold, masks[subset : subset + 1], _NO_VOTES, 0, lists[subset], ordered)
            else:
                lists[subset] = found
        return lists.ravel()

    def _tally(self, found: Rows, predictions: Floats, first: int) -> None:
        answers, (weights, shares) = np.empty((len(predictions), self.tested)), self._plain
        tally(found, self.k, self.targets, weights, not self._classes, answers, shares)
        predictions[:, first : first + self.tested] = answers

    @cached_property
    def _plain(self) -> tuple[Floats, Floats]:
        """Equal weights, and no room for the classes' shares."""
        return np.ones(self.rows), np.empty((0, 0, self._classes))

    def _open_ways(self) -> list[int]:
        """Those besides the scan that some subset of this fold may take."""
        rows, tested, k, ways = self.rows, self.tested, self.k, []
        if rows >= min(4096, 2000 * k) and tested >= 256 and k * k < 11 * rows:
            ways.append(TREE)
        if k >= 64 and 500 <= rows <= k * k // 2:
            ways.append(RANKING)
        sieves = rows >= max(1200, 500 + 200 * k) and tested >= 100 and not self.manhattan
        if sieves and (ways or not self._mostly_bits()):
            ways += WIDTHS
        return ways

    def _mostly_bits(self) -> bool:
        return bool((self.packed.facts[[REACH, GRAIN]] == 1).all(axis=0).mean() >= 0.5)

    def _plan(self, mask: Masks) -> list[int]:
        """The ways to try before the scan, which counts bits and skips repeated test rows."""
        test, size, depth = columns_of(*self.packed[1:], self.feature, mask[None], True)
        if not size:
            return []
        distinct = self.tested
        if depth <= repeats.TO_DEPTH:
            distinct = count_distinct(test, depth, self.tested)
        rows, repeated = self.rows, 3 * distinct < 2 * self.tested
        widths = [way for way in self._ways if way in WIDTHS]
        # Where rows repeat, the scan soon has k neighbours at no distance, and stops.
        pairs = distinct * (min(rows, 4 * self.k * distinct) if repeated else rows)
        tree_cost = min(self.k, 2) * (128 * rows + 1024 * self.tested)  # in pairs
        repays = pairs >= tree_cost and size < rows.bit_length()
        tree = [TREE] if repays and TREE in self._ways else []
        if tree and rows >> size >= (1500 if widths and size > 1 else 400):
            return tree
        if RANKING in self._ways and 8 * distinct > self.tested:
            return [RANKING]
        enough = size > 1 and rows >= max(12 * size, (5000 + 1200 * self.k) // (size + 2))
        if not widths or not enough or repeated or 2 * depth <= size:
            return []
        # Bytes leave more rows to measure. A sieve that gives up has met few columns that matter.
        coarse = rows >= 500 * self.k and 2 < size <= 64
        return [width for width in widths if coarse or width > 8] + tree

    def _find(self, mask: Masks, ways: list[int]) -> Rows | None:
        """By the first of the ways that does not give up."""
        if not ways:
            return None
        subset, sought = (
            (self.packed.facts, self.feature, mask[None], False),
            self.k + self.leave_out,
        )
        train, size, _ = columns_of(self.packed.train, *subset)
        test, _, _ = columns_of(self.packed.test, *subset)
        for way in ways:
            keys = empty_keys(1, len(test) // size, sought)
            if way in (TREE, RANKING):
                search = search_tree if way == TREE else rank_all
                search(train, test, size, self.rows, sought, self.manhattan, keys[0])
            elif not sieve(train, test, size, self.rows, sought, way, keys[0]):
                continue
            return rows_of(keys[:, : self.tested], self.k, self.leave_out)
        return None
