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
    def __init__(self, features: int, expected: int, weights: tuple[float, float]) -> None:
        """The fitness is `weights` times a subset's error and size."""
        self.count, self._weights = 1, weights
        self._chains = np.zeros(min(2 << int(expected).bit_length(), _MOST_CHAINS), np.int32)
        self._entries = np.zeros((1, _BITS + (features + 63) // 64), np.int64)
        self.errors, self._fitness = np.ones(1), np.full(1, EMPTY_FITNESS)  # by number
        self._make_room(min(expected, 4096) + 1)

    def _make_room(self, subsets: int) -> None:
        self._entries, self.errors, self._fitness = (
            np.concatenate([kept, np.empty((subsets - len(kept), *kept.shape[1:]), kept.dtype)])
            for kept in (self._entries, self.errors, self._fitness)
        )
        self.numbers = np.empty(subsets, np.intp)  # begins with those of the latest batch's masks
        self._rows = np.empty(subsets, np.intp)  # a batch's new rows, and then its improving ones

    def evaluate(
        self, masks: Masks, score: Callable[[Masks], Floats], least_errors: Floats
    ) -> tuple[Floats, list[int]]:
        """Each mask's fitness, and the rows that in turn lower their size's least error."""
        known, fitness = self.count, np.empty(len(masks))
        if known + len(masks) > len(self.errors):
            self._make_room(2 * (known + len(masks)))
        entries, numbers, rows = self._entries, self.numbers, self._rows
        new = _look_up(masks, self._chains, entries, known, self._fitness, numbers, rows, fitness)
        if not new:
            return fitness, []
        self.count += new
        self.errors[known : known + new] = score(masks.take(rows[:new], 0))
        given = numbers, entries, self.errors, *self._weights
        improving = _weigh(*given, least_errors, self._fitness, fitness, rows)
        return fitness, rows[:improving].tolist()

    def sizes(self, numbers: Indices) -> Indices:
        return self._entries[:, _SIZE][numbers]


@compiled_entry
def _look_up(
    masks: Masks,
    chains: Indices,
    entries: Indices,
    known: int,
    known_fitness: Floats,
    numbers: Indices,
    new_rows: Indices,
    fitness: Floats,
) -> int:
    """Numbers each mask, and fills in the known ones' fitness. Returns how many are new."""
    count, features, end = known, masks.shape[1], entries.shape[1]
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
            new_rows[count - known] = row
            chains[chain] = number = count
            count += 1
        numbers[row], fitness[row] = number, known_fitness[number]
    return count - known


@compiled_entry
def _weigh(
    numbers: Indices,
    entries: Indices,
    errors: Floats,
    alpha: float,
    per_feature: float,
    least_errors: Floats,
    known_fitness: Floats,
    fitness: Floats,
    improving: Indices,
) -> int:
    """Fills in the fitness, and lists the rows that lower a least error. Returns how many do."""
    found = 0
    for row in range(len(fitness)):
        number = numbers[row]
        if number:
            error, size = errors[number], entries[number, _SIZE]
            fitness[row] = known_fitness[number] = alpha * error + per_feature * size
            if error < least_errors[size]:
                least_errors[size], improving[found] = error, row
                found += 1
    return found
