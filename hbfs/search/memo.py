"""The subsets that a run has scored: a hash table, compiled, since each batch goes through it.

Subsets are numbered as they first come. Number 0 is the empty subset, and also ends each chain.
"""

from collections.abc import Callable

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.jit import compiled_entry

EMPTY_FITNESS = 1.0

_NEXT, _SIZE, _BITS = 0, 1, 2  # an entry's columns; its mask's bits take all from the third on
_MOST_CHAINS = 2**22
_GOLDEN = 0x9E3779B97F4A7C15 - 2**64  # Fibonacci hashing's multiplier


class Memo:
    def __init__(self, features: int, expected: int) -> None:
        self.count = 1
        self.errors = np.ones(min(expected, 4096) + 1)  # by number
        self._entries = np.zeros((len(self.errors), _BITS + (features + 63) // 64), np.int64)
        self._improving = np.empty(len(self.errors), np.intp)
        self._chains = np.zeros(min(2 << int(expected).bit_length(), _MOST_CHAINS), np.int32)

    def look_up(self, masks: Masks, score: Callable[[Masks], Floats]) -> Indices:
        """Each mask's number, once the new ones have been scored."""
        known, room = self.count, self.count + len(masks)
        if room > len(self.errors):
            self.errors = np.resize(self.errors, 2 * room)
            self._improving = np.empty(2 * room, np.intp)
            self._entries = np.resize(self._entries, (2 * room, self._entries.shape[1]))
        numbers, new = np.empty(len(masks), np.intp), np.empty(masks.shape, np.bool_)
        self.count = _look_up(masks, self._chains, self._entries, known, numbers, new)
        if self.count > known:
            self.errors[known : self.count] = score(new[: self.count - known])
        return numbers

    def sizes(self, numbers: Indices) -> Indices:
        return self._entries[:, _SIZE][numbers]

    def weigh(
        self, numbers: Indices, alpha: float, per_feature: float, least_errors: Floats
    ) -> tuple[Floats, list[int]]:
        """Each subset's fitness, and the rows that in turn lower their size's least error."""
        fitness, rows = np.empty(len(numbers)), self._improving
        found = _weigh(
            numbers, self._entries, self.errors, alpha, per_feature, least_errors, fitness, rows
        )
        return fitness, rows[:found].tolist() if found else []


@compiled_entry
def _look_up(
    masks: Masks, chains: Indices, entries: Indices, count: int, numbers: Indices, new: Masks
) -> int:
    known, features, end = count, masks.shape[1], entries.shape[1]
    for row in range(len(masks)):
        # The mask goes into the first free entry, which it keeps only if it is new.
        size = hashed = 0
        for column in range(_BITS, end):
            word, start = 0, 64 * (column - _BITS)
            for bit in range(min(64, features - start)):
                chosen = int(masks[row, np.uintp(start + bit)])
                word |= chosen << bit
                size += chosen
            entries[count, column] = word
            hashed = (hashed ^ word ^ (hashed >> 29) ^ (word >> 32)) * _GOLDEN
        chain = (hashed >> 32) & (len(chains) - 1)
        number = int(chains[chain]) if size else 0
        while number:
            column = _BITS
            while column < end and entries[number, column] == entries[count, column]:
                column += 1
            if column == end:
                break
            number = entries[number, _NEXT]
        if size and not number:
            entries[count, _NEXT], entries[count, _SIZE] = chains[chain], size
            for feature in range(features):
                new[count - known, feature] = masks[row, feature]
            chains[chain] = number = count
            count += 1
        numbers[row] = number
    return count


@compiled_entry
def _weigh(
    numbers: Indices,
    entries: Indices,
    errors: Floats,
    alpha: float,
    per_feature: float,
    least_errors: Floats,
    fitness: Floats,
    improving: Indices,
) -> int:
    found = 0
    for row in range(len(numbers)):
        error, size = errors[numbers[row]], entries[numbers[row], _SIZE]
        fitness[row] = alpha * error + per_feature * size if size else EMPTY_FITNESS
        if size and error < least_errors[size]:
            least_errors[size], improving[found] = error, row
            found += 1
    return found
